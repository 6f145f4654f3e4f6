"""Makes the scope of each fact, given what its paragraph has already said."""

from collections.abc import Sequence

from tatagen.facts.fact import MOST_TIES, Fact
from tatagen.grammar import rules
from tatagen.grammar.table.captions import read_captions
from tatagen.grammar.table.discourse import Discourse
from tatagen.grammar.table.fact_flags import fact_flags, those_set
from tatagen.grammar.table.frames import Frames
from tatagen.grammar.table.glossary import Glossary
from tatagen.grammar.table.labels import Label, LabelRoles
from tatagen.grammar.table.measures import Shared
from tatagen.grammar.table.names import Names
from tatagen.grammar.table.quantities import Quantities
from tatagen.grammar.table.scope import TITLE, Scope, chain, origin_of
from tatagen.grammar.table.sides import OwnLabels, Sides
from tatagen.grammar.table.subjects import Subject, Subjects
from tatagen.grammar.table.wording import PREFACE, Wording
from tatagen.language.time_names import season_name
from tatagen.tables.observations import NO_FLAGS, ROWS, Flag
from tatagen.tables.reading import Reading

_REMARKS = frozenset({"exception", "driver", "concentration", "share", "value", "range"})
_NO_ANSWERS = frozenset({"time", "day", "place", "age", "phrase"})


class Scopes:
    """Makes the scopes of one table's facts, in one language."""

    def __init__(
        self, reading: Reading, wording: Wording, glossary: Glossary, *, finely: bool = False
    ) -> None:
        self._reading, self._wording, self._glossary = reading, wording, glossary
        self._language = language = wording.file
        self.captions = captions = read_captions(reading, language, glossary)
        self._roles = LabelRoles(reading, language)
        quantities = Quantities(reading, language, captions, glossary, finely=finely)
        self._names = Names(reading, language, self._roles, captions, glossary)
        self._subjects = Subjects(reading, language, captions, quantities)
        self._sides = Sides(language, self._names, quantities)
        self._frames = Frames(language, self._roles, self._names, self._sides, glossary)

    def of(self, fact: Fact, said: Discourse) -> Scope:
        """A fact's scope. It is then among what has been `said`."""
        roles, series = self._roles, fact.series
        varied = [one for one in (series, fact.across) if one]
        shared = roles.shared(fact.first[0], varied, is_ranking=fact.is_ranking)
        own = [[roles.own(series, one) if series else [] for one in side[:MOST_TIES]] for side in fact.sides]
        subject = self._subject(fact, shared, own, said)
        labels = self._frames.labels(fact, shared, subject)
        measure = self._measure(fact, labels, subject)
        labels = [label for label in labels if label not in measure]
        if series is None:
            own = [[_beside_a_lone_value(labels)]]
            labels = [label for label in labels if label not in own[0][0]]
        if any(len(side) > MOST_TIES for side in fact.sides):
            own = [[] for _ in fact.sides]

        setting = frozenset((one.axis, one.text) for one in shared if not roles.is_dimension(one))
        is_same = series is not None and subject.noun == said.noun and setting == said.setting
        flags = fact_flags(fact, self._reading.outlook, said) | self._subject_flags(fact, shared, subject)
        is_framed = bool(flags & {"second-said", "season"}) or (bool(labels) and not is_same)
        is_pronoun = (is_same or not measure) and said.allows_pronoun(subject.noun, is_framed=is_framed)
        flags |= those_set({"same": is_same, "anew": subject.noun != said.noun, "pronoun": is_pronoun})

        in_common = frozenset.intersection(*(one.flags for one in fact.values)) if series else NO_FLAGS
        in_verb = {Flag.PROJECTED} if "projected" in flags & self._wording.flags else set()
        in_frame = in_common if any(label.is_time for label in labels) else NO_FLAGS
        # "It" keeps the labels of the sentence before, as does a remark on that sentence.
        division = next((one.text for one in shared if roles.is_dimension(one) and fact.is_ranking), "")
        is_redivided = division and said.division not in ("", division)
        leans = is_same and not is_redivided and (is_pronoun or fact.relation in _REMARKS or not labels)
        leans |= "just-said" in flags & self._wording.flags
        frame = [] if leans else self._frames.frame(fact, subject, labels, own, in_common - in_verb)
        parts = {
            **self._sides.values(fact, own, subject.unit, in_verb | in_frame),
            **self._peers(fact),
            "context": chain(frame),
            "size": self._sides.sizes(fact, subject.unit),
            "measure": self._named(measure, in_context=True),
        }
        flags |= self._leader_flags(fact, subject, parts.get("who") or parts["first"])
        said.add(fact, subject.noun, setting, flags)
        said.division = division
        return Scope.of(flags, self._slots(fact, subject, shared, parts["size"]), **parts)

    def preface(self) -> Scope | None:
        """The scope of a sentence that says what the table is about, if its title can make one."""
        title, flags = self._subjects.heading()
        scope = Scope.of({PREFACE, *flags}, {"title": rules.Value(self._title(title, flags), TITLE)})
        return scope if title and self._wording.has_rule(PREFACE, scope.flags) else None

    def _subject(self, fact: Fact, shared: Sequence[Label], own: OwnLabels, said: Discourse) -> Subject:
        roles, glossary = self._roles, self._glossary
        others = [
            Shared(glossary(one.text), roles.is_measure(one), roles.rivals(one), roles.is_apart(one))
            for one in shared
            if not one.is_time
        ]
        texts = [label.text for side in own for labels in side for label in labels]
        is_timed = bool(fact.series and fact.series.is_timed)
        return self._subjects.subject(
            others,
            texts,
            fact.first[0],
            is_timed=is_timed,
            is_opening=said.is_opening,
            has_title=said.has_title,
        )

    def _measure(self, fact: Fact, labels: Sequence[Label], subject: Subject) -> list[Label]:
        """The label of "the value for Wheat", which says at once what is measured."""
        if subject.noun.text or "measure" not in self._wording.parts or fact.series is None:
            return []
        inner = [one for one in labels if not (one.is_outer or one.is_time)]
        found = list(filter(self._roles.is_measure, inner))[-1:]
        return found if found and self._names.name(found, in_context=True).is_plain else []

    def _peers(self, fact: Fact) -> dict[str, Scope | None]:
        """For a fact about several series, `who` has its first value and `whom` its last."""
        ends = {"who": fact.first[0], "whom": fact.values[-1]}
        return {
            part: self._named(self._roles.own(fact.across, value), in_context=False)
            for part, value in ends.items()
            if fact.across
        }

    def _named(self, run: Sequence[Label], *, in_context: bool) -> Scope | None:
        return chain([(self._names.name(run, in_context=in_context), origin_of(run))] if run else [])

    def _subject_flags(self, fact: Fact, shared: Sequence[Label], subject: Subject) -> set[str]:
        series, value, reading = fact.series, fact.first[0], self._reading
        is_a_sum = (
            series
            and series.is_summed
            and value is series.total
            and value.heading(series.axis).is_total
            and self._names.is_overall(self._roles.own(series, value), in_context=False)
        )
        flags = {
            "past": self.captions.is_dated or any(label.is_time for label in shared),
            "tally": reading.layout.counts_events and subject.noun.things and value.is_total,
            "sum": is_a_sum,
            "listed": self._language.matches("list", self.captions.title),
            "money": subject.unit.sign or reading.words.found("worth", subject.noun.text),
        }
        return those_set(flags) | subject.flags | subject.title_flags

    def _leader_flags(self, fact: Fact, subject: Subject, leader: Scope | None) -> set[str]:
        """Whether what a fact names first is one of the `answers` to a question, or one `proper` name."""
        own = leader.flags if leader else frozenset()
        is_asked = self.captions.is_question and self._language.matches("asked", subject.noun.text)
        are_rows = fact.series and fact.series.axis == ROWS
        return those_set(
            {
                "answers": is_asked and are_rows and own.isdisjoint(_NO_ANSWERS),
                "proper": "proper" in own and "next" not in own,
            }
        )

    def _slots(
        self, fact: Fact, subject: Subject, shared: Sequence[Label], size: Scope | None
    ) -> dict[str, str]:
        used = [label for label in shared if self._glossary(label.text) in subject.noun.labels]
        origin = origin_of(used) if used and not subject.noun.is_title else TITLE
        slots: dict[str, str] = {
            "title": rules.Value(self._title(subject.title, subject.title_flags), TITLE),
            "subject": rules.Value(subject.text, origin),
            "noun": subject.head,
            "things": rules.Value(subject.noun.things, origin),
            "note": rules.Value(subject.note, TITLE),
        }
        value, series = fact.first[0], fact.series
        if fact.across:
            slots["things"] = self._names.kind(self._roles.own(fact.across, value)[-1])
        if size:
            slots["share" if fact.relation == "share" else "derived"] = size.slots["number"]
        if series and (period := series.period_of(value)) and period.part in ("month", "quarter"):
            month = season_name(period, self._language.locale)
            slots["month"] = rules.Value(month, origin_of(self._roles.own(series, value)))
        return slots

    def _title(self, title: str, flags: frozenset[str]) -> str:
        """A title, in quotation marks unless it can be part of a sentence."""
        if self._language.labels_stand_bare:
            is_quoted = bool(flags & {"question", "foreign"})
        else:
            has_colon = "foreign" in flags and ": " in title
            is_quoted = PREFACE in self._wording.rules or "question" in flags or has_colon
        return title.join(self._language.quotes) if is_quoted and title else title


def _beside_a_lone_value(labels: Sequence[Label]) -> list[Label]:
    """Its time, or else its row's labels."""
    times = [label for label in labels if label.is_time]
    return times[:1] or [label for label in labels if label.axis == labels[0].axis]
