import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tatagen.errors import InputError
from tatagen.tables import Prediction, format_predictions, read_predictions


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("predictions") / "p.jsonl"

    def read(text):
        path.write_text(text, encoding="utf-8")
        return read_predictions(path)

    return read


def test_a_line_holds_only_the_fields_that_are_set():
    predictions = [Prediction(id="a", text="Ìdá 4"), Prediction(id="b", text="", cells=((1, 2),), stop="eos")]
    assert format_predictions(predictions) == (
        '{"id": "a", "text": "Ìdá 4"}\n{"id": "b", "text": "", "cells": [[1, 2]], "stop": "eos"}\n'
    )


PREDICTIONS = st.builds(
    Prediction,
    id=st.sampled_from(["A-en-1", "A-en-1#2"]),
    text=st.text() | st.text("a\n\r\x85\u2028\u2029\0"),
    blueprint=st.none() | st.text(),
    cells=st.none() | st.lists(st.tuples(st.integers(0, 9), st.integers(0, 9))).map(tuple),
    stop=st.sampled_from([None, "length"]),
    generator=st.sampled_from([None, "model", "grammar"]),
)


@settings(derandomize=True, deadline=None, max_examples=50)
@given(predictions=st.lists(PREDICTIONS, min_size=1, max_size=3))
def test_what_is_written_is_read_back_and_takes_one_line_each(read, predictions):
    text = format_predictions(predictions)
    assert read(text) == predictions
    assert len(text.splitlines()) == len(predictions)


def test_other_tools_spellings_and_extra_fields_are_accepted(read):
    line = '{"version": 1.0, "id": 7, "text": "x", "cells": [[0.0, 1.0]], "stop": null, "seconds": 2}'
    assert read(line) == [Prediction(id="7", text="x", cells=((0, 1),))]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('{"version": 2, "key": "a"}', "version 2.*Upgrade tatagen"),
        ('{"version": "new", "id": "a", "text": ""}', "version is 'new'"),
        ('{"example_id": "a", "text": ""}', "id is missing"),
        ('{"id": "a"}', "text is missing"),
        ('{"id": "a", "text": null}', "text is null"),
        ('{"id": "a", "text": ["x"]}', "text must be text"),
        ('{"id": "a", "text": "", "cells": [0, 1]}', "cells is"),
        ('{"id": "a", "text": "", "cells": [[0, -1]]}', "cells is"),
        ('{"id": "a", "text": "", "cells": [[0, 1.5]]}', "cells is"),
        ('{"id": "a", "text": "", "generator": "oracle"}', "generator is 'oracle'"),
    ],
)
def test_a_bad_line_is_refused_by_its_number(read, line, message):
    with pytest.raises(InputError, match=rf"p\.jsonl, line 2\b.*{message}"):
        read('{"id": "z", "text": ""}\n' + line)


def t5x_line(name, output):
    example = {
        "inputs_pretokenized": "Wells | (Kito, 12)",
        "targets_pretokenized": "x",
        "id_pretokenized": name,
    }
    return json.dumps({"inputs": example, "prediction": output}) + "\n"


def test_the_files_of_t5x_infer_are_read_singly_or_as_a_folder_without_their_blueprints(tmp_path):
    english, french = (tmp_path / f"tata_vanilla_{x}-predict.jsonl-00000-of-00001" for x in ("en", "fr"))
    english.write_text(t5x_line("A-en-1", "Blueprint: 12. How many? | Verbalisation: Kito has 12."))
    french.write_text(t5x_line("A-fr-1", ""))
    for other in (f"{french.name}.COMPLETED", "config.gin", "task-score.jsonl-00000-of-00001"):
        (tmp_path / other).write_text("not JSON")
    first = Prediction(id="A-en-1", text="Kito has 12.", blueprint="12. How many? |", generator="model")
    assert read_predictions(english) == [first]
    assert read_predictions(tmp_path) == [first, Prediction(id="A-fr-1", text="", generator="model")]


def test_t5x_output_without_ids_and_a_folder_without_output_are_refused(tmp_path):
    (path := tmp_path / "out.jsonl").write_text(t5x_line(None, "Text."))
    with pytest.raises(InputError, match=r"line 1: inputs has no id.*id_pretokenized"):
        read_predictions(path)
    with pytest.raises(InputError, match="is a folder"):
        read_predictions(tmp_path)
