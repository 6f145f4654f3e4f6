from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tatagen.language.languages import languages, load_language
from tatagen.language.lexicon import lexicon_of
from tatagen.language.words import words_of
from tatagen.tables import LANGUAGES, read_numbers


def read(text, language=None):
    def shown(number):
        return f"{number.hedge or ''}{number.readings[0]}{'%' * number.is_percent}"

    return " ".join(map(shown, read_numbers(text, language)))


@pytest.mark.parametrize(
    ("language", "text", "numbers"),
    [
        ("en", "Forty-one percent, or 12 per cent", "41% 12%"),
        ("en", "between twenty and thirty, two and three", "20 30 2 3"),
        ("en", "twenty, five", "20 5"),
        ("en", "two and a half, or four point six five", "2.5 4.65"),
        ("en", "nearly two-thirds, more than half and under 5", "about67% over50% under5"),
        ("en", "one in four, 3 out of 10, one woman in five, 1 in every 15", "25% 30% 20% 7%"),
        ("en", "it was 5 in 2008, and 4 in 6-year-olds", "5 2008 4 6"),
        ("en", "one of them, no one, a third dose, the first half of the year", ""),
        ("en", "one percent and twenty-one", "1% 21"),
        ("en", "4 million", "4E+6"),
        ("fr", "un ménage et une femme, l'un d'eux", ""),
        ("fr", "soixante et onze, soixante-dix-sept, quatre-vingt-dix-neuf, vingt et un", "71 77 99 21"),
        ("fr", "quatre-vingt-deux pour cent et deux cent trois", "82% 203"),
        ("fr", "près d’un tiers, une femme sur dix", "about33% 10%"),
        ("pt", "uma mulher e um homem", ""),
        ("pt", "trezentos e quarenta e dois, vinte e um por cento", "342 21%"),
        ("pt", "sete em cada dez, mais de metade", "70% over50%"),
        ("sw", "asilimia ishirini na moja, zaidi ya asilimia 50, theluthi mbili", "21% over50% 67%"),
        ("ha", "Kashi arba'in da huɗu, kashi 7, biyu bisa uku", "44% 7% 67%"),
        ("ig", "Pasentị iri ise na atọ", "53%"),
        ("yo", "ìdá 26 nínú ìdá ọgọ́ọ̀rún, ọdún márùn-ún", "26% 5"),
        ("ar", "خمسة وستون في المئة وثُلثا النساء و٨٫٦", "65% 67% 8.6"),
        ("ru", "сорок два процента, около трети", "42% about33%"),
    ],
)
def test_numbers_are_read_with_the_words_around_them(language, text, numbers):
    assert read(text, language) == numbers


@pytest.mark.parametrize(
    ("language", "text", "numbers"),
    [
        ("en", "Figure 4.2 and Fig. 3 show 12", "12"),
        ("en", "Figures 2.1 and 2.2, Table 5-2", ""),
        ("en", "See the table. 41 agreed", "41"),
        ("en", "the figure 41% and the figure was 12", "41% 12"),
        ("en", "in Table 2 and 41 others", "41"),
        ("fr", "Le tableau 3 donne 7", "7"),
        ("ar", "يُظهر الشكل رقم (5-2) أن ٩", "9"),
        ("yo", "Àwòrán 13.1 ń fihàn 27", "27"),
    ],
)
def test_figure_numbers_are_not_data(language, text, numbers):
    assert read(text, language) == numbers


def test_an_unstated_language_is_guessed_from_the_words():
    assert read("Seize pour cent des femmes") == "16%"
    assert read("They seize the chance") == ""


def english(value):
    small = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen"
    names = f"{small} sixteen seventeen eighteen nineteen".split()
    tens = ["twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety"]
    for size, name in ((10**6, "million"), (1000, "thousand"), (100, "hundred")):
        if value >= size:
            count, rest = divmod(value, size)
            return f"{english(count)} {name}" + (f" {'and ' * (rest < 100)}{english(rest)}" if rest else "")
    if value < 20:
        return names[value]
    return tens[value // 10 - 2] + (f"-{names[value % 10]}" if value % 10 else "")


@settings(derandomize=True, deadline=None)
@given(st.integers(2, 1200) | st.integers(2, 10**8))
def test_a_number_spelt_in_english_is_read_back(value):
    (number,) = read_numbers(f"We saw {english(value)} wells.", "en")
    assert (number.text, number.readings[0]) == (english(value), Decimal(value))


PIECES = (
    *("one", "two", "twenty", "hundred", "and", "half", "in", "point", "percent", "Figure", "un", "sur"),
    *("1", "10", "2,5", "٣", "%", "-", ".", ",", "\u0301"),
)


@settings(derandomize=True, deadline=None, max_examples=200)
@given(st.lists(st.sampled_from([*PIECES, *[" "] * 12]), max_size=20), st.sampled_from(list(LANGUAGES)))
def test_numbers_are_stretches_of_the_text_that_do_not_overlap(pieces, language):
    text, end = "".join(pieces), 0
    for number in read_numbers(text, language):
        assert number.start >= end and text[number.start : number.end] == number.text
        end = number.end


@pytest.mark.parametrize("language", languages())
def test_every_language_has_the_cues_that_claims_need(language):
    for cue in ("rise", "fall", "highest", "lowest", "more", "less", "than", "figure", "total", "cause"):
        for phrase in load_language(language).cues[cue]:
            assert cue in lexicon_of(language).sense_at(words_of(phrase.replace("*", "")), 0).cues, phrase
