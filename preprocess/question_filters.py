"""Section 3.2, second half: the filters that leave one pair for each proposition.

Each filter returns the pairs that it keeps, in order, and `select_pairs` counts the rest under its name.
"""

import collections
import dataclasses
from collections.abc import Sequence

from tatagen.blueprints import Blueprint, BlueprintFile, Entry, Pair
from tatagen.metrics.words import word_f1, words
from tatagen.preprocess.profile import Filters
from tatagen.tables import Table, find_numbers, supports, unsupported_numbers


@dataclasses.dataclass(frozen=True, kw_only=True)
class Context:
    proposition: str
    reference: str
    table: Table | None
    """What numbers are checked against. None checks them against the reference."""
    chosen: Sequence[Pair] = ()
    wanted: int = 1


def malformed(pairs: Sequence[Pair], context: Context) -> list[Pair]:
    """Drops a pair with an empty part, or whose question has no question mark."""
    return [
        pair for pair in pairs if words(pair.answer) and words(pair.question) and pair.question[-1] == "?"
    ]


def unsupported_number(pairs: Sequence[Pair], context: Context) -> list[Pair]:
    """Drops a pair with a number that the table lacks. 13.2 may be written 13%, and 0.57 57%."""

    def is_supported(text: str) -> bool:
        if context.table is not None:
            return not unsupported_numbers(text, context.table)
        return all(supports(context.reference, number) for number in find_numbers(text))

    return [pair for pair in pairs if is_supported(pair.answer) and is_supported(pair.question)]


def answer_in_question(pairs: Sequence[Pair], context: Context) -> list[Pair]:
    """Drops a pair that gives its answer away. Whole words count, so 2 is not inside 2014."""

    def spaced(text: str) -> str:
        return f" {' '.join(words(text))} "

    return [pair for pair in pairs if spaced(pair.answer) not in spaced(pair.question)]


def repeated_answer(pairs: Sequence[Pair], context: Context) -> list[Pair]:
    """Of pairs with one answer, keeps that whose question is closest to the proposition by word F1."""
    rivals = collections.defaultdict(list)
    for pair in pairs:
        rivals[tuple(words(pair.answer))].append(pair)
    return [
        max(group, key=lambda pair: word_f1(pair.question, context.proposition)) for group in rivals.values()
    ]


def not_closest(pairs: Sequence[Pair], context: Context) -> list[Pair]:
    """Keeps only the pair, or pairs, closest to the reference by word F1."""
    return sorted(pairs, key=lambda pair: -word_f1(f"{pair.question} {pair.answer}", context.reference))[
        : context.wanted
    ]


def already_chosen(pairs: Sequence[Pair], context: Context) -> list[Pair]:
    """Drops a pair that an earlier proposition gave. The paper assumes that propositions do not overlap."""
    return [pair for pair in pairs if pair not in context.chosen]


FILTERS = (malformed, unsupported_number, answer_in_question, repeated_answer, not_closest, already_chosen)


def select_pairs(file: BlueprintFile, settings: Filters) -> BlueprintFile:
    """Gives every entry its blueprint, which is empty if no pair survives."""
    counts = collections.Counter({f"dropped_{keep.__name__}": 0 for keep in FILTERS})
    entries = [dataclasses.replace(e, blueprint=_blueprint(e, settings, counts)) for e in file.entries]
    sizes = [len(entry.blueprint.pairs) for entry in entries if entry.blueprint]
    counts.update(kept=sum(sizes), empty_blueprints=sizes.count(0))
    return file.after("select", entries, settings=dataclasses.asdict(settings), counts=dict(counts))


def _blueprint(entry: Entry, settings: Filters, counts: collections.Counter[str]) -> Blueprint:
    table = entry.table if settings.check_numbers_against == "table" else None
    chosen: list[Pair] = []
    for fact in entry.propositions or ():
        context = Context(
            proposition=fact.text,
            reference=entry.reference,
            table=table,
            chosen=chosen,
            wanted=settings.pairs_per_proposition,
        )
        pairs = list(fact.candidates or ())
        for keep in FILTERS:
            kept = keep(pairs, context)
            counts[f"dropped_{keep.__name__}"] += len(pairs) - len(kept)
            pairs = kept
        chosen += pairs
    return Blueprint(tuple(chosen))
