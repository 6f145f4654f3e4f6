"""A language's wordings: the JSON file that holds its rules and word lists, and the checks on it."""

import dataclasses
import functools
import json
import re
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import babel

from tatagen.errors import InputError
from tatagen.files import PathLike
from tatagen.grammar.stored import is_list_of, is_text
from tatagen.storage.text_files import read_text
from tatagen.tables.lexicon import fold, folded_words

_FOLDER = Path(__file__).with_name("wordings")
_FORMAT, _VERSION = "tatagen wording", 1
_REMEDY = f"Compare it with {_FOLDER / 'en.json'}."
START = "sentence"
SLOTS = frozenset({"title", "subject", "note", "label", "phrase", "number", "symbol", "unit", "share"})
PARTS = frozenset({"first", "second", "context", "measure", "next"})
_CONDITION = re.compile(r"\s*\[(!?)([\w-]+)\]")
_ITEM = re.compile(
    r"<([\w-]+)(?::(\w+))?>|\{(\w+)\}|(\u00a0?[():;,.%\u060c])|([^<>{}\[\]():;,.%\u060c]+?)(?=\u00a0?[<{():;,.%\u060c]|$)"
)

Rewrites = tuple[tuple[re.Pattern[str], str], ...]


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


@dataclasses.dataclass(frozen=True, kw_only=True, eq=False)
class Wording:
    """One language's file. docs/describe.md explains the fields."""

    language: str
    locale: str
    source: str
    quotes: tuple[str, str]
    unit_follows_number: bool
    head_is_last: bool
    generic: Mapping[str, str]
    nouns: Mapping[str, frozenset[str]]
    title_rewrites: Rewrites
    unit_rewrites: Rewrites
    subject_rewrites: Rewrites
    patterns: Mapping[str, re.Pattern[str]]
    quotes_countries: bool
    phrases: Mapping[tuple[str, ...], str]
    quintiles: Mapping[tuple[str, ...], str]
    words: Mapping[str, frozenset[str]]
    calendar: Mapping[str, list[str]]
    rules: Mapping[str, tuple[Rule, ...]]

    def fixed_phrases(self) -> Iterator[str]:
        """Each run of words that this file can add to a sentence."""
        items = (item for rules in self.rules.values() for rule in rules for item in rule.items)
        texts = [*filter(is_text, items), *self.generic.values(), *self.phrases.values()]
        texts += self.quintiles.values()
        return (text for text in dict.fromkeys(map(str, texts)) if folded_words(text))

    @functools.cached_property
    def parts(self) -> frozenset[str]:
        """The parts of a fact that some rule words."""
        items = (item for rules in self.rules.values() for rule in rules for item in rule.items)
        return frozenset(item.part for item in items if isinstance(item, Call) and item.part)

    def matches(self, pattern: str, word: str) -> bool:
        return pattern in self.patterns and self.patterns[pattern].fullmatch(word) is not None


@functools.cache
def languages() -> tuple[str, ...]:
    """The codes of the languages whose wordings ship with tatagen."""
    return tuple(sorted(path.stem for path in _FOLDER.glob("*.json") if path.stem != "common"))


def load_wording(language: PathLike) -> Wording:
    """The wordings of a language, named by its code or by the path of a file.

    Raises:
        InputError: There is no such language, or its file is malformed.
    """
    if str(language) in languages():
        return _shipped(str(language))
    if Path(language).suffix != ".json":
        raise InputError(
            f"There are no wordings for the language {str(language)!r}. "
            f"Choose one of {', '.join(languages())}, or give the path of a .json file of wordings."
        )
    return _read(Path(language))


@functools.cache
def _shipped(language: str) -> Wording:
    return _read(_FOLDER / f"{language}.json")


@functools.cache
def _common_rules() -> dict[str, list[str]]:
    return json.loads((_FOLDER / "common.json").read_bytes())["rules"]


def _read(path: Path) -> Wording:
    try:
        data = json.loads(read_text(path))
    except json.JSONDecodeError as error:
        raise InputError(f"{path} is not valid JSON ({error}). {_REMEDY}") from None
    if not isinstance(data, dict) or (data.get("format"), data.get("version")) != (_FORMAT, _VERSION):
        raise InputError(f'{path} must have "format": "{_FORMAT}" and "version": {_VERSION}. {_REMEDY}')

    def field(name: str, valid: Callable[[Any], object], expected: str, default: Any = None) -> Any:
        if not valid(value := data.get(name, default)):
            raise InputError(f"{path}: {name} must be {expected}. {_REMEDY}")
        return value

    def texts(name: str) -> dict[str, str]:
        return field(name, _is_object_of(is_text), "an object of texts", {})

    def lists(name: str) -> dict[str, list[str]]:
        return field(name, _is_object_of(lambda v: is_list_of(v, is_text)), "an object of lists of texts", {})

    def switch(name: str) -> bool:
        return field(name, lambda v: isinstance(v, bool), "true or false", False)

    def rewrites(name: str) -> Rewrites:
        return tuple(_rewrite(old, new, path) for old, new in texts(name).items())

    def phrases(name: str) -> dict[tuple[str, ...], str]:
        return {tuple(folded_words(label)): text for text, labels in lists(name).items() for label in labels}

    generic = texts("generic")
    field("generic", lambda _: {"plain", "percent"} <= generic.keys(), 'an object with "plain" and "percent"')
    nouns: dict[str, frozenset[str]] = {}
    for flags, words in texts("nouns").items():
        nouns |= dict.fromkeys(map(fold, words.split()), frozenset(flags.split()))
    quotes = field("quotes", lambda v: is_list_of(v, is_text) and len(v) == 2, "two texts", ["“", "”"])
    return Wording(
        language=field("language", lambda v: is_text(v) and v, "a language code"),
        locale=field(
            "locale", lambda v: is_text(v) and babel.localedata.exists(v), "a locale, such as pt_PT"
        ),
        source=str(path),
        quotes=(quotes[0], quotes[1]),
        unit_follows_number=switch("unit_follows_number"),
        head_is_last=field("head", lambda v: v in ("first", "last"), '"first" or "last"', "first") == "last",
        generic=generic,
        nouns=nouns,
        title_rewrites=rewrites("title_rewrites"),
        unit_rewrites=rewrites("unit_rewrites"),
        subject_rewrites=rewrites("subject_rewrites"),
        patterns={name: _rewrite(pattern, "", path)[0] for name, pattern in texts("patterns").items()},
        quotes_countries=switch("quotes_countries"),
        phrases=phrases("phrases"),
        quintiles=phrases("quintiles"),
        words={name: frozenset(map(fold, words.split())) for name, words in texts("words").items()},
        calendar=lists("calendar"),
        rules=_rules(_common_rules() | lists("rules"), path),
    )


def _is_object_of(valid: Callable[[Any], object]) -> Callable[[Any], bool]:
    return lambda value: isinstance(value, dict) and all(map(valid, value.values()))


def _rewrite(old: str, new: str, path: Path) -> tuple[re.Pattern[str], str]:
    try:
        pattern = re.compile(old, re.IGNORECASE)
        pattern.sub(new, "")
    except re.error as error:
        raise InputError(
            f"{path}: the pattern {old!r} is not a regular expression ({error}). {_REMEDY}"
        ) from None
    return pattern, new


def _rules(written: Mapping[str, list[str]], path: Path) -> dict[str, tuple[Rule, ...]]:
    """The rules that a sentence can reach, so that a shared rule which a language replaces is left out."""
    rules: dict[str, tuple[Rule, ...]] = {}
    waiting = [START]
    while waiting:
        if (symbol := waiting.pop()) in rules:
            continue
        if not written.get(symbol):
            raise InputError(f"{path}: rules.{symbol} is missing, but a rule uses <{symbol}>. {_REMEDY}")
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
