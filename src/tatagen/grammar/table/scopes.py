"""Makes the scope of each fact, given what its paragraph has already said."""

import dataclasses
from collections.abc import Sequence

from tatagen.facts.fact import MOST_TIES, Fact, sign_of
from tatagen.facts.kinds.comparison import Comparison
from tatagen.facts.kinds.course import is_regular
from tatagen.grammar import rules
from tatagen.grammar.table.captions import read_captions
from tatagen.grammar.table.glossary import Glossary
from tatagen.grammar.table.labels import Label, LabelRoles
from tatagen.grammar.table.measures import Noun, Shared
from tatagen.grammar.table.names import Name, Names
from tatagen.grammar.table.quantities import Quantities
from tatagen.grammar.table.scope import TITLE, Named, Scope, chain, origin_of
from tatagen.grammar.table.sides import Sides
from tatagen.grammar.table.subjects import Subject, Subjects
from tatagen.grammar.table.wording import Wording
from tatagen.language.time_names import season_name
from tatagen.language.words import is_within
from tatagen.tables.meaning.outlook import Standing
from tatagen.tables.meaning.series import Series
from tatagen.tables.meaning.totals import total_phrase
from tatagen.tables.observations import NO_FLAGS, ROWS, Flag, Observation, amount_of
from tatagen.tables.reading import Reading

_REMARKS = frozenset({"exception", "driver", "concentration", "share", "value", "range"})
_NO_ANSWERS = frozenset({"time", "day", "place", "age", "phrase"})
_Context = frozenset[tuple[int, str]]
# The kinds whose sentences have another subject than the measure, so that "it" could not follow them.
_ABOUT_LABELS = frozenset(
    {"exception", "driver", "gap", "overtaking", "leap", "concentration", "share", "highest"}
)


@dataclasses.dataclass
class Discourse:
    """What a paragraph has said so far.

    Attributes:
        is_opening: Whether no sentence has yet given the title and the unit.
        noun: The measure of the last sentence.
        is_subject: Whether that was its subject, in words.
        is_pronoun: Whether it was its subject as "it".
        context: The axis and text of the labels that all of that sentence's values had.
        values: Those whose numbers have been given.
    """

    is_opening: bool = True
    noun: Noun | None = None
    is_subject: bool = False
    is_pronoun: bool = False
    context: _Context = frozenset()
    values: set[Observation] = dataclasses.field(default_factory=set)


class Scopes:
    """Makes the scopes of one table's facts, in one language."""

    def __init__(self, reading: Reading, wording: Wording, glossary: Glossary) -> None:
        self._reading, self._wording, self._glossary = reading, wording, glossary
        self._language = language = wording.file
        self._captions = captions = read_captions(reading, language, glossary)
        self._roles, quantities = (
            LabelRoles(reading, language),
            Quantities(reading, language, captions, glossary),
        )
        self._names = Names(reading, language, self._roles, captions, glossary)
        self._subjects = Subjects(reading, language, captions, quantities)
        self._overall = total_phrase("Total", language)
        self._sides = Sides(language, self._names, quantities)

    def of(self, fact: Fact, said: Discourse) -> Scope:
        """A fact's scope. It is then among what has been `said`."""
        roles, value, series = self._roles, fact.first[0], fact.series
        shared = roles.shared(
            value, [one for one in (series, fact.across) if one], is_ranking=fact.is_ranking
        )
        own = [[roles.own(series, one) if series else [] for one in side[:MOST_TIES]] for side in fact.sides]
        subject = self._subject(fact, shared, own, is_opening=said.is_opening)
        contexts = self._contexts(fact, shared, subject)
        measure = self._measure(fact, contexts, subject)
        context = frozenset((one.axis, one.text) for one in shared if not roles.is_dimension(one))

        is_same = subject.noun == said.noun and context == said.context
        contexts = [label for label in contexts if label not in measure]
        if series is None:
            # A lone value stands beside its time, or else beside its row's label.
            first = [label for label in contexts if label.is_time][:1] or contexts[:1]
            own = [
                [
                    [
                        label
                        for label in contexts
                        if label in first
                        or (label.axis == first[0].axis and not label.is_time and not first[0].is_time)
                    ]
                ]
            ]
            contexts, is_same = [label for label in contexts if label not in own[0][0]], False
        if any(len(side) > MOST_TIES for side in fact.sides):
            own = [[] for _ in fact.sides]
        flags = self._flags(fact, shared, subject, said)
        flags |= {"same"} if is_same else set()
        # Two sentences in a row do not open with "It".
        is_framed = bool(flags & {"second-said", "season"}) or (bool(contexts) and not is_same)
        if subject.noun == said.noun and not measure and (said.is_subject or (is_framed and said.is_pronoun)):
            flags.add("pronoun")
        in_common = frozenset.intersection(*(one.flags for one in fact.values)) if series else NO_FLAGS
        is_timed = any(label.is_time for label in contexts)
        once = {Flag.PROJECTED} if "projected" in flags & self._wording.flags else set()
        parts: dict[str, Scope | None] = {
            **self._sides.values(fact, own, subject.unit, once | (in_common if is_timed else set()))
        }
        # "It" keeps the labels of the sentence before, as does a remark on that sentence.
        leans = is_same and ("pronoun" in flags or fact.relation in _REMARKS or not contexts)
        frame = [] if leans else self._frame(fact, subject, contexts, own, in_common - once)
        parts |= {"context": chain(frame), "size": self._sides.sizes(fact, subject.unit)}
        parts |= {
            "measure": chain(
                [(self._names.name(measure, in_context=True), origin_of(measure))] if measure else []
            )
        }
        slots = self._slots(fact, subject, shared, parts["size"])
        if fact.across:
            for part, one in (("who", value), ("whom", fact.values[-1])):
                run = roles.own(fact.across, one)
                parts[part] = chain([(self._names.name(run, in_context=False), origin_of(run))])
            slots["things"] = self._names.kind(roles.own(fact.across, value)[-1])
        leader = parts.get("who") or parts["first"]
        is_asked = self._captions.is_question and self._language.matches("asked", subject.noun.text)
        if is_asked and series and series.axis == ROWS and leader and leader.flags.isdisjoint(_NO_ANSWERS):
            flags.add("answers")
        flags |= {"proper"} if leader and "proper" in leader.flags and "next" not in leader.flags else set()
        said.is_opening, said.noun, said.context = False, subject.noun, context
        is_subject = flags.isdisjoint({"answers", "tally"}) and fact.relation not in _ABOUT_LABELS
        is_subject |= fact.relation == "highest" and "timed" in flags
        said.is_subject, said.is_pronoun = (
            is_subject and "pronoun" not in flags,
            is_subject and "pronoun" in flags,
        )
        said.values.update(fact.spoken)
        return Scope.of(flags, slots, **parts)

    def _subject(
        self, fact: Fact, shared: Sequence[Label], own: Sequence[Sequence[list[Label]]], *, is_opening: bool
    ) -> Subject:
        roles, glossary = self._roles, self._glossary
        others = [
            Shared(glossary(one.text), roles.is_measure(one), roles.rivals(one), roles.is_apart(one))
            for one in shared
            if not one.is_time
        ]
        texts = [label.text for side in own for labels in side for label in labels]
        is_timed = bool(fact.series and fact.series.is_timed)
        return self._subjects.subject(others, texts, fact.first[0], is_timed=is_timed, is_opening=is_opening)

    def _contexts(self, fact: Fact, shared: Sequence[Label], subject: Subject) -> list[Label]:
        """The shared labels that the subject does not give."""
        roles = self._roles
        # The row "Mean" is more than a sort of number: "the score is 70" would not be true without it.
        means = [one for one in shared if one.axis == ROWS and roles.is_total(one) and fact.series is None]
        used = set(subject.noun.labels) - {one.text for one in means if not is_within(one.text, subject.text)}
        rest = [one for one in shared if self._glossary(one.text) not in used]
        rest = [one for one in rest if one.is_time or not roles.is_in_title(one)]
        # "Age" need not be said before "ages 15-19", nor "overall" beside the one that is not a total.
        is_named = {one.axis for one in rest if not one.is_outer and not roles.is_dimension(one)}
        rest = [
            one for one in rest if not (one.is_outer and one.axis in is_named and roles.is_dimension(one))
        ]
        rest = [one for one in rest if not self._is_in_subject(one, subject)]
        totals = [
            one
            for one in rest
            if roles.is_total(one) and self._names.name([one], in_context=True).text == self._overall
        ]
        is_total = fact.series is not None and fact.first[0] not in fact.series.places
        return [one for one in rest if one not in totals[0 if is_total else 1 :]]

    def _is_in_subject(self, label: Label, subject: Subject) -> bool:
        """Whether the subject has a label's words, and not those of another label beside it."""
        text = subject.noun.text
        rivals = self._roles.rivals(label)
        is_said = (
            (self._roles.is_measure(label) or not rivals)
            and not label.is_time
            and is_within(label.text, text)
        )
        return is_said and not any(is_within(rival, text) for rival in rivals)

    def _measure(self, fact: Fact, contexts: Sequence[Label], subject: Subject) -> list[Label]:
        """The label of "the value for Wheat", which says at once what is measured."""
        if subject.noun.text or "measure" not in self._wording.parts or fact.series is None:
            return []
        found = [
            one for one in contexts if self._roles.is_measure(one) and not (one.is_outer or one.is_time)
        ][-1:]
        return found if found and self._names.name(found, in_context=True).is_plain else []

    def _flags(self, fact: Fact, shared: Sequence[Label], subject: Subject, said: Discourse) -> set[str]:
        series, outlook = fact.series, self._reading.outlook
        is_timed = bool(series and series.is_timed)
        period = series.period_of(fact.first[0]) if series and is_timed else None
        latest = (
            max(fact.values, key=lambda one: series.places.get(one, 0))
            if series and is_timed
            else fact.first[0]
        )
        is_projected = outlook.is_forecast or all(outlook.of(one) is Standing.PROJECTED for one in (latest,))
        direction = fact.direction
        if fact.second and fact.relation in ("change", "comparison"):
            direction = sign_of(amount_of(fact.second[0]) - amount_of(fact.first[0]))
        flags = {
            str(fact.relation): True,
            "past": is_timed or self._captions.is_dated or any(label.is_time for label in shared),
            "timed": is_timed,
            "annual": bool(
                series
                and period
                and period.year
                and period.is_annual
                and is_regular(series)
                and _is_yearly(fact)
            ),
            "projected": is_projected,
            "starred": outlook.of(latest) is Standing.STARRED
            and not is_projected
            and latest not in said.values
            and not said.is_opening,
            "opening": said.is_opening,
            "anew": subject.noun != said.noun,
            "first-said": said.values.issuperset(fact.first),
            "second-said": bool(fact.second) and said.values.issuperset(fact.second),
            "up": direction > 0,
            "down": direction < 0,
            "equal": not direction and fact.relation in ("change", "comparison"),
            "all": len(fact.worked) == 1 and fact.worked[0].kind == "count",
            "tally": bool(
                self._reading.layout.counts_events and subject.noun.things and fact.first[0].is_total
            ),
            "sum": bool(
                series
                and series.is_summed
                and fact.first[0] is series.total
                and fact.first[0].heading(series.axis).is_total
                and self._is_plain_total(series, fact.first[0])
            ),
            "listed": self._language.matches("list", self._captions.title),
            "money": bool(subject.unit.sign or self._reading.words.found("worth", subject.noun.text)),
        }
        return {flag for flag, is_so in flags.items() if is_so} | subject.flags | subject.title_flags

    def _is_plain_total(self, series: Series, value: Observation) -> bool:
        name = self._names.name(self._roles.own(series, value), in_context=False)
        return name.text == self._overall

    def _slots(
        self, fact: Fact, subject: Subject, shared: Sequence[Label], size: Scope | None
    ) -> dict[str, str]:
        used = [label for label in shared if self._glossary(label.text) in subject.noun.labels]
        origin = origin_of(used) if used and not subject.noun.is_title else TITLE
        is_quoted = subject.title_flags & {"question", "foreign"} and (
            self._language.labels_stand_bare or "question" in subject.title_flags or ": " in subject.title
        )
        is_quoted = is_quoted or ("preface" in self._wording.rules and not self._language.labels_stand_bare)
        slots: dict[str, str] = {
            "title": rules.Value(
                subject.title.join(self._language.quotes) if is_quoted and subject.title else subject.title,
                TITLE,
            ),
            "subject": rules.Value(subject.text, origin),
            "noun": subject.head,
            "things": rules.Value(subject.noun.things, origin),
            "note": rules.Value(subject.note, TITLE),
        }
        if size:
            slots["share" if fact.relation == "share" else "derived"] = size.slots["number"]
        if (
            fact.series
            and (period := fact.series.period_of(fact.first[0]))
            and period.part in ("month", "quarter")
        ):
            slots["month"] = rules.Value(
                season_name(period, self._language.locale),
                origin_of(self._roles.own(fact.series, fact.first[0])),
            )
        return slots

    def _frame(
        self,
        fact: Fact,
        subject: Subject,
        contexts: Sequence[Label],
        own: Sequence[Sequence[list[Label]]],
        flags: frozenset[Flag],
    ) -> list[Named]:
        """What opens a sentence: who was counted, how they are divided, and the values' shared labels."""
        named = [(self._names.name([one], in_context=True), origin_of([one])) for one in contexts]
        if self._language.labels_stand_bare:
            named = _in_order(named)
        else:
            named.sort(key=lambda one: not one[0].is_time)
        is_divided = any("dimension" in name.flags for name, _ in named)
        names = [
            *(self._names.name(run, in_context=False) for side in own for run in side if run),
            *(name for name, _ in named),
        ]
        names = [name for name in names if {"time", "day", "dimension"}.isdisjoint(name.flags)]
        are_groups = bool(names) and all(name.text in self._language.phrases for name in names)
        are_ages = any("age" in name.flags for name in names)
        # "In urban areas" needs no "by residence", but "for males" needs its "by sex of household head".
        is_plain = are_groups and (len(subject.division.split()) <= 2 or fact.first[0].is_total)
        are_plain = self._language.labels_stand_bare and all(
            (not name.is_plain and name.bare != "") or {"place", "people"} & set(name.flags)
            for name in names[:2]
        )
        if are_ages or (names and are_plain) or fact.across:
            named = [one for one in named if "dimension" not in one[0].flags]
        elif are_groups and isinstance(fact, Comparison):
            named = [one for one in named if "dimension" not in one[0].flags or " " in one[0].text]
        phrases = [subject.population, "" if is_divided or is_plain or are_ages else subject.division]
        named = [
            each
            for one in named
            for each in self._sides.flagged([one], flags if one[0].is_time else NO_FLAGS)
        ]
        return [*((Name(text, slot="phrase"), TITLE) for text in phrases if text), *named]


def _is_yearly(fact: Fact) -> bool:
    values = fact.series.values if fact.series else ()
    return (values[-1].year or 0) - (values[0].year or 0) == len(values) - 1


def _in_order(named: Sequence[Named]) -> list[Named]:
    """As English has them: "for theft among women in Kenya in 2020". A second "for" goes in brackets."""
    plain = [one for one in named if one[0].is_plain]
    if len(plain) > 1:
        text = f"{plain[0][0].text} ({', '.join(name.text for name, _ in plain[1:])})"
        cells = tuple(cell for _, origin in plain for cell in origin.cells)
        plain = [(Name(text), plain[0][1]._replace(cells=cells))]
    rest = sorted(
        (one for one in named if not one[0].is_plain),
        key=lambda one: (one[0].is_time, "place" in one[0].flags),
    )
    first = [one for one in rest if {"dimension", "total"}.intersection(one[0].flags)]
    return [*first, *plain, *(one for one in rest if one not in first)]
