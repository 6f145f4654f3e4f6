import dataclasses
import itertools
import json
import os
import random
import re
import shutil
import subprocess
import sys
from pathlib import Path

import tatagen
from tatagen.facts.fact import evaluate
from tatagen.facts.kinds import KINDS
from tatagen.tables import Table, reading_of

from support import ROOT


def test_the_evaluator_agrees_with_brute_force():
    for seed in range(30):
        rng = random.Random(seed)
        years = rng.sample(range(2000, 2020), 4)
        amounts = {year: rng.randint(-3, 3) for year in years}
        (series,) = reading_of(Table(grid=[("Year", "Wells"), *amounts.items()])).series
        for one, other in itertools.permutations(series.values, 2):
            here, there = amounts[one.year], amounts[other.year]
            expected = {
                KINDS["highest"]((one,), (), series): here == max(amounts.values()),
                KINDS["lowest"]((one,), (), series): here == min(amounts.values()),
                KINDS["range"]((one,), (other,), series): (here, there)
                == (min(amounts.values()), max(amounts.values())),
                KINDS["comparison"]((one,), (other,), series, 1): here > there,
                KINDS["change"]((one,), (other,), series, 1): one.year < other.year and here < there,
                KINDS["change"]((one,), (other,), series, -1): one.year < other.year and here > there,
            }
            assert {fact: bool(evaluate(fact).holds) for fact in expected} == expected
            assert all(evaluate(fact.corrected()).holds for fact in expected)


def test_a_bound_leaves_an_end_open():
    (series,) = reading_of(Table(grid=[("Kito", 5), ("Lumo", 9), ("Sela", "<7")])).series
    kito, lumo, _ = series.values
    lowest, highest = KINDS["lowest"]((kito,), (), series), KINDS["highest"]((lumo,), (), series)
    facts = (lowest, highest, dataclasses.replace(lowest, first=(lumo,)))
    assert [evaluate(fact).holds for fact in facts] == [None, True, False]


def test_the_manuals_new_kind_takes_one_module_and_a_language_file(tmp_path):
    page = (ROOT / "docs" / "architecture.md").read_text("utf-8").partition("## Adding a kind of fact")[2]
    module, additions = (
        re.search(rf"```{kind}\n(.*?)```", page, re.DOTALL)[1] for kind in ("python", "json")
    )
    package = shutil.copytree(Path(tatagen.__file__).parent, tmp_path / "tatagen")
    (package / "facts" / "kinds" / "middle.py").write_text(module, encoding="utf-8")
    english = json.loads((path := package / "language" / "data" / "en.json").read_text("utf-8"))
    for section, entries in json.loads(f"{{{additions}}}").items():
        english[section] |= entries
    path.write_text(json.dumps(english), encoding="utf-8")
    script = """
from tatagen.grammar.table.plans import Planner
from tatagen.metrics.attribution import Checker
from tatagen.tables import Example, Table

table = Table(title="Sales", grid=[("Kito", 12), ("Lumo", 7), ("Sela", 9)])
planner = Planner(table, "en")
(plan,) = [plan for plan in planner.plans() if plan.text.startswith("middle")]
text = planner.say(planner.from_text(plan.text)).text
texts = (text, "Sales are midway for Kito.")
checked = [Checker.load().check(one, Example(id="t", table=table)) for one in texts]
print(plan.text, text, planner.align(text).plan.text, *(one.verdict for one in checked), sep="\\n")
print(any(plan.text.startswith("middle") for plan in Planner(table, "fr").plans()))
"""
    environment = os.environ | {"PYTHONPATH": str(tmp_path)}
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, env=environment)
    assert done.stdout.splitlines() == [
        "middle: Sela = 9",
        "Sales are midway for Sela (9).",
        "middle: Sela = 9",
        "supported",
        "contradicted",
        "False",
    ], done.stderr
