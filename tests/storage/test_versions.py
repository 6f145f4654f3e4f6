import dataclasses
import json

import pytest

from tatagen.errors import InputError
from tatagen.storage.versions import NewerFormatError, StoredFormat

TALLY = StoredFormat(name="tally", key="version", version=3, older=(2,), remedy="Count again.")


@dataclasses.dataclass(frozen=True)
class Tally:
    counts: dict[int, float]
    names: tuple[str, ...] = ()


def test_what_is_stamped_is_read_back_with_its_types():
    text = json.dumps(TALLY.stamp(counts={7: 2}, names=["a"], note="ignored"))
    assert text.startswith('{"format": "tally", "version": 3, "counts"')
    assert TALLY.load(text, "t.json", Tally) == Tally({7: 2.0}, ("a",))
    assert TALLY.parse(text, "t.json", dict) == {"counts": {"7": 2}, "names": ["a"], "note": "ignored"}


def test_older_and_implied_versions_are_read():
    assert TALLY.check({"format": "tally", "version": 2, "a": 1}, "t.json") == {"a": 1}
    assert StoredFormat(version=1, implied=1, remedy="").check({"format": "x"}, "t.json") == {"format": "x"}


def test_a_newer_file_is_not_called_damaged():
    with pytest.raises(NewerFormatError, match=r"^t.json has format version 4, .* reads 3. Upgrade tatagen"):
        TALLY.load('{"format": "tally", "version": 4}', "t.json", Tally)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{"format": "tally", "vers', "Unterminated string"),
        ("[]", 'format is not "tally"'),
        ('{"format": "other", "version": 9}', 'format is not "tally"'),
        ('{"format": "tally"}', "version is missing"),
        ('{"format": "tally", "version": 1}', "version is 1, and must be 3"),
        ('{"format": "tally", "version": "3"}', "version is '3'"),
        ('{"format": "tally", "version": 3}', "counts"),
        ('{"format": "tally", "version": 3, "counts": {}, "names": ["a", 1]}', r"names\[1\]"),
    ],
)
def test_damage_names_the_file_the_cause_and_the_remedy(text, cause):
    with pytest.raises(InputError, match=rf"^t.json.*{cause}.*Count again.$") as refusal:
        TALLY.load(text, "t.json", Tally)
    assert not isinstance(refusal.value, NewerFormatError)
