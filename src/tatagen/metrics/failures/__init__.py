"""The failures that the blueprint paper describes, found by rule in any language with a file.

docs/report.md gives each rule, how often it fires on real text, and what it misses.
"""

from tatagen.blueprints import split_output
from tatagen.language.languages import lacks_file
from tatagen.language.lexicon import known_language, lexicon_of
from tatagen.language.number_words import read_tokens
from tatagen.language.sentences import split_sentences
from tatagen.metrics.failures.fragments import is_unfinished
from tatagen.metrics.failures.loops import has_loop
from tatagen.metrics.failures.mixing import mixes_languages
from tatagen.metrics.failures.ties import contrasts_equal_numbers
from tatagen.tables import Example, Prediction

FAILURES = {
    "mixed_languages": "Mixed languages",
    "loop": "Loop",
    "unfinished": "Unfinished",
    "equal_numbers": "Contrast of equal numbers",
    "no_text": "Blueprint without text",
}


def find_failures(prediction: Prediction, example: Example) -> list[str]:
    """The keys of `FAILURES` that a prediction shows, in that order.

    In a language with no file, only those that need no words are found: a loop, no text, and a cut.
    """
    text, loops = prediction.text, ["loop"] * has_loop(prediction.text, example.language)
    if not split_output(text).reached_text or (prediction.blueprint and not text.strip()):
        # What stands in for the text is a blueprint, which may rightly be in English and is no sentence.
        return [*loops, "no_text"]
    if lacks_file(example.language):
        return loops + ["unfinished"] * (prediction.stop == "length" or not text.strip())
    table = example.table
    language = known_language(example.language, table.title, *example.references)
    sentences = list(split_sentences(text, read_tokens(text, lexicon_of(language))))
    found = {
        "mixed_languages": mixes_languages(text, table, language),
        "loop": bool(loops),
        "unfinished": prediction.stop == "length" or is_unfinished(text, sentences, table, language),
        "equal_numbers": any(contrasts_equal_numbers(text, tokens, table, language) for tokens in sentences),
    }
    return [name for name, is_shown in found.items() if is_shown]
