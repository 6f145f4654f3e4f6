import doctest
from pathlib import Path


def test_the_worked_example_runs_as_printed():
    page = Path(__file__).parents[2] / "docs" / "grammars.md"
    failed, attempted = doctest.testfile(
        str(page), module_relative=False, optionflags=doctest.ELLIPSIS, encoding="utf-8"
    )
    assert failed == 0 and attempted > 10
