"""The scores of ratings as tables, for a terminal and for a report."""

from collections.abc import Iterator, Mapping

from tatagen.language.tags import language_name
from tatagen.metrics.significance import Interval
from tatagen.rating.scores import MeanRating, RatingScores
from tatagen.report.parts import ABSENT, Listing, ReportCell


def rating_listings(scores: RatingScores) -> Iterator[Listing]:
    title = "Model-labelled ratings" if "model" in scores.labelled_by else "Human ratings"
    if scores.overall:
        yield _means(title, scores.overall)
    for tag, own in scores.by_language.items() if scores.overall and len(scores.by_language) > 1 else ():
        yield _means(f"{title}: {language_name(tag)}", own)
    if any(scores.differences.values()):
        yield Listing(
            title=f"{title}: paired tests",
            header=["Question", "A", "B", "B − A", "A better", "Neither", "B better", "p", "Holm's p"],
            rows=[
                [
                    *map(ReportCell, (question, one.a, one.b)),
                    _with_interval(one.difference, one.interval, "+z.3f"),
                    *(ReportCell(str(count)) for count in one.wins),
                    *(ReportCell(f"{p:.3f}") for p in (one.p_value, one.holm_p_value)),
                ]
                for question, own in scores.differences.items()
                for one in own
            ],
            labels=3,
            note="The counts are of tables. Holm's p allows for all the pairs of one question.",
        )
    if any(one.items for one in scores.agreement.values()):
        yield Listing(
            title=f"{title}: agreement between raters",
            header=["Question", "Items with several raters", "Krippendorff's α"],
            rows=[
                [ReportCell(x), ReportCell(str(one.items)), _figure(one.alpha)]
                for x, one in scores.agreement.items()
            ],
            note="1 is full agreement, and 0 is chance. There is none where every answer is the same.",
        )
    if scores.controls:
        yield Listing(
            title=f"{title}: controls",
            header=["Rater", "Texts by", "Texts", "Passed", "Passed before", "Agree", "Cohen's κ"],
            rows=[
                [
                    *(ReportCell(str(x)) for x in (one.rater, one.system, one.texts, one.passed)),
                    *(ReportCell(str(one.passed_before)), ReportCell(str(one.agreed)), _figure(one.kappa)),
                ]
                for one in scores.controls
            ],
            labels=2,
            note="These texts already had a label, and count for no system.",
        )


def _means(title: str, questions: Mapping[str, Mapping[str, MeanRating]]) -> Listing:
    rows = []
    for system in sorted({system for own in questions.values() for system in own}):
        found = [own.get(system) for own in questions.values()]
        cells = (_with_interval(one.mean, one.interval, ".3f") if one else ABSENT for one in found)
        rows.append([ReportCell(system), ReportCell(str(max(one.texts for one in found if one))), *cells])
    return Listing(
        title=title,
        header=["System", "Texts", *(name.replace("_", " ").capitalize() for name in questions)],
        rows=rows,
        note="Means, with 95% intervals over tables. For yes or no, that is the share of yes.",
    )


def _with_interval(value: float, interval: Interval | None, form: str) -> ReportCell:
    return ReportCell(format(value, form), " to ".join(format(end, form) for end in interval or ()))


def _figure(value: float | None) -> ReportCell:
    return ABSENT if value is None else ReportCell(f"{value:z.2f}")
