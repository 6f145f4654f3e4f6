"""The labels that open a sentence, as in "For theft among women in Kenya in 2020, ..."."""

from collections.abc import Sequence

from tatagen.facts.fact import Fact
from tatagen.facts.kinds.comparison import Comparison
from tatagen.grammar.table.glossary import Glossary
from tatagen.grammar.table.labels import Label, LabelRoles
from tatagen.grammar.table.names import Name, Names
from tatagen.grammar.table.scope import TITLE, Named, origin_of
from tatagen.grammar.table.sides import OwnLabels, Sides
from tatagen.grammar.table.subjects import Subject
from tatagen.language.languages import Language
from tatagen.language.words import is_within
from tatagen.tables.meaning.totals import is_called_a_total
from tatagen.tables.observations import NO_FLAGS, ROWS, Flag


class Frames:
    """The frames of one table's facts, in one language."""

    def __init__(
        self, language: Language, roles: LabelRoles, names: Names, sides: Sides, glossary: Glossary
    ) -> None:
        self._language, self._roles, self._names = language, roles, names
        self._sides, self._glossary = sides, glossary

    def labels(self, fact: Fact, shared: Sequence[Label], subject: Subject) -> list[Label]:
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
            one for one in rest if roles.is_total(one) and self._names.is_overall([one], in_context=True)
        ]
        is_total = fact.series is not None and fact.first[0] not in fact.series.places
        is_total |= any(is_called_a_total(one.text) for one in rest if one not in totals)
        return [one for one in rest if one not in totals[0 if is_total else 1 :]]

    def frame(
        self, fact: Fact, subject: Subject, labels: Sequence[Label], own: OwnLabels, flags: frozenset[Flag]
    ) -> list[Named]:
        """Who was counted, how they are divided, and some labels, of which a time has these flags."""
        # A month that a label gives in two languages is named once.
        named = list({self._names.name([one], in_context=True): origin_of([one]) for one in labels}.items())
        if self._language.labels_stand_bare:
            named = _in_order(named)
        else:
            named.sort(key=lambda one: not one[0].is_time)
        is_divided = any("dimension" in name.flags for name, _ in named)
        names = [self._names.name(run, in_context=False) for side in own for run in side if run]
        names += [name for name, _ in named]
        names = [name for name in names if {"time", "day", "dimension"}.isdisjoint(name.flags)]
        are_groups = bool(names) and all(name.text in self._language.phrases for name in names)
        are_ages = any("age" in name.flags for name in names)
        # A range with no more said would be taken for that of the whole table.
        if fact.relation != "range" and (are_ages or self._speak_for_themselves(names) or fact.across):
            named = [one for one in named if "dimension" not in one[0].flags]
        elif are_groups and isinstance(fact, Comparison):
            named = [one for one in named if "dimension" not in one[0].flags or " " in one[0].text]
        # "In urban areas" needs no "by residence", but "for males" needs its "by sex of household head".
        is_plain = are_groups and (len(subject.division.split()) <= 2 or fact.first[0].is_total)
        phrases = [subject.population, "" if is_divided or is_plain or are_ages else subject.division]
        flagged = (self._sides.flagged([one], flags if one[0].is_time else NO_FLAGS)[0] for one in named)
        return [*((Name(text, slot="phrase"), TITLE) for text in phrases if text), *flagged]

    def _speak_for_themselves(self, names: Sequence[Name]) -> bool:
        """Whether some names show what kind of thing they are, as places and phrases do."""
        return (
            bool(names)
            and self._language.labels_stand_bare
            and all(
                (not name.is_plain and name.bare != "") or {"place", "people"} & set(name.flags)
                for name in names[:2]
            )
        )

    def _is_in_subject(self, label: Label, subject: Subject) -> bool:
        """Whether the subject has a label's words, and not those of another label beside it."""
        text = subject.noun.text
        if self._roles.is_total(label) and text.endswith(
            f" {self._names.name([label], in_context=True).text}"
        ):
            return True  # "Worldwide, sales worldwide"
        if label.is_time or not is_within(label.text, text):
            return False
        rivals = self._roles.rivals(label)
        return not rivals or (
            self._roles.is_measure(label) and not any(is_within(rival, text) for rival in rivals)
        )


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
