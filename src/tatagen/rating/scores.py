"""What ratings show. A text counts once, by the mean of its raters, and tables are what is resampled."""

import collections
import dataclasses
import itertools
import statistics
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from tatagen.errors import InputError
from tatagen.metrics.base import MeanScorer
from tatagen.metrics.significance import Interval, Resampling, paired_test, score_interval
from tatagen.rating.agreement import ControlAgreement, RaterAgreement, control_agreement, rater_agreement
from tatagen.rating.questions import USUAL_QUESTIONS
from tatagen.rating.ratings import Rating
from tatagen.tables.datasets.judgements import PREFERENCE, UNREAD
from tatagen.tables.ids import table_key

_ByTable = Mapping[str, float]


@dataclasses.dataclass(frozen=True, kw_only=True)
class MeanRating:
    """A system's mean over so many texts, with its 95% interval. For yes and no, that is the share of yes."""

    mean: float
    interval: Interval | None
    texts: int


@dataclasses.dataclass(frozen=True, kw_only=True)
class RatedDifference:
    """`b - a`, on the `texts` tables that they share. For a `preference`, it is of the shares of wins.

    Attributes:
        p_value: By approximate randomisation.
        holm_p_value: The same, corrected for the number of pairs that this question compares.
        wins: On how many tables `a` did better, neither did, and `b` did.
    """

    a: str
    b: str
    difference: float
    interval: Interval | None
    p_value: float
    holm_p_value: float
    texts: int
    wins: tuple[int, int, int]


@dataclasses.dataclass(frozen=True, kw_only=True)
class RatingScores:
    """By question: each system's mean, overall and in each language, the paired tests, and agreement."""

    labelled_by: list[str]
    raters: int
    overall: dict[str, dict[str, MeanRating]]
    by_language: dict[str, dict[str, dict[str, MeanRating]]]
    differences: dict[str, list[RatedDifference]]
    agreement: dict[str, RaterAgreement]
    controls: list[ControlAgreement]
    resampling: Resampling

    def to_json(self) -> dict[str, Any]:
        """The object that `tatagen ratings score --json` prints."""
        return dataclasses.asdict(self)


def summarise_ratings(ratings: Sequence[Rating], resampling: Resampling) -> RatingScores:
    rows = [one for one in ratings if one.control is None]
    asked = {name for one in rows for name in one.answers}
    questions = [name for name in dict.fromkeys([*USUAL_QUESTIONS, *sorted(asked)]) if name in asked]
    if not questions:
        raise InputError("No system's text has been rated yet.")

    def means(some: Sequence[Rating]) -> dict[str, dict[str, MeanRating]]:
        return {
            name: {system: _mean(own, name, resampling) for system, own in _by_system(some, name).items()}
            for name in questions
            if name != PREFERENCE
        }

    languages = sorted({one.language for one in rows})
    return RatingScores(
        labelled_by=sorted({one.labelled_by for one in rows}),
        raters=len({one.rater for one in rows} - {UNREAD, ""}),
        overall=means(rows),
        by_language={tag: means([one for one in rows if one.language == tag]) for tag in languages},
        differences={name: _differences(rows, name, resampling) for name in questions},
        agreement={name: rater_agreement(rows, name) for name in questions},
        controls=control_agreement(ratings),
        resampling=resampling,
    )


def _by_system(rows: Sequence[Rating], question: str) -> dict[str, _ByTable]:
    """Each system's answer on each table: the mean of its texts there, each the mean of its raters."""
    answers: dict[str, Any] = collections.defaultdict(lambda: collections.defaultdict(dict))
    for one in (one for one in rows if question in one.answers):
        answers[one.system][one.id].setdefault(one.text, []).append(one.answers[question])
    return {
        system: {name: statistics.fmean(map(statistics.fmean, texts.values())) for name, texts in own.items()}
        for system, own in sorted(answers.items())
    }


def _mean(values: _ByTable, question: str, resampling: Resampling) -> MeanRating:
    mean = statistics.fmean(values.values())
    interval = score_interval(
        MeanScorer(), [(value, 1) for value in values.values()], list(values), resampling
    )
    if question in USUAL_QUESTIONS and mean in (0, 1):  # Every resample would be the same.
        from scipy.stats import binomtest

        tables = len(set(map(table_key, values)))
        low, high = binomtest(round(mean * tables), tables).proportion_ci(method="wilson")
        interval = (float(low), float(high))
    return MeanRating(mean=mean, interval=interval, texts=len(values))


def _rivals(
    rows: Sequence[Rating], question: str
) -> Iterator[tuple[str, str, dict[str, tuple[float, float]]]]:
    """Each two systems, with the answers of both on each table that they share."""
    if question != PREFERENCE:
        for (a, ours), (b, theirs) in itertools.combinations(_by_system(rows, question).items(), 2):
            yield a, b, {name: (ours[name], theirs[name]) for name in ours if name in theirs}
        return
    pairs: dict[tuple[str, ...], Any] = collections.defaultdict(lambda: collections.defaultdict(list))
    for one in (one for one in rows if question in one.answers):
        rivals, value = tuple(sorted((one.system, one.other_system))), one.answers[question]
        pairs[rivals][one.id].append(value if one.system == rivals[0] else 1 - value)
    for (a, b), own in sorted(pairs.items()):
        yield a, b, {name: (share := statistics.fmean(values), 1 - share) for name, values in own.items()}


def _differences(rows: Sequence[Rating], question: str, resampling: Resampling) -> list[RatedDifference]:
    found = []
    for a, b, both in (one for one in _rivals(rows, question) if one[2]):
        first, second = ([(pair[side], 1) for pair in both.values()] for side in (0, 1))
        test = paired_test(MeanScorer(), first, second, list(both), resampling)
        signs = collections.Counter((x < y) - (x > y) for x, y in both.values())
        found.append(
            RatedDifference(
                a=a,
                b=b,
                difference=test.difference,
                interval=test.interval,
                p_value=test.p_value,
                holm_p_value=test.p_value,
                texts=len(both),
                wins=(signs[-1], signs[0], signs[1]),
            )
        )
    ordered = sorted(one.p_value for one in found)
    steps = itertools.accumulate((min(1.0, p * (len(found) - at)) for at, p in enumerate(ordered)), max)
    corrected = dict(zip(ordered, steps, strict=True))
    return [dataclasses.replace(one, holm_p_value=corrected[one.p_value]) for one in found]
