"""How far raters agree: with each other, and with the labels that control texts already had."""

import collections
import dataclasses
from collections.abc import Hashable, Sequence

from tatagen.rating.ratings import Rating
from tatagen.tables.datasets.judgements import ATTRIBUTABLE, PREFERENCE, UNREAD


@dataclasses.dataclass(frozen=True, kw_only=True)
class RaterAgreement:
    """Krippendorff's alpha over the `items` that several rated. It is None if no answer varies."""

    alpha: float | None
    items: int


@dataclasses.dataclass(frozen=True, kw_only=True)
class ControlAgreement:
    """One rater on the controls from one system, or from `all`: how many passed here, before, and alike."""

    rater: str
    system: str
    texts: int
    passed: int
    passed_before: int
    agreed: int
    kappa: float | None


def rater_agreement(ratings: Sequence[Rating], question: str) -> RaterAgreement:
    """With the ordinal metric, which for yes and no is the nominal one. Preferences are nominal."""
    from nltk.metrics import AnnotationTask, binary_distance, interval_distance
    from scipy.stats import rankdata

    units: dict[Hashable, dict[Hashable, float]] = collections.defaultdict(dict)
    for number, one in enumerate(ratings):
        if question in one.answers and one.rater != UNREAD:
            # A text that two systems share was read once.
            unit = (
                (one.id, one.system, one.other_system)
                if one.other_system or not one.text
                else (one.id, one.text)
            )
            units[unit][one.rater or (one.system, number)] = one.answers[question]
    shared = [own for own in units.values() if len(own) > 1]
    answers = [
        (coder, item, value) for item, own in enumerate(shared) for coder, value in enumerate(own.values())
    ]
    if len({value for *_, value in answers}) < 2:
        return RaterAgreement(alpha=None, items=len(shared))
    # Krippendorff's ordinal distance is the interval one between mid-ranks.
    ranks = rankdata([value for *_, value in answers]).tolist()
    ranked = [(coder, item, rank) for (coder, item, _), rank in zip(answers, ranks, strict=True)]
    task = AnnotationTask(ranked, binary_distance if question == PREFERENCE else interval_distance)
    return RaterAgreement(alpha=task.alpha(), items=len(shared))


def control_agreement(ratings: Sequence[Rating]) -> list[ControlAgreement]:
    groups = collections.defaultdict(list)
    for one in ratings:
        if one.control is not None and ATTRIBUTABLE in one.answers:
            for system in {"all", one.system or "all"}:
                groups[one.rater, system].append((bool(one.answers[ATTRIBUTABLE]), one.control))
    return [_with_controls(*key, pairs) for key, pairs in sorted(groups.items())]


def _with_controls(rater: str, system: str, pairs: Sequence[tuple[bool, bool]]) -> ControlAgreement:
    from sklearn.metrics import cohen_kappa_score

    now, before = zip(*pairs, strict=True)
    return ControlAgreement(
        rater=rater,
        system=system,
        texts=len(pairs),
        passed=sum(now),
        passed_before=sum(before),
        agreed=sum(a == b for a, b in pairs),
        kappa=float(cohen_kappa_score(now, before)) if len({*now, *before}) > 1 else None,
    )
