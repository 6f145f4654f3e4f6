"""What is true of each segment in the light of the others. The rules may say nothing else."""

import dataclasses

from tatagen.grammar.wind.directions import Direction
from tatagen.grammar.wind.times import DAY_END, DAY_START, hour_of
from tatagen.grammar.wind.vectors import Knots, Segment, Vector

_SLOW_HOURS = 12


@dataclasses.dataclass(frozen=True, kw_only=True, eq=False)
class WindStep:
    """A segment, and how it differs from the last direction and the last speed given.

    Attributes:
        swing: The compass points turned through, positive if clockwise.
        turn: 1 for veering, -1 for backing, 0 where neither may be said.
        trend: 1 for increasing, -1 for easing, 0 where neither may be said.
        settles: A variable wind takes a direction.
        continues: No verb that may have come before is false of this step, so `and` alone can join it.
        hour: The time stamp, unless it is undefined or out of order.
        window: The hours within which the change happens: its own, or those between its neighbours'.
        slow: The change has most of the day to itself.
        habit: How many of the statement's speed ranges are four knots wide: `all`, `some` or `none`.
            Forecasters who round differently also write differently.
    """

    segment: Segment
    index: int
    last: bool
    swing: float
    turn: int
    trend: int
    settles: bool
    continues: bool
    hour: float | None
    window: tuple[float, float]
    slow: bool
    habit: str

    @property
    def position(self) -> int:
        """The first change, the second, or any later one."""
        return min(self.index, 3)

    @property
    def changes(self) -> str:
        return ("neither", "speed", "direction", "both")[2 * abs(self.turn) + abs(self.trend)]


def steps_of(vector: Vector) -> list[WindStep]:
    hours, habit = _hours(vector), _habit(vector)
    steps: list[WindStep] = []
    direction: Direction | None = None
    speed: Knots | None = None
    turned = trended = 0
    for index, (segment, hour) in enumerate(zip(vector, hours, strict=True)):
        new = segment.direction
        swing = direction.swing_to(new) if direction and new else 0
        turn = (swing > 0) - (swing < 0)
        trend = speed.trend_to(segment.speed) if speed and segment.speed else 0
        earliest = max(filter(None, hours[:index]), default=DAY_START)
        latest = min(filter(None, hours[index + 1 :]), default=DAY_END)
        turn_holds = not new or turned in (0, turn)
        trend_holds = not segment.speed or trended in (0, trend)
        step = WindStep(
            segment=segment,
            index=index,
            last=index == len(vector) - 1,
            swing=swing,
            turn=turn,
            trend=trend,
            settles=bool(direction and not direction.points and new and new.points),
            continues=index > 1 and turn_holds and trend_holds,
            hour=hour,
            window=(hour, hour) if hour else (min(earliest + 1, latest), latest),
            slow=bool(hour and hour - earliest > _SLOW_HOURS),
            habit=habit,
        )
        steps.append(step)
        direction, speed = new or direction, segment.speed or speed
        turned, trended = turn or turned, trend or trended
    return steps


def _hours(vector: Vector) -> list[float | None]:
    """Each segment's hour, or None. The first holds from the start of the day, whatever its stamp.

    A time stamp is only the first match in a data file, so one that goes backwards says nothing.
    """
    hours: list[float | None] = [DAY_START]
    for segment in vector[1:]:
        hour = hour_of(segment.time) if segment.time else DAY_START
        hours.append(hour if hour > DAY_START and hour >= max(filter(None, hours)) else None)
    return hours


def _habit(vector: Vector) -> str:
    speeds = [segment.speed for segment in vector if segment.speed]
    widths = [int(speed.high) - int(speed.low) for speed in speeds if speed.low and speed.high]
    return "none" if 4 not in widths else "all" if set(widths) == {4} else "some"
