"""SUMTIME-METEO's `.tab` files: a weather model's wind at each time (Belz, 2005, figure 2)."""

import re
import reprlib
from typing import NamedTuple

from tatagen.errors import InputError
from tatagen.files import PathLike
from tatagen.grammar.wind.corpus import numbered_lines
from tatagen.grammar.wind.directions import POINTS
from tatagen.storage.text_files import source_name

_STAMP = re.compile(r"(?:0?[1-9]|[12][0-9]|3[01])/([01]?[0-9]|2[0-4])")
_KNOTS = re.compile(r"[0-9]{1,3}(?:[.,][0-9]+)?")
_LAYOUT = "Each row is day/hour, direction, speed, and gusts at 10 m and 50 m, as in `05/06 SSW 18 22 27`."


class WindReading(NamedTuple):
    """The wind at 10 m at one time, which is `HHMM`."""

    time: str
    point: str
    speed: float


def read_tab(path: PathLike) -> list[WindReading]:
    """A file's rows, in order. Headings above them, and the gust and wave columns, are skipped."""
    readings: list[WindReading] = []
    for place, line in numbered_lines(path):
        # Commas are delimiters only where nothing else is: elsewhere they may be decimal.
        line = line.replace('"', "").strip()
        cells = re.split(r"\s*,\s*" if re.match(r"[^\s;|]*,", line) else r"[\s;|]+", line.strip(",;|"))
        stamp, point, speed = [*cells, "", ""][:3]
        hour = _STAMP.fullmatch(stamp)
        if not (readings or hour or point.upper() in POINTS):
            continue
        if not hour:
            raise _error(place, "the time stamp", stamp, "a day and an hour")
        if point.upper() not in POINTS:
            raise _error(place, "the direction", point, "one of the 16 compass points")
        if not _KNOTS.fullmatch(speed):
            raise _error(place, "the speed", speed, "a number of knots")
        readings.append(
            WindReading(f"{int(hour[1]) % 24:02}00", point.upper(), float(speed.replace(",", ".")))
        )
    if not readings:
        raise InputError(f"{source_name(path)} has no rows of wind data. {_LAYOUT}")
    return readings


def _error(place: str, field: str, value: str, expected: str) -> InputError:
    return InputError(f"{place}: {field} is {reprlib.repr(value)}, not {expected}. {_LAYOUT}")
