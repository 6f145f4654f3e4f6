"""A language's rules for wording facts."""

import dataclasses
import functools
import json
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from tatagen.errors import InputError
from tatagen.facts.kinds import KINDS
from tatagen.files import PathLike
from tatagen.language.languages import REMEDY, Language, load_language
from tatagen.language.words import words_of

START, PREFACE = "sentence", "preface"
"""The symbols of a sentence that states a fact, and of one that only says what its table is about."""
SLOTS = frozenset(
    {"title", "subject", "noun", "things", "note", "month", "share", "derived"}
    | {"label", "phrase", "name", "number", "symbol", "unit", "low", "high"}
)
PARTS = frozenset({"first", "second", "context", "measure", "size", "who", "whom", "also", "next", "then"})
_CONDITION = re.compile(r"\s*\[(!?)([\w-]+)\]")
_ITEM = re.compile(
    r"<([\w-]+)(?::(\w+))?>|\{(\w+)\}|(\u00a0?[():;,.%\u060c])|([^<>{}\[\]():;,.%\u060c]+?)(?=\u00a0?[<{():;,.%\u060c]|$)"
)


class Call(NamedTuple):
    """`<symbol>`, or `<symbol:part>` to apply it to one part of the fact."""

    symbol: str
    part: str | None


class Slot(NamedTuple):
    """`{name}`: text from the table."""

    name: str


class Rule(NamedTuple):
    """One way to word a symbol. It applies if the fact has all of `needs` and none of `bars`."""

    name: str
    needs: frozenset[str]
    bars: frozenset[str]
    items: tuple[str | Call | Slot, ...]

    def applies(self, flags: frozenset[str]) -> bool:
        return self.needs <= flags and self.bars.isdisjoint(flags)


@dataclasses.dataclass(frozen=True, eq=False)
class Wording:
    """A language's `file`, and its `rules` by symbol, with those that every language shares."""

    file: Language
    rules: Mapping[str, tuple[Rule, ...]]

    @property
    def language(self) -> str:
        """The language's code."""
        return self.file.language

    def fixed_phrases(self) -> Iterator[str]:
        """Each run of words that the language can add to a sentence."""
        texts = [*self._items, *self.file.generic.values(), *self.file.phrases, *self.file.quintiles]
        return (text for text in dict.fromkeys(texts) if isinstance(text, str) and words_of(text))

    def has_rule(self, symbol: str, flags: frozenset[str]) -> bool:
        """Whether a symbol has a rule for a scope with these flags."""
        return any(rule.applies(flags) for rule in self.rules.get(symbol, ()))

    @functools.cached_property
    def parts(self) -> frozenset[str]:
        """The parts of a fact that some rule words."""
        return frozenset(item.part for item in self._items if isinstance(item, Call) and item.part)

    @functools.cached_property
    def flags(self) -> frozenset[str]:
        """The flags that some rule asks for, among which are the kinds of fact that it can word."""
        return frozenset(flag for rules in self.rules.values() for rule in rules for flag in rule.needs)

    @property
    def _items(self) -> Iterator[str | Call | Slot]:
        return (item for rules in self.rules.values() for rule in rules for item in rule.items)


def load_wording(language: PathLike) -> Wording:
    """The wordings of a language, named by its code or by the path of a file.

    Raises:
        InputError: There is no such language, or its file is malformed.
    """
    return _wording(load_language(language))


@functools.lru_cache(maxsize=32)
def _wording(language: Language) -> Wording:
    common = json.loads(Path(__file__).with_name("common_rules.json").read_bytes())["rules"]
    # A kind that the common rules lack is worded by the language's symbol of its name, if it has one.
    common["claim"] += [
        f"[{kind}] <{kind}>" for kind in KINDS if kind in language.rules.keys() - common.keys()
    ]
    return Wording(language, _rules(common | language.rules, language.source))


def _rules(written: Mapping[str, list[str]], path: str) -> dict[str, tuple[Rule, ...]]:
    """The rules that a sentence can reach, so that a shared rule which a language replaces is left out."""
    rules: dict[str, tuple[Rule, ...]] = {}
    waiting = [START, *written.keys() & {PREFACE}]
    while waiting:
        if (symbol := waiting.pop()) in rules:
            continue
        if not written.get(symbol):
            raise InputError(f"{path}: rules.{symbol} is missing, but a rule uses <{symbol}>. {REMEDY}")
        rules[symbol] = tuple(_rule(text, f"{path}: rules.{symbol}") for text in written[symbol])
        waiting += [item.symbol for rule in rules[symbol] for item in rule.items if isinstance(item, Call)]
    return rules


def _rule(text: str, place: str) -> Rule:
    needs: set[str] = set()
    bars: set[str] = set()
    items: list[str | Call | Slot] = []
    position = 0
    while match := _CONDITION.match(text, position):
        (bars if match[1] else needs).add(match[2])
        position = match.end()
    while position < len(text):
        match = _ITEM.match(text, position)
        if not match or (match[2] and match[2] not in PARTS) or (match[3] and match[3] not in SLOTS):
            raise InputError(
                f"{place} cannot be read at {text[position:].strip()!r}. A rule has [conditions], then "
                f"words, <symbols>, <symbol:part> ({', '.join(sorted(PARTS))}) "
                f"and {{slots}} ({', '.join(sorted(SLOTS))})."
            )
        symbol, part, slot, mark, words = match.groups()
        needs.update(filter(None, (part, slot)))
        if item := Call(symbol, part) if symbol else Slot(slot) if slot else mark or words.strip():
            items.append(item)
        position = match.end()
    return Rule(text, frozenset(needs), frozenset(bars), tuple(items))
