import json
import shutil

import huggingface_hub
import pytest

from tatagen.errors import InputError
from tatagen.model.special_ids import SpecialIds
from tatagen.model.vocabulary import load_vocabulary

from support import PIECES, write_vocabulary


def test_decoding_undoes_encoding_and_stops_at_the_end_token(vocabulary_file):
    vocabulary = load_vocabulary(vocabulary_file)
    ids = vocabulary.encode("Kito has 12.5% of the wells.")
    assert vocabulary.decode([0, *ids, PIECES + 3, 1, *ids]) == "Kito has 12.5% of the wells."


def test_sentinels_are_banned_when_they_are_pieces_as_in_mt5(tmp_path):
    path = write_vocabulary(
        tmp_path / "spiece.model", user_defined_symbols=["▁<extra_id_0>", "▁<extra_id_1>"]
    )
    assert load_vocabulary(path).banned_ids(PIECES + 2) == [0, 3, 4, PIECES, PIECES + 1]


def test_added_tokens_are_written_and_saved_but_sentinels_are_not(tmp_path, vocabulary_file):
    shutil.copy(vocabulary_file, tmp_path)
    (tmp_path / "added_tokens.json").write_text(json.dumps({"<extra_id_0>": PIECES, "<sep>": PIECES + 1}))
    load_vocabulary(tmp_path).save(tmp_path / "copy")
    vocabulary = load_vocabulary(tmp_path / "copy")
    assert vocabulary.banned_ids(PIECES + 3) == [0, PIECES, PIECES + 2]
    assert vocabulary.decode([*vocabulary.encode("How many"), PIECES + 1, *vocabulary.encode("12")]) == (
        "How many <sep> 12"
    )


def test_a_vocabulary_with_nothing_to_pad_with_is_refused(tmp_path):
    with pytest.raises(InputError, match="lacks a padding token"):
        load_vocabulary(write_vocabulary(tmp_path / "other.model", pad_id=-1, unk_id=0))


@pytest.mark.parametrize("setting", [{"eos_token_id": 2}, {"decoder_start_token_id": PIECES}])
def test_a_configuration_that_contradicts_the_pieces_is_refused(setting, tmp_path, vocabulary_file):
    shutil.copy(vocabulary_file, tmp_path)
    (tmp_path / "config.json").write_text(json.dumps(setting))
    with pytest.raises(InputError, match=next(iter(setting))):
        load_vocabulary(tmp_path)


def test_the_generation_config_names_the_start_token_before_the_config(tmp_path, vocabulary_file):
    shutil.copy(vocabulary_file, tmp_path)
    (tmp_path / "config.json").write_text(json.dumps({"decoder_start_token_id": 0, "eos_token_id": [1]}))
    assert load_vocabulary(tmp_path).special == SpecialIds(pad=0, end=1, unknown=2, start=0)
    (tmp_path / "generation_config.json").write_text(json.dumps({"decoder_start_token_id": 5}))
    assert load_vocabulary(tmp_path).special.start == 5


@pytest.mark.parametrize(
    "name", ["/no/such/folder", "./missing", "vocab/spiece.model", "mine/typo", "runs/en", "a/b/c"]
)
def test_a_missing_local_path_fails_without_the_network(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine").mkdir()
    monkeypatch.setattr(huggingface_hub, "list_repo_files", lambda name: pytest.fail("asked the hub"))
    with pytest.raises(InputError, match=name):
        load_vocabulary(name)


def test_a_hub_failure_names_the_model_and_the_cause(monkeypatch):
    def refuse(name):
        raise ConnectionError("no route")

    monkeypatch.setattr(huggingface_hub, "list_repo_files", refuse)
    with pytest.raises(InputError, match=r"someone/some-t5 .*no route"):
        load_vocabulary("someone/some-t5")
