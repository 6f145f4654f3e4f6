import re

import gin

from support import ROOT


def test_the_manuals_gin_file_loads_the_scorer_that_it_names(monkeypatch):
    (text,) = re.findall(r"```\n(from __gin__.*?)```", (ROOT / "docs" / "seqio.md").read_text(), re.DOTALL)
    monkeypatch.setattr("tatagen.experiment.stata.load_model", lambda name: f"the weights in {name}")
    monkeypatch.setattr("tatagen.experiment.stata.Stata", lambda model, card, allow_seen: model)
    try:
        gin.parse_config(text)
        assert gin.query_parameter("%STATA_SCORER").scoped_configurable_fn() == "the weights in runs/stata"
    finally:
        gin.clear_config()
