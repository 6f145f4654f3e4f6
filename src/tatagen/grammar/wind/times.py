"""The hours that time phrases stand for, in a forecast day that runs from 06:00 to the early hours."""

import re

# Hours after midnight count on from 24, so that they come after the evening.
DAY_START, DAY_END = 6, 29
# The first name found in a phrase counts.
# Generous on the early side, because `by evening` is true of a change that is over by mid afternoon.
_HOURS = {
    "soon": (6, 12),
    "morning": (6, 12),
    "midday": (9, 15),
    "noon": (9, 15),
    "early afternoon": (12, 15),
    "mid afternoon": (12, 18),
    "late afternoon": (15, 21),
    "afternoon": (12, 21),
    "early evening": (15, 21),
    "mid evening": (18, 24),
    "late evening": (18, 25),
    "evening": (15, 24),
    "midnight": (21, 25),
    "tonight": (18, DAY_END),
    "overnight": (21, DAY_END),
    "night": (21, DAY_END),
    "early in": (6, 12),
    "mid period": (12, 18),
    "period": (18, DAY_END),
    "later": (9, DAY_END),
}
_CLOCK = re.compile(r"\b[0-9]{4}\b")


def hour_of(time: str) -> float:
    """The hour of `HHMM` in the forecast day."""
    hour = int(time[:2]) + int(time[2:]) / 60
    return hour + 24 if hour < DAY_START else hour


def hours_of(phrase: str) -> tuple[float, float] | None:
    """The first and last time stamp that a phrase can describe, or None if it names no time."""
    if clock := _CLOCK.search(phrase):
        return hour_of(clock[0]), hour_of(clock[0])
    words = f" {phrase.replace('-', ' ')} "
    return next((hours for name, hours in _HOURS.items() if f" {name} " in words), None)
