import json
import math

from tatagen.workflows.reading import read


def test_every_download_opens_and_has_the_cells_of_its_manifest(real_data):
    folder, hits = real_data / "downloads", []
    for entry in map(json.loads, (folder / "manifest.jsonl").read_text(encoding="utf-8").splitlines()):
        tables = [one.to_json() for one in read(folder / entry["name"])]
        found = {(one["sheet"], value["at"]): value["value"] for one in tables for value in one["values"]}
        assert found, entry["name"]
        hits += [
            math.isclose(found.get((fact["sheet"], at), math.nan), number)
            for fact in entry["facts"]
            for at, number in zip(fact["at"], fact["values"], strict=True)
        ]
    assert sum(hits) / len(hits) >= 0.95
