"""Finds the numbers that only count the items of a list, as "1." and "2)" do."""

import re

_MARKER = re.compile(r"(?<![^\s(\[*_])(?P<number>\d\d?)(?P<close>[.)\]])[*_]*(?:[^\S\n]+(?=\S)|(?=[A-Z]))")
# What may stand between a marker and the sentence before it: spaces, a bracket, and Markdown.
_LEAD_IN = " \t([*_#>-•"
_ENDINGS = tuple(".!?\u061f;\u061b")
_LINKS = (",", " and", " or")


def list_markers(text: str) -> set[int]:
    """Where each marker's digits start.

    Markers count upwards, each at the start of a line or a sentence, and the first may follow a colon. One
    that stands alone must be a 1 that opens a line, since "57. How many?" and "Wells: 1." hold values.
    """
    runs: list[list[tuple[int, bool]]] = []
    # By the number that comes next. Of nested lists, the innermost is last.
    awaiting: dict[int, list[list[tuple[int, bool]]]] = {}
    for match in _MARKER.finditer(text):
        start, number = match.start(), int(match["number"])
        before = text[:start].rstrip(_LEAD_IN)
        opens_line = before.endswith("\n") or not before
        opens_sentence = opens_line or before.rstrip("\"'”»)").endswith(_ENDINGS)
        # A later one in brackets may follow a comma, and any may follow the figure that ends an item.
        is_set_off = (
            opens_sentence or (match["close"] != "." and before.endswith(_LINKS)) or before[-1:].isdecimal()
        )
        if is_set_off and awaiting.get(number):
            run = awaiting[number].pop()
        elif opens_line or (number == 1 and (opens_sentence or before.endswith(":"))):
            runs.append(run := [])
        else:
            continue
        run.append((start, opens_line and number == 1))
        awaiting.setdefault(number + 1, []).append(run)
    return {start for run in runs for start, is_plain in run if is_plain or len(run) > 1}
