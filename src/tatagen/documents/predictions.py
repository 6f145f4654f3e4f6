"""Checks texts that each name their own table, in several processes if there are many."""

import concurrent.futures
import functools
import itertools
import multiprocessing
from collections.abc import Sequence

from tatagen.documents.choice import Opinion, firmest
from tatagen.documents.results import Checked
from tatagen.metrics.attribution import Checker, Verdict
from tatagen.tables.table import Example, summaries_of

# Fewer texts than this do not repay starting a process.
_TEXTS_A_WORKER = 200
_TABLES_A_TASK = 16


def judge_predictions(
    texts: Sequence[str], examples: Sequence[Example], checker: Checker, workers: int
) -> list[Checked]:
    """Each text against the example in the same place, with at most so many processes."""
    # Table by table, so that each is read once.
    order = sorted(range(len(texts)), key=lambda at: examples[at].id)
    groups = [list(group) for _, group in itertools.groupby(order, lambda at: id(examples[at]))]
    tasks = [examples[group[0]] for group in groups], [[texts[at] for at in group] for group in groups]
    judge = functools.partial(_verdicts, checker)
    if (workers := min(workers, len(groups), len(texts) // _TEXTS_A_WORKER)) > 1:
        # A fork of a process that has loaded JAX may hang.
        with concurrent.futures.ProcessPoolExecutor(workers, multiprocessing.get_context("spawn")) as pool:
            found = list(pool.map(judge, *tasks, chunksize=_TABLES_A_TASK))
    else:
        found = list(map(judge, *tasks))
    results = dict(zip(order, itertools.chain.from_iterable(found), strict=True))
    return [
        Checked(
            id=example.id, text=text, verdict=results[at][0], example=summaries_of(example)[results[at][1]]
        )
        for at, (text, example) in enumerate(zip(texts, examples, strict=True))
    ]


def _verdicts(checker: Checker, example: Example, texts: Sequence[str]) -> list[tuple[Verdict, int]]:
    """Each text's verdict, and which of the table's summaries gave it."""
    tables, found = summaries_of(example), []
    for text in texts:
        opinions = [Opinion.of(checker.check(text, one), one) for one in tables]
        best = firmest(opinions)
        found.append((best.verdict, next(at for at, one in enumerate(opinions) if one is best)))
    return found
