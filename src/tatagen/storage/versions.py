"""The name and version that each stored format carries, and the one check of them."""

import contextlib
import dataclasses
import json
import reprlib
from collections.abc import Callable, Iterator
from typing import Any, TypeVar

from tatagen.errors import InputError

_T = TypeVar("_T")


class NewerFormatError(InputError):
    """A file that a later tatagen wrote, which must not be taken for a damaged one and replaced."""


@dataclasses.dataclass(frozen=True, kw_only=True)
class StoredFormat:
    """A kind of JSON object that tatagen writes and reads back. In each method, `source` names the file."""

    version: int
    remedy: str
    """What to do about a damaged file, as a sentence."""
    name: str | None = None
    """The value of the field `format`, where the format has one."""
    key: str = "format_version"
    """The field that holds the version."""
    older: tuple[int, ...] = ()
    """Earlier versions that are read in the same way."""
    implied: int | None = None
    """The version of an object that states none."""

    def stamp(self, **fields: Any) -> dict[str, Any]:
        """The object to store: the format's name and version, and then these fields."""
        return {**({"format": self.name} if self.name else {}), self.key: self.version, **fields}

    def check(self, stored: object, source: object) -> dict[str, Any]:
        """The other fields of an object that is of this format, and of a version that can be read."""
        if self.name and not (isinstance(stored, dict) and stored.get("format") == self.name):
            raise InputError(
                f'{source}: format is not "{self.name}", so this is some other file. {self.remedy}'
            )
        if not isinstance(stored, dict):
            raise InputError(f"{source} is damaged (it is not a JSON object). {self.remedy}")
        found: Any = self.implied if stored.get(self.key) is None else stored[self.key]
        is_number = type(found) in (int, float)
        if is_number and found > self.version:
            raise NewerFormatError(
                f"{source} has format version {found}, and this tatagen reads {self.version}. "
                "Upgrade tatagen."
            )
        if not is_number or found not in (*self.older, self.version):
            problem = "is missing" if found is None else f"is {reprlib.repr(found)}"
            raise InputError(
                f"{source} is damaged ({self.key} {problem}, and must be {self.version}). {self.remedy}"
            )
        return {key: value for key, value in stored.items() if key not in self.stamp()}

    def convert(self, stored: object, source: object, schema: type[_T]) -> _T:
        """An object as a dataclass, with each field checked against its annotation. Others are ignored."""
        import msgspec  # `doctor --run` may run where this is not installed.

        fields = self.check(stored, source)
        with self._damage(source):
            return msgspec.convert(fields, schema, str_keys=True)

    def load(self, content: bytes | str, source: object, schema: type[_T]) -> _T:
        """A file's JSON as a dataclass, checked as `convert` checks it."""
        with self._damage(source):
            return self.convert(json.loads(content), source, schema)

    def parse(self, content: bytes | str, source: object, make: Callable[..., _T]) -> _T:
        """What `make` returns for the other fields of a file's JSON. Unlike `load`, it needs no library."""
        with self._damage(source):
            return make(**self.check(json.loads(content), source))

    @contextlib.contextmanager
    def _damage(self, source: object) -> Iterator[None]:
        try:
            yield
        except (ValueError, KeyError, TypeError, AttributeError, RecursionError, OverflowError) as error:
            if isinstance(error, InputError) and str(source) in str(error):
                raise
            prefixes = {KeyError: "it lacks ", json.JSONDecodeError: "it is not JSON: "}
            cause = f"{prefixes.get(type(error), '')}{error}"
            raise InputError(f"{source} is damaged ({cause}). {self.remedy}") from error
