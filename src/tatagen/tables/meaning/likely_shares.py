"""Numbers with no unit that are probably percentages. A sentence says so, and leaves them as they are."""

import itertools
import re
from collections.abc import Iterable, Sequence

from tatagen.language.label_marks import is_a_sample, sample_size
from tatagen.language.label_words import LabelWords
from tatagen.language.units import PER_MANY
from tatagen.language.words import words_of
from tatagen.tables.layout import Layout
from tatagen.tables.meaning.percentages import could_be_a_share
from tatagen.tables.meaning.populations import opens_with_among
from tatagen.tables.meaning.totals import is_plain_total
from tatagen.tables.observations import Heading, Observation, Position, amount_of

_BRACKETED = re.compile(r"\(([^()]*)\)")
# "12-23 months" and "7 days" say who and when, and are not what is measured.
_AGE_OR_RECALL = re.compile(r"\b\d\d? [^\W\d]+|\b[^\W\d]+ \d\d?-\d\d?\b(?! [^\W\d])")
# One word such as "coverage" is enough, and otherwise it takes two such as "use" and "contraceptive".
_ENOUGH = 2


def likely_shares(
    title: str, unit: str, layout: Layout, values: Sequence[Observation], words: LabelWords
) -> dict[Position, str]:
    """The cells that are probably `percentages`, or `proportions` of one. Each is a key of `generic`."""
    has_unit = unit not in ("", title) and not is_a_sample(unit)
    # A unit such as "beds" settles it, whatever the title.
    is_settled = has_unit and not opens_with_among(unit, words)
    captions = [unit] if is_settled else list(dict.fromkeys((title, unit)))
    caption = " ".join(captions)
    columns: dict[int, list[Observation]] = {}
    for value in values:
        if value.is_percent:
            return {}
        if value.amount is not None:
            columns.setdefault(value.column, []).append(value)
    if not columns or any(_names_an_amount(text, words) for text in captions):
        return {}
    rows = {value.row: value.row_heading for value in values}
    if 2 * sum(_names_an_amount(" ".join(row.labels), words) for row in rows.values()) >= len(rows):
        return {}
    headers = {column: own[0].column_heading.name for column, own in columns.items()}
    columns = {column: own for column, own in columns.items() if not _is_a_tally(headers[column], words)}
    fitting = {column: own for column, own in columns.items() if all(could_be_a_share(v) for v in own)}
    headings = [*rows.values(), *(own[0].column_heading for own in columns.values())]
    labels = layout.headers.values()
    is_sampled = any(sample_size(text) for text in (caption, *labels) if "=" in text)
    is_titled = len(fitting) == len(columns) and _denotes_a_proportion(caption, headings, is_sampled, words)
    guesses: dict[Position, str] = {}
    kept = [
        value
        for column, own in fitting.items()
        if is_titled
        or (not has_unit and words.found("proportions", headers[column]))
        or (not has_unit and len(columns) == 1 and _makes_a_whole(own, words))
        for value in own
    ]
    if kept and not _are_counts(kept, sample_size(f"{unit} {title}")):
        are_fractions = all(amount_of(value) <= 1 for value in kept)
        if not are_fractions or any(0 < amount_of(value) < 1 for value in kept):
            kind = "proportions" if are_fractions else "percentages"
            guesses = {value.position: kind for value in kept}
    return guesses


def _denotes_a_proportion(
    caption: str, headings: Iterable[Heading], is_sampled: bool, words: LabelWords
) -> bool:
    if words.found("proportions", caption):
        return True
    cues = words.found("indicators", caption)
    among = words.found("among", caption) - words.of("spans")
    # "Among women" says who was counted, which is evidence only beside a word for what was.
    measure = " ".join(itertools.takewhile(lambda word: word not in among, words_of(caption)))
    weight = len(cues) + bool(among and words.found("indicators", measure)) + is_sampled
    # A clinic counts its vaccinations by the month, where a survey gives rates by the year.
    periods = (heading.period for heading in headings)
    return weight >= _ENOUGH and not any(one and (one.cycle or one.is_day or one.part) for one in periods)


def _names_an_amount(text: str, words: LabelWords) -> bool:
    """Whether a text names something other than a share, as "Number of ..." and "Water use (litres)" do."""
    names, by = words_of(_AGE_OR_RECALL.sub(" ", text)), words.of("by")
    if names and names[0] in words.of("ages") and not any(map(str.isdecimal, "".join(text.split()[:5]))):
        return True  # "Age at marriage", but not "Age 15-19"
    measured = itertools.takewhile(lambda word: word not in by, names)
    amounts = (words.of("quantities") - words.of("quotients")) | words.of("tallies") | words.of("scales")
    if not amounts.isdisjoint(measured) or not (words.of("per") & words.of("quantities")).isdisjoint(names):
        return True
    is_unit = any(words.is_only("units", inside) for inside in _BRACKETED.findall(text))
    return is_unit or PER_MANY.search(text) is not None


def _is_a_tally(header: str, words: LabelWords) -> bool:
    """Whether a header is that of the numbers asked, or of another amount."""
    return header.lower() == "n" or _names_an_amount(header, words)


def _makes_a_whole(values: Sequence[Observation], words: LabelWords) -> bool:
    """Whether three or more values add up to 100, or two to 1. A hundred people may have been asked."""
    parts = [value for value in values if not value.is_total]
    if not parts or words.found("measures", parts[0].column_heading.name) - words.of("shares"):
        return False
    if any(value.row_heading.period for value in parts):
        return False
    # "<1" stands for nearly nothing.
    total = sum(amount_of(value) for value in parts if value.bound != "<")
    return (total == 100 and len(parts) > 2) or (total == 1 and len(parts) > 1)


def _are_counts(values: Sequence[Observation], asked: int | None) -> bool:
    """Whether whole numbers add up to their total, or to the number asked, and that is not 100."""
    if any(amount_of(value) % 1 for value in values):
        return False
    columns: dict[int, list[Observation]] = {}
    for value in values:
        columns.setdefault(value.column, []).append(value)
    return all(_adds_up(own, asked) for own in columns.values())


def _adds_up(values: Sequence[Observation], asked: int | None) -> bool:
    parts = [amount_of(value) for value in values if not value.row_heading.is_total]
    totals = [
        amount_of(value)
        for value in values
        if value.row_heading.is_total and is_plain_total(value.row_heading)
    ]
    return len(parts) > 1 and sum(parts) != 100 and sum(parts) in (asked, *totals)
