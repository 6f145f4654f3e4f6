"""Times the wind generator on a six-segment input, then runs the whole experiment and two more baselines.

    python benchmarks/wind.py prodigy_meteo.tsv

Each time includes expanding the vector into its forest. `first` is the slowest case, a model that has just
been loaded and has cached nothing. Every figure is a median, in milliseconds.
"""

import argparse
import random
import statistics
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from tatagen.cli.columns import format_columns
from tatagen.grammar import Treebank, count_realisations, roulette, wind
from tatagen.grammar.wind.steps import steps_of
from tatagen.study.wind_selectors import score_statements, splits
from tatagen.workflows.wind import evaluate_wind, generate_wind, train_wind

# Every segment has every field, and changes both direction and speed.
VECTOR = wind.parse_vector(
    "[[1,_SW,10,14,24,-,0600],[2,_W,18,22,32,-,0900],[3,_SSW,12,16,26,-,1200],"
    "[4,_NW,24,28,38,-,1500],[5,_WSW,16,20,30,-,1800],[6,_N,30,34,45,-,0000]]"
)
REPEATS = 15
TIMES = {9: "soon", 12: "by midday", 15: "by mid afternoon", 18: "by evening", 21: "by evening"}


def timed(work: Callable[..., object], *arguments: object, **options: object) -> tuple[float, float]:
    """Seconds on the clock, and on the processor."""
    wall, processor = time.perf_counter(), time.process_time()
    work(*arguments, **options)
    return time.perf_counter() - wall, time.process_time() - processor


def time_methods(model: Path) -> None:
    forest = wind.load_generator(model).grammar.forest(VECTOR)
    print(
        f"{len(forest.nodes)} nodes hold {forest.count_derivations():.2e} derivations "
        f"of {count_realisations(forest):.2e} different texts.\n"
    )
    rows = [["method", "first, wall", "first, cpu", "again, wall", "again, cpu"]]
    for method in wind.METHODS:
        samples = []
        for _ in range(REPEATS):
            generator = wind.load_generator(model)
            first, again = (timed(generate_wind, generator, [VECTOR], method=method) for _ in range(2))
            samples.append((*first, *again))
        rows.append([method, *(f"{1000 * statistics.median(ms):.1f}" for ms in zip(*samples, strict=True))])
    print(format_columns(rows), end="\n\n")


def template(vector: wind.Vector) -> str:
    """One fixed wording, with nothing learnt."""
    words = []
    for step in steps_of(vector):
        direction, speed, gusts = step.segment.direction, step.segment.speed, step.segment.gusts
        if step.index:
            trend = {1: "increasing", -1: "easing", 0: "becoming"}[step.trend]
            words += ["then"] * (step.index > 1) + [{1: "veering", -1: "backing"}.get(step.turn, trend)]
        if direction:
            name = "-".join(direction.points).lower() or "variable"
            words.append(name + "'ly" * (len(name) == 1))
        if speed:
            words.append(f"{speed}" if speed.low and speed.high else f"{speed} or less")
        if gusts:
            words.append(f"gusts {gusts}")
        if step.index and step.hour:
            words.append(TIMES.get(int(step.hour), "by late evening"))
    return " ".join(words)


def score_baselines(corpus: Path) -> None:
    """On the experiment's test sets: the template, and a fair coin at each decision."""
    rng, untrained = random.Random(0), Treebank({})
    runs: dict[str, list[dict[str, float]]] = {"fixed template": [], "random at each choice": []}
    for training, test in splits(wind.read_corpus(corpus), 0)[:5]:
        grammar = wind.train_generator(training)[0].grammar
        outputs = (
            [template(vector) for vector, _ in test],
            [roulette(grammar.forest(vector), untrained, rng).text for vector, _ in test],
        )
        for scores, texts in zip(runs.values(), outputs, strict=True):
            scores.append(score_statements(texts, [text for _, text in test]))
    names = list(runs["fixed template"][0])
    rows = [
        [baseline, *(f"{statistics.fmean(run[name] for run in scores):.3f}" for name in names)]
        for baseline, scores in runs.items()
    ]
    print(format_columns([["baseline", *names], *rows]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("corpus", type=Path)
    corpus = parser.parse_args().corpus
    with tempfile.TemporaryDirectory() as folder:
        model = Path(folder, "model.json")
        print("Training: {:.1f} s wall, {:.1f} s cpu.".format(*timed(train_wind, corpus, model)))
        time_methods(model)
    print("The whole experiment: {:.0f} s wall, {:.0f} s cpu.\n".format(*timed(evaluate_wind, corpus)))
    score_baselines(corpus)


if __name__ == "__main__":
    main()
