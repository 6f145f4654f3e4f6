import pytest

from tatagen.errors import InputError, TatagenError
from tatagen.grammar import (
    Choice,
    NothingToSayError,
    Treebank,
    Value,
    count_realisations,
    expand,
    greedy,
    nonterminal,
    split_words,
)


@nonterminal
def bits(n):
    return {"zero": [bits(n - 1), "0"], "one": [bits(n - 1), "1"]} if n else {"none": ""}


@nonterminal
def said(*items):
    return {"only": items}


def only_derivation(symbol):
    return greedy(expand(symbol), Treebank({}))


def test_counts_match_enumeration(toys):
    ambiguous = 0
    for _, forest, trees in toys:
        texts = {tree.words for tree in trees}
        assert (forest.count_derivations(), count_realisations(forest)) == (len(trees), len(texts))
        ambiguous += len(texts) < len(trees)
    assert ambiguous > 40


def test_a_forest_is_packed_and_its_count_is_exact_beyond_floats():
    forest = expand(said(bits(90), bits(1), *["x"] * 3))
    assert (len(forest.nodes), forest.count_derivations()) == (92, 2**91)
    assert count_realisations(expand(said(*[bits(1)] * 80))) == 2**80


def test_counting_texts_gives_up_at_its_limit():
    with pytest.raises(TatagenError, match="over 1,000 states"):
        count_realisations(expand(bits(90)), max_states=1000)


def test_a_nonterminal_with_no_rules_withdraws_the_rules_that_use_it():
    @nonterminal
    def nothing():
        return {}

    @nonterminal
    def start():
        return {"dead": [bits(3), nothing()], "alive": ["got", bits(1)]}

    forest = expand(start())
    assert [node.symbol for node in forest.nodes] == ["bits", "bits", "start"]
    assert only_derivation(start()).text == "got 0"
    with pytest.raises(NothingToSayError, match="No rule of said"):
        expand(said(nothing()))


def test_equal_arguments_of_different_types_are_worded_apart():
    @nonterminal
    def figure(value):
        return {"digits": str(value)}

    assert only_derivation(said(figure(1), figure(1.0), figure(value=True))).text == "1 1.0 True"


def test_values_with_equal_text_keep_their_own_sources():
    derivation = only_derivation(said(said(Value("7", "first")), said(Value("7", "second"))))
    assert [span.source for span in derivation.spans] == ["first", "second"]


def test_values_are_traced_through_attached_punctuation():
    derivation = only_derivation(said("In", Value("Kito Bay", (1, 0)), ", about", Value(".5", (1, 1)), "."))
    assert derivation.text == "In Kito Bay, about .5."
    assert derivation.spans == [(3, 11, (1, 0)), (19, 21, (1, 1))]
    assert split_words(derivation.text) == ("In", "Kito", "Bay", ",", "about", ".5", ".")


def test_brackets_in_text_cannot_break_the_tree():
    assert only_derivation(said("men (all)")).brackets() == "(said:only men -LRB-all-RRB-)"


@nonterminal
def returning(make):
    return make()


@pytest.mark.parametrize(
    ("symbol", "message"),
    [
        (said([1]), "not hashable"),
        (said(12), r"said\(12\) holds 12"),
        (said(bits), "holds <function"),
        (returning(lambda: ["a"]), "Return a mapping"),
        (returning(lambda: Choice({"a": "a"}, "hour")), "a tuple as its context"),
        (bits(-1), "more than 100 deep at bits"),
        (said(bits(60), bits(120)), "more than 100 deep"),
        ("text", "cannot be expanded"),
    ],
)
def test_a_malformed_grammar_is_refused_by_name(symbol, message):
    with pytest.raises(InputError, match=message):
        expand(symbol)


def test_an_unhashable_context_is_refused_by_name():
    @nonterminal
    def listed():
        return Choice({"only": "word"}, ([1],))

    with pytest.raises(InputError, match=r"context of listed\(\) is not hashable"):
        expand(listed())


def test_brackets_and_percent_signs_split_as_they_were_joined():
    terminals = ("North", "(", "3.5", "%", ")", ",", "or", "(", "120", ")", ".")
    text = only_derivation(said(*terminals)).text
    assert text == "North (3.5%), or (120)."
    assert split_words(text) == terminals
