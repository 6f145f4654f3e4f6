"""A language's file, which holds its words for reading and for writing. docs/languages.md has the format."""

import dataclasses
import functools
import itertools
import re
from collections.abc import Mapping
from decimal import Decimal
from pathlib import Path
from typing import Annotated, Literal

import babel
import msgspec

from tatagen.errors import InputError
from tatagen.files import PathLike
from tatagen.language.locales import locale_of
from tatagen.language.tags import UNDETERMINED, base_language, canonical_tag, language_name
from tatagen.language.words import fold, words_of
from tatagen.storage.text_files import read_text
from tatagen.storage.versions import StoredFormat

_FOLDER = Path(__file__).with_name("data")
REMEDY = f"Compare it with {_FOLDER / 'en.json'}."
_FORMAT = StoredFormat(name="tatagen wording", key="version", version=2, older=(1,), remedy=REMEDY)
# In letters. The patterns backtrack, and no real title is longer.
LONGEST_REWRITTEN = 500
_INITIALS = re.compile(r"\.\w\.$")
_Count = Annotated[int, msgspec.Meta(ge=0)]


@dataclasses.dataclass(frozen=True, kw_only=True, eq=False)
class Language:
    """The fields of one language's file, and the `source` that it was read from."""

    language: Annotated[str, msgspec.Meta(min_length=1)]
    locale: str
    source: str = ""
    # For labels.
    words: dict[str, str] = dataclasses.field(default_factory=dict)
    columns: dict[str, str] = dataclasses.field(default_factory=dict)
    nouns: dict[str, str] = dataclasses.field(default_factory=dict)
    phrases: dict[str, list[str]] = dataclasses.field(default_factory=dict)
    quintiles: dict[str, list[str]] = dataclasses.field(default_factory=dict)
    calendar: dict[str, list[str]] = dataclasses.field(default_factory=dict)
    # For sentences that are read.
    numbers: dict[str, _Count] = dataclasses.field(default_factory=dict)
    scales: dict[str, Annotated[int, msgspec.Meta(ge=10)]] = dataclasses.field(default_factory=dict)
    shares: dict[str, Annotated[str, msgspec.Meta(pattern=r"^\d+/[1-9]\d*$")]] = dataclasses.field(
        default_factory=dict
    )
    multiples: dict[str, Annotated[float, msgspec.Meta(gt=0)]] = dataclasses.field(default_factory=dict)
    ordinals: dict[str, Annotated[int, msgspec.Meta(ge=1)]] = dataclasses.field(default_factory=dict)
    units: tuple[str, ...] = ()
    neutral: tuple[str, ...] = ()
    name_endings: dict[str, str] = dataclasses.field(default_factory=dict)
    cues: dict[str, list[str]] = dataclasses.field(default_factory=dict)
    records: dict[str, list[str]] = dataclasses.field(default_factory=dict)
    synonyms: dict[str, str] = dataclasses.field(default_factory=dict)
    respellings: dict[str, str] = dataclasses.field(default_factory=dict)
    implies: dict[str, str] = dataclasses.field(default_factory=dict)
    wealth_ends: dict[str, list[str]] = dataclasses.field(default_factory=dict)
    common: tuple[str, ...] = ()
    prefixes: tuple[str, ...] = ()
    suffixes: tuple[str, ...] = ()
    units_first: bool = False
    scale_first: bool = False
    capitalises_nouns: bool = False
    negations_match: bool = False
    reference_rewrites: dict[str, str] = dataclasses.field(default_factory=dict)
    failures: dict[str, str] = dataclasses.field(default_factory=dict)
    # For sentences that are written.
    generic: dict[str, str]
    subjects: dict[str, str] = dataclasses.field(default_factory=dict)
    percent_unit: str = "Percent"
    rules: dict[str, list[str]] = dataclasses.field(default_factory=dict)
    quotes: tuple[str, str] = ("“", "”")
    head: Literal["first", "last"] = "first"
    unit_follows_number: bool = False
    quotes_countries: bool = False
    labels_stand_bare: bool = False
    spells_counts: bool = False
    short_scales: bool = False
    patterns: dict[str, str] = dataclasses.field(default_factory=dict)
    title_rewrites: dict[str, str] = dataclasses.field(default_factory=dict)
    unit_rewrites: dict[str, str] = dataclasses.field(default_factory=dict)
    subject_rewrites: dict[str, str] = dataclasses.field(default_factory=dict)
    label_rewrites: dict[str, str] = dataclasses.field(default_factory=dict)
    scaled_unit_rewrites: dict[str, str] = dataclasses.field(default_factory=dict)
    plural_rewrites: dict[str, str] = dataclasses.field(default_factory=dict)
    place_articles: dict[str, str] = dataclasses.field(default_factory=dict)
    place_phrases: dict[str, str] = dataclasses.field(default_factory=dict)
    name_flags: dict[str, str] = dataclasses.field(default_factory=dict)

    def __post_init__(self) -> None:
        if not babel.localedata.exists(self.locale):
            raise ValueError("locale must be a locale, such as pt_PT")
        if not {"plain", "percent"} <= self.generic.keys():
            raise ValueError('generic must be an object with "plain" and "percent"')

    @functools.cached_property
    def name_of_code(self) -> dict[str, str]:
        """What each of the codes of `records` stands for: `{"OH": "Ohio"}`."""
        return {one.partition(" ")[0]: one.partition(" ")[2] for one in self.records.get("codes", ())}

    def inflected(self, name: str) -> set[str]:
        """A name as it stands, with each of the endings that replace its own, and after each clitic."""
        own = max((ending for ending in self.name_endings if name.endswith(ending)), key=len, default=None)
        endings = () if own is None else self.name_endings[own].split()
        declined = (name.removesuffix(own or "") + ending for ending in endings)
        # "Vereinigten Staaten", from "in den Vereinigten Staaten".
        phrases = (
            rewritten(name, one) for one in (self.place_phrases, self.place_articles) if self.place_phrases
        )
        placed = (" ".join(itertools.dropwhile(str.islower, one.split())) or name for one in phrases)
        return {name, *placed, *declined, *(prefix + name for prefix in self.prefixes)}

    def of(self, name: str) -> frozenset[str]:
        """The folded words of one of its lists, which is empty if it has no such list."""
        return self._lists.get(name, frozenset())

    @functools.cached_property
    def noun_flags(self) -> dict[str, frozenset[str]]:
        """The flags that each noun sets, such as `feminine`."""
        return _flags(self.nouns)

    @functools.cached_property
    def subject_flags(self) -> dict[str, frozenset[str]]:
        """The same, with the nouns that can head a subject but do not show a label to be a measure."""
        return _flags(self.subjects) | self.noun_flags

    @functools.cached_property
    def vocabulary(self) -> frozenset[str]:
        """The folded words of all its lists for labels, with its common words."""
        return frozenset(map(fold, self.common)).union(self.noun_flags, *self._lists.values())

    @functools.cached_property
    def phrase_for(self) -> dict[tuple[str, ...], str]:
        """What to say for a common label, by the label's words."""
        return _by_label(self.phrases)

    @functools.cached_property
    def quintile_for(self) -> dict[tuple[str, ...], str]:
        """What to say for a quintile of wealth, by the label's words."""
        return _by_label(self.quintiles)

    def as_an_age(self, band: str) -> str:
        """ "ages 15-19", for "15-19 years", or nothing if the language has no such form."""
        bare = band[:1].lower() + re.sub(self.patterns.get("age_ending", "$"), "", band[1:])
        return self.generic.get("age" if bare.isdecimal() else "ages", "").replace("{}", bare)

    def plural_of(self, amount: Decimal) -> str:
        """CLDR's name for the form that a noun takes after a number, such as `one`, `few` or `other`."""
        return str(locale_of(self.locale).plural_form(abs(amount)))

    def matches(self, name: str, text: str) -> bool:
        """Whether it has a pattern of this name, and that matches the whole text."""
        return name in self.patterns and _compiled(self.patterns[name]).fullmatch(text) is not None

    @functools.cached_property
    def _lists(self) -> dict[str, frozenset[str]]:
        return {name: frozenset(map(fold, words.split())) for name, words in self.words.items()}


@functools.cache
def languages() -> tuple[str, ...]:
    """The codes of the languages that ship with tatagen."""
    return tuple(sorted(path.stem for path in _FOLDER.glob("*.json")))


def file_language(tag: str | None) -> str | None:
    """The one of `languages()` that serves a tag, if any: `pt` for `pt-BR`."""
    usual = canonical_tag(tag or "") or ""
    return next((code for code in (tag, usual, base_language(usual)) if code in languages()), None)


def lacks_file(tag: str) -> bool:
    """Whether a tag names a language that has no file. `und` names none, and is left to be guessed."""
    return tag != UNDETERMINED and file_language(tag) is None


def no_file_for(*tags: str) -> str:
    """The cause and remedy for a message, as sentences of which the first is not capitalised."""
    return (
        f"there is no language file for {', '.join(map(language_name, tags))}. There are files for "
        f"{', '.join(languages())}, and docs/languages.md says how to add one."
    )


def require_file(tag: str, place: str, work: str, remedy: str = "") -> None:
    """Refuses a language that has no file. `work` is what needs one, and `remedy` any other way out."""
    if lacks_file(tag):
        raise InputError(
            f"{place}: {work} needs the language's words, and {no_file_for(tag)} {remedy}".strip()
        )


def load_language(language: PathLike) -> Language:
    """A language, named by its tag or by the path of a file.

    Raises:
        InputError: There is no such language, or its file is malformed.
    """
    if Path(language).suffix == ".json":
        return _checked(_read(Path(language)))
    if code := file_language(str(language)):
        return _shipped(code)
    raise InputError(
        f"There are no wordings for the language {str(language)!r}. "
        f"Choose one of {', '.join(languages())}, or give the path of a .json file of wordings."
    )


def rewritten(text: str, rewrites: Mapping[str, str]) -> str:
    """A title, unit or subject after each of a language's rewrites that leaves something of it."""
    text = text if _INITIALS.search(text) else text.rstrip(".:")
    for pattern, replacement in rewrites.items() if len(text) <= LONGEST_REWRITTEN else ():
        text = _compiled(pattern).sub(replacement, text).strip() or text
    return text


@functools.cache
def _compiled(pattern: str) -> re.Pattern[str]:
    """The languages have more patterns than `re` keeps."""
    return re.compile(pattern, re.IGNORECASE)


@functools.cache
def _shipped(language: str) -> Language:
    return _read(_FOLDER / f"{language}.json")


def _read(path: Path) -> Language:
    return dataclasses.replace(_FORMAT.load(read_text(path), path, Language), source=str(path))


def _checked(found: Language) -> Language:
    """Tries each pattern of a user's file, so that a fault is named before any table is read."""
    rewrites = [
        one for name, one in vars(found).items() if name.endswith("_rewrites") or name.startswith("place_")
    ]
    patterns = [*found.patterns.values(), *found.columns.values(), *found.name_flags.values()]
    for old, new in (pair for one in (*rewrites, dict.fromkeys(patterns, "")) for pair in one.items()):
        try:
            re.sub(old, new, "")
        except re.error as error:
            problem = f"the pattern {old!r} is not a regular expression ({error})"
            raise InputError(f"{found.source}: {problem}. {REMEDY}") from None
    return found


def _flags(nouns: Mapping[str, str]) -> dict[str, frozenset[str]]:
    return {fold(noun): frozenset(flags.split()) for flags, words in nouns.items() for noun in words.split()}


def _by_label(phrases: Mapping[str, list[str]]) -> dict[tuple[str, ...], str]:
    return {words_of(label): text for text, labels in phrases.items() for label in labels}
