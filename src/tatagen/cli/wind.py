"""Trains, runs and compares generators of wind forecasts, as in Belz (2005).

They use the grammar engine that `describe` does. Give `sample` for any input file to try them.
"""

import argparse
import json
import logging

from tatagen.cli.columns import format_columns
from tatagen.grammar.viterbi import K_BEST
from tatagen.grammar.wind import METHODS, format_corpus
from tatagen.workflows.wind import convert_wind, evaluate_wind, generate_wind, train_wind

_log = logging.getLogger(__name__)
_SUMMARIES = {
    "train": "train a generator on vectors and their statements",
    "generate": "write one statement for each vector",
    "evaluate": "compare the methods by cross-validation",
    "convert": "make a corpus from bare statements and .tab data files",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(dest="action", metavar="ACTION", required=True)
    train, generate, evaluate, convert = (
        actions.add_parser(name, help=summary, description=summary) for name, summary in _SUMMARIES.items()
    )
    for command in (train, evaluate):
        command.add_argument(
            "corpus", metavar="CORPUS", help="a file of vector and text columns, or `sample`"
        )
        command.add_argument("--order", type=int, default=2, metavar="N", help="of the n-grams (default: 2)")
    train.add_argument("--out", required=True, metavar="MODEL", help="the file to write")
    train.add_argument("--treebank", metavar="FILE", help="also write the derivations as labelled brackets")

    generate.add_argument("model", metavar="MODEL", help="a file that `tatagen wind train` wrote")
    generate.add_argument(
        "vectors", metavar="VECTORS", help="a file of vectors, - for standard input, or `sample`"
    )
    generate.add_argument("--method", choices=METHODS, default="greedy", help="default: %(default)s")
    generate.add_argument("--plain", action="store_true", help="ignore contexts, as the paper's model does")
    generate.add_argument(
        "--correct-length",
        action="store_true",
        help="offset the preference of viterbi and ngram for short text",
    )
    generate.add_argument(
        "--k", type=int, default=K_BEST, help="derivations that `string` sums over (default: %(default)s)"
    )

    evaluate.add_argument("--runs", type=int, default=5, metavar="N", help="from 1 to 10 (default: 5)")
    evaluate.add_argument("--json", action="store_true", help="print one JSON object instead of tables")
    for command in (generate, evaluate):
        command.add_argument("--seed", type=int, default=0, metavar="N", help="default: 0")

    convert.add_argument("statements", metavar="STATEMENTS", help="a file of statements, or `sample`")
    convert.add_argument("--tab", metavar="FILE", help="the data file for statements that name none")
    convert.add_argument("--out", metavar="CORPUS", help="default: standard output")


def run(args: argparse.Namespace) -> None:
    {"train": _train, "generate": _generate, "evaluate": _evaluate, "convert": _convert}[args.action](args)


def _train(args: argparse.Namespace) -> None:
    trained = train_wind(args.corpus, args.out, order=args.order, treebank=args.treebank)
    _log.info("%d of %d statements have a complete derivation.", trained.complete, trained.statements)
    print(args.out)


def _generate(args: argparse.Namespace) -> None:
    options = {name: getattr(args, name) for name in ("method", "plain", "correct_length", "k", "seed")}
    print(*generate_wind(args.model, args.vectors, **options), sep="\n")


def _convert(args: argparse.Namespace) -> None:
    examples = convert_wind(args.statements, args.out, tab=args.tab)
    print(args.out or format_corpus(examples).rstrip("\n"))


def _evaluate(args: argparse.Namespace) -> None:
    evaluation = evaluate_wind(args.corpus, runs=args.runs, order=args.order, seed=args.seed)
    if args.json:
        print(json.dumps(evaluation.to_json(), indent=2))
        return
    for title, results in (("Training sets", evaluation.train), ("Test sets", evaluation.test)):
        rows = [["method", "edit", "dev", "bleu1", "bleu2", "bleu3", "bleu4", "dev", "length", "seconds"]]
        for method, found in results.methods.items():
            edit = [f"{found['edit_distance'].mean:.2f}", f"{found['edit_distance'].deviation:.2f}"]
            bleu = [f"{found[name].mean:.3f}" for name in rows[0][3:7]] + [f"{found['bleu4'].deviation:.3f}"]
            rows.append([method, *edit, *bleu, f"{found['length'].mean:.1f}", f"{found['seconds'].mean:.2f}"])
        print(
            f"{title}: {results.coverage.mean:.1%} of the statements have a complete derivation, "
            f"and their mean length is {results.gold_length.mean:.1f}.",
            format_columns(rows),
            sep="\n",
            end="\n\n",
        )
    print(
        "Means over the runs; dev is the mean deviation of the column before it.",
        evaluation.signature,
        sep="\n",
    )
