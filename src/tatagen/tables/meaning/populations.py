"""Whom a unit or label says were counted, as "Among mothers, percent who smoke" does."""

import functools
import re
from collections.abc import Mapping

from tatagen.language.label_words import LabelWords
from tatagen.language.units import says_percent
from tatagen.language.words import words_of
from tatagen.tables.observations import Heading

_CLAUSE_END = re.compile(r"[,:;(\u060c]")
# "Percent of homes" may head a column of a table about homes, but a longer label says what of.
_SHORTEST_CLAUSE = 4


def opens_with_percent(text: str) -> bool:
    return says_percent(text.partition(" ")[0])


def opener(text: str) -> str:
    """The first word. One letter goes with the next, since Igbo's "N'etiti" is "among" and "Etiti" is not."""
    names = words_of(text)
    return "".join(names[: 2 if names and len(names[0]) == 1 else 1])


def opens_with_among(text: str, words: LabelWords) -> bool:
    """True of "Among mothers" and Hausa's "A tsakanin mata", but not of "Entre 15 et 19 ans"."""
    if (first := opener(text)) not in words.of("among") or len(words_of(text)) < 2:
        return False
    return first not in words.of("spans") or not "".join(text.split()[1:2])[:1].isdecimal()


@functools.lru_cache(maxsize=4096)
def split_population(text: str, words: LabelWords) -> tuple[str, str]:
    """Who was counted and what: "Among mothers" and "percentage who smoke". Either may be missing."""
    is_among = opens_with_among(text, words)
    if not is_among and words.of("links").isdisjoint(words_of(text)[:1]):
        return "", text
    parts = text.split()
    for at, part in enumerate(parts[2:], 2):
        if not says_percent(part) or part.startswith("("):
            continue
        # An article may stand between the comma and the word.
        ends = [end for end in (at, at - 1) if _CLAUSE_END.fullmatch(parts[end - 1][-1])]
        if ends or (is_among and at + 1 < len(parts)):
            end = ends[0] if ends else at - (len(parts[at - 1]) <= 3 and parts[at - 1].isalpha())
            return " ".join(parts[:end]).rstrip(",:;\u060c "), " ".join(parts[at:])
    return (text.rstrip("."), "") if is_among and not says_percent(text) and ", " not in text else ("", text)


def as_a_clause(population: str) -> str:
    """A population such as "Among mothers" as it stands within a sentence, without its capital."""
    return population if population.isupper() else population[:1].lower() + population[1:]


def own_populations(headings: Mapping[int, Heading], words: LabelWords) -> dict[int, str]:
    """The rows or columns that are out of another whole than the rest, each with the label that says so.

    "Among girls" and "Among boys", with no other rows, are only the groups that a table compares.
    """
    found = {}
    for line, heading in headings.items():
        if steps := [step for step in heading.path if _names_its_whole(step, words)]:
            found[line] = steps[-1]
    labels = set(found.values())
    if len(found) == len(headings):
        are_groups = not any(opens_with_percent(split_population(label, words)[1]) for label in labels)
        return {} if len(labels) == 1 or are_groups else found
    rest = (heading for line, heading in headings.items() if line not in found)
    are_groups = all(not split_population(label, words)[1] for label in labels)
    return {} if are_groups and all(heading.is_total for heading in rest) else found


@functools.lru_cache(maxsize=4096)
def _names_its_whole(label: str, words: LabelWords) -> bool:
    if split_population(label, words)[0]:
        return True
    for clause in label.split("("):
        names = words_of(clause)
        if len(names) >= _SHORTEST_CLAUSE and opens_with_percent(clause) and names[1] in words.of("links"):
            return True
    return any(opens_with_among(clause, words) for clause in _CLAUSE_END.split(label))
