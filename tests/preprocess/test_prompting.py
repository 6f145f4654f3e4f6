import pytest

from tatagen.errors import InputError
from tatagen.inference.decoding import Decoding
from tatagen.preprocess.prompting import Prompter

from support import transformers_model, transformers_outputs

OPTIONS = {"label": "Test", "model": "tiny", "decoding": Decoding(max_new_tokens=8, repetition_penalty=1.0)}


def test_a_long_prompt_is_read_to_its_end(tiny_model, tiny_folder, tmp_path):
    vocabulary, prompt = tiny_model.vocabulary, "the " * 512 + "Kito, 12.5 | Lumo, 7 | " * 30
    ids = vocabulary.encode(prompt)
    peer = transformers_model(tiny_folder)
    whole, cut = transformers_outputs(peer, tiny_model, [(*ids, 1), (*ids[:511], 1)], max_new_tokens=8)
    answers = Prompter(lambda name: tiny_model, tmp_path)([prompt], **OPTIONS)
    assert answers[prompt] == [vocabulary.decode(whole)] != [vocabulary.decode(cut)]


def test_a_prompt_past_the_limit_is_refused(tiny_model, tmp_path):
    with pytest.raises(InputError, match=r"begins 'Kito the .* the limit is 2,048"):
        Prompter(lambda name: tiny_model, tmp_path)(["Lumo", "Kito " + "the " * 2048], **OPTIONS)
