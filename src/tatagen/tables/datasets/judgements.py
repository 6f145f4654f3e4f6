"""The cells of a file of judgements: TaTA's annotations, or the ratings that tatagen gathers."""

import math
import reprlib

from tatagen.storage.records import Record

INTERPRETABLE, ATTRIBUTABLE, PREFERENCE = "interpretable", "attributable", "preference"
UNREAD = "(unread)"
"""The rater of an empty text, and of a pair that needs no reading."""
DESCRIPTIVE_COLUMNS = (
    *("id", "set", "language", "model", "generator", "output", "other_model", "other_output"),
    *("rater", "labelled_by", "control", "note"),
)
"""Those of a file of ratings that answer no question."""

_RATER_COLUMNS = ("rater", "annotator", "worker", "worker_id", "workerid")
_WORDS = {"false": 0.0, "no": 0.0, "true": 1.0, "yes": 1.0} | dict.fromkeys(("", "nan", "na", "n/a"))
_NO_JUDGEMENT, _LARGEST = -1, 1e9
_FORMULA = ("=", "+", "-", "@", "\t", "\r", "'")


def answer_in(record: Record, field: str) -> float | None:
    """A number, with 1 for yes and 0 for no, or None if there is no answer."""
    text = record.text(field).strip().lower()
    try:
        value = _WORDS[text] if text in _WORDS else float(text.replace(",", "."))
    except ValueError:
        value = math.inf
    if value is not None and not abs(value) <= _LARGEST:
        problem = f"is {reprlib.repr(record.text(field))}. It must be a number, or blank for no judgement."
        raise record.error(field, problem)
    return None if value == _NO_JUDGEMENT and field in (INTERPRETABLE, ATTRIBUTABLE) else value


def answers_in(record: Record, questions: list[str]) -> dict[str, float]:
    """A row's answers. Nobody is asked whether a text that makes no sense is attributable: it is not."""
    found = {name: value for name in questions if (value := answer_in(record, name)) is not None}
    if ATTRIBUTABLE in questions and found.get(INTERPRETABLE) == 0:
        found[ATTRIBUTABLE] = 0.0
    return found


def rater_in(record: Record) -> str:
    return next(filter(None, (text_in(record, name) for name in _RATER_COLUMNS)), "")


def labeller_in(record: Record) -> str:
    """`people`, unless the row says `model`."""
    if (text := text_in(record, "labelled_by").lower() or "people") not in ("people", "model"):
        raise record.error("labelled_by", f"is {reprlib.repr(text)}. Write people or model.")
    return text


def as_text_cell(text: str) -> str:
    """A text that a spreadsheet will not take for a formula."""
    return f"'{text}" if text.startswith(_FORMULA) else text


def text_in(record: Record, field: str) -> str:
    """The text that `as_text_cell` was given."""
    text = record.text(field).strip()
    return text[1:] if text.startswith("'") and text[1:].startswith(_FORMULA) else text
