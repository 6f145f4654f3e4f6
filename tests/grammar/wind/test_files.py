import csv
import dataclasses
import json
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tatagen.errors import InputError
from tatagen.grammar import wind
from tatagen.grammar.wind.chunks import chunk
from tatagen.grammar.wind.tab_files import WindReading

QUICK = settings(max_examples=120, derandomize=True, deadline=None, database=None)
VECTOR = "[[1,_M-S-SE,08,12,-,-,0600],[2,-,21,27,35,39,-1]]"
TEXT = "mainly s-se'ly 08-12 rising 21-27 gusts 35-39"


def write(tmp_path, content, name="f.tsv"):
    (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return tmp_path / name


@QUICK
@given(st.integers(0, len(VECTOR)), st.integers(0, 3), st.text("[],-_ 0129SEVx\u0663", max_size=3))
def test_a_changed_vector_is_read_faithfully_or_refused(start, length, inserted):
    text = VECTOR[:start] + inserted + VECTOR[start + length :]
    try:
        written = wind.format_vector(wind.parse_vector(text, "here"))
    except InputError as error:
        assert str(error).startswith("here")
    else:
        assert re.sub(r"[ _]|(?<=-)1(?=\])", "", written) == re.sub(r"[ _]|(?<=-)1(?= *\])", "", text)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("_M-S-SE", "_SX", "segment 1: direction is '_SX'"),
        ("21", "2l", "segment 2: speed min is '2l'"),
        ("27", "17", "segment 2: speed max is '17'. It must be at least speed min, 21"),
        ("39", "-4", "segment 2: gust max is '-4'"),
        ("0600", "0675", "segment 1: time is '0675'"),
        ("[2,", "[3,", "segment 2: index is '3'"),
        (",0600", "", "segment 1: it has 6 fields, not 7"),
        ("21,27,35,39", "-,-,-,-", "segment 2: direction, speed and gusts are all absent"),
        ("]]", "]", "is not a vector"),
        ("]]", f"]]\t{VECTOR}", "has a second vector"),
        ("]]", "]" + ",[3,_N,-,-,-,-,-1]" * 5 + "]", "has 7 segments, over the limit of 6"),
    ],
)
def test_a_malformed_vector_is_refused_with_its_line_and_field(tmp_path, old, new, message):
    path = write(tmp_path, f"{VECTOR}\n\n{VECTOR.replace(old, new)}\n")
    with pytest.raises(InputError, match=f"f.tsv, line 3.*{re.escape(message)}"):
        wind.read_vectors(path)


def test_a_damaged_first_line_is_not_taken_for_a_title(tmp_path):
    with pytest.raises(InputError, match="line 1"):
        wind.read_vectors(write(tmp_path, f"{VECTOR[1:]}\n{VECTOR}\n"))


@pytest.mark.parametrize(
    "content",
    [
        f"{VECTOR}\t{TEXT}",
        f"{VECTOR},{TEXT}",
        f"\ufeffVector\tText\r\n{VECTOR}\t{TEXT.upper()}.\r\n\t\r\n",
        f'vector,text\n"{VECTOR}","{TEXT}"\n',
        '```\n{}\t"{}"\n```'.format(VECTOR, TEXT.replace(" rising", "\nrising")),
        f"Wind statements;;\n\nid;text;vector\n7;{TEXT};{VECTOR}\n",
        f"# saved by hand\nvector\ttext\n {VECTOR.replace(',', ', ')} \t{TEXT.replace('-', ' – ')}\t\n",
        f"vector\ttext\n{VECTOR}\t{TEXT}\n".replace("'", "’").encode("utf-16"),
    ],
)
def test_a_corpus_reads_the_same_however_it_was_saved(tmp_path, content):
    ((vector, text),) = wind.read_corpus(write(tmp_path, content))
    assert (wind.format_vector(vector), text) == (VECTOR, TEXT)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "has no rows"),
        (f'{VECTOR}\t"sw\n{VECTOR}\tsw"', "line 1: a double quote is never closed"),
        (f"vector\ttext\n{VECTOR}\n", "line 2: text is empty"),
        (f"vector\tforecast\n{VECTOR}\t{TEXT}\n", "0 columns named text"),
        (f"vector,text\n{VECTOR},sw 10-14, easing\n", "line 2: it has 3 columns, not 2"),
        (f"{VECTOR}\t{'sw ' * 101}", "line 1: text has 101 words"),
        (f"{VECTOR}\t{'x' * 20_000}", "line 1: it has 20,050 characters"),
    ],
)
def test_a_bad_corpus_is_refused(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        wind.read_corpus(write(tmp_path, content))


def test_a_statement_is_chunked():
    found = chunk(
        "MAINLY SW'LY 8 OR LESS, then slowly backing/rising 20 to 25 by late evening "
        "with gusts to 35 in showers x"
    )
    assert [f"{kind}={text}" for kind, text in found] == [
        *("mainly=mainly", "direction=sw'ly", "number=8", "or less=or less", "link=then", "manner=slowly"),
        *("back=backing", "link=and", "rise=rising", "number=20-25", "time=by late evening"),
        *("gust=with gusts to", "number=35", "aside=in showers", "unknown=x"),
    ]


@pytest.mark.parametrize(
    ("statement", "segments"),
    [
        (TEXT, ["_M-S-SE,08,12,-,-", "-,21,27,35,39"]),
        ("nw veering n'ly and easing less than 07", ["_NW,-,-,-,-", "_N,-,-,-,-", "-,-,07,-,-"]),
        ("variable mainly e 7 or less later gusts 23", ["_MVAR-E,7,-,23,-"]),
        ("w 5-9 then gusts 23", ["_W,5,9,-,-", "-,-,-,23,-"]),
        ("variable or w-sw 5-9 cyclonic variable", ["_ORVAR-W-SW,5,9,-,-", "_CVAR,-,-,-,-"]),
        ("se 11-15 falling variable 3-7 by 1200", ["_SE,11,15,-,-", "_VAR,3,7,-,-"]),
    ],
)
def test_a_vector_is_reverse_engineered(statement, segments):
    expected = ",".join(f"[{index},{segment},-1]" for index, segment in enumerate(segments, 1))
    assert wind.format_vector(wind.reverse_engineer(statement)) == f"[{expected}]"


@pytest.mark.parametrize(
    ("statement", "time"),
    [
        ("nnw 10-14", "0900"),
        ("nw-ne 15-19", "1200"),
        ("n", "1200"),
        ("variable 8 or less", "0600"),
        ("variable less than 8", None),
        ("nnw 12", "1500"),
        ("nnw 12 or less", "0600"),
        ("nnw 12 gusts 20 or less", "1500"),
        ("n 10-14", None),
        ("variable", None),
    ],
)
def test_a_time_stamp_is_that_of_the_first_exact_match(statement, time):
    rows = [("0600", "NNW", 8), ("0900", "NNW", 14), ("1200", "N", 15), ("1500", "NNW", 12)]
    assert wind.reverse_engineer(statement, [WindReading(*row) for row in rows])[0].time == time


@pytest.mark.parametrize(
    ("statement", "vector"),
    [
        ("sw to w 10 to 14", "[[1,_SW-W,10,14,-,-,-1]]"),
        ("S'ly or SW'ly 8 or 12", "[[1,_S-SW,8,12,-,-,-1]]"),
        ("South-westerly to west 10-14kts", "[[1,_SW-W,10,14,-,-,-1]]"),
        ("between sw and w between 10 and 14", "[[1,_SW-W,10,14,-,-,-1]]"),
        ("sw 10-14 north of the platform stronger further north", "[[1,_SW,10,14,-,-,-1]]"),
        ("north 5 backing west", "[[1,_N,5,-,-,-,-1],[2,_W,-,-,-,-,-1]]"),
        ("nnw10-14 in the north", "[[1,_NNW,10,14,-,-,-1]]"),
        ("w 5-9 gusts in showers to 27", "[[1,_W,5,9,27,-,-1]]"),
        ("e 5-9 backing ne to n", "[[1,_E,5,9,-,-,-1],[2,_NE-N,-,-,-,-,-1]]"),
        ("veering from sw to w 10-14", "[[1,_SW,-,-,-,-,-1],[2,_W,10,14,-,-,-1]]"),
        ("variable or w 5 to 9 or less", "[[1,_ORVAR-W,5,9,-,-,-1]]"),
    ],
)
def test_a_range_is_one_wind_however_it_is_worded(statement, vector):
    assert wind.reverse_engineer(statement) == wind.parse_vector(vector, "expected")


@pytest.mark.parametrize(
    ("statement", "cause"),
    [
        ("w 5-9 or 13", "'5-9 or 13' could be one wind or two"),
        ("w 5-9 gusts rising 27", "could be of the gusts or the wind"),
        ("sw and w 10-14", "could be one wind or two"),
        ("sw force 5", "no speed in knots"),
        ("sw 10 then 3 hours later nw 20", "no speed in knots"),
        ("sww 10-14", "'sww' is no direction"),
        ("sw 10-14-18", "'10-14-18' is no direction, speed"),
    ],
)
def test_a_statement_whose_vector_would_be_a_guess_is_refused(statement, cause):
    with pytest.raises(InputError, match=cause):
        wind.reverse_engineer(statement)


def test_time_stamps_follow_each_other_and_their_phrases():
    rows = [WindReading(f"{hour:02}00", "N", speed) for hour, speed in ((6, 10), (9, 20), (12, 10), (21, 10))]
    for ending, time in (("", "1200"), (" by late evening", "2100")):
        vector = wind.reverse_engineer(f"n 18-22 easing 8-12{ending}", rows)
        assert [segment.time for segment in vector] == ["0900", time]


@pytest.mark.parametrize("start", ["=sum(a1)", "@cmd", "+x", "-x", '"=x"'])
def test_a_corpus_holds_no_formula_and_reads_back_the_same(tmp_path, start):
    text = f"{start} sw 10-14"
    examples = [wind.WindExample(wind.reverse_engineer(text), text)]
    written = wind.format_corpus(examples)
    assert list(csv.reader(written.splitlines(), delimiter="\t"))[1][1][0] not in "=@+-"
    assert wind.read_corpus(write(tmp_path, written)) == examples


def test_the_real_vectors_are_recovered_from_their_statements(real_data):
    examples = wind.read_corpus(real_data / "wind" / "prodigy_meteo.tsv")
    for vector, text in examples:
        assert wind.reverse_engineer(text) == tuple(dataclasses.replace(part, time=None) for part in vector)


@pytest.mark.parametrize(
    "content",
    [
        "A FIELD\n14-03-31\n14/21 SW 12.5 15 18 1.6 SW\n\n15/00  nw\t9 11 13 1.2 W\n",
        "time;direction;speed\n14/21;SW;12,5\n14/24;NW;9\n",
        '"14/21","SW","12.5"\n"15/00","NW","9"\n',
    ],
)
def test_a_tab_file_gives_its_wind(tmp_path, content):
    assert wind.read_tab(write(tmp_path, content)) == [("2100", "SW", 12.5), ("0000", "NW", 9)]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("A FIELD\n", "has no rows of wind data"),
        ("14/25 SW 12\n", "line 1: the time stamp is '14/25'"),
        ("14/06 SW 12\n14/09 225 12\n", "line 2: the direction is '225'"),
        ("14/06 SW\n", "line 1: the speed is ''"),
    ],
)
def test_a_bad_tab_file_is_refused(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        wind.read_tab(write(tmp_path, content))


@QUICK
@given(
    st.lists(
        st.sampled_from([*TEXT.split(), "variable", "or", "less than", "then", "9-2", "/", "É"]), max_size=9
    )
)
def test_any_statement_gives_a_vector_with_all_its_figures_or_is_refused(words):
    try:
        vector = wind.reverse_engineer(" ".join(words), place="here")
    except InputError as error:
        assert str(error).startswith("here")
    else:
        figures = [str(knots) for segment in vector for knots in (segment.speed, segment.gusts) if knots]
        assert "/" in words or figures == [word for word in words if word[0].isdigit()]


def test_a_saved_generator_says_what_the_trained_one_does(sample_generator, tmp_path):
    wind.save_generator(sample_generator, tmp_path / "m.json")
    selectors = [*map(wind.Selector, ("greedy", "string")), wind.Selector("ngram", correct_length=True)]
    trained, loaded = (
        [
            generator.select(generator.grammar.forest(vector), selector)
            for vector in wind.read_vectors(wind.SAMPLE / "vectors.tsv")
            for selector in selectors
        ]
        for generator in (sample_generator, wind.load_generator(tmp_path / "m.json"))
    )
    assert loaded == trained


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda model: model.update(version=9), "version 9"),
        (lambda model: model.pop("treebank"), "missing required field `treebank`"),
        (lambda model: model.update(treebank=[]), "treebank: format is not"),
        (lambda model: model["word_bonuses"].pop("ngram"), "lacks 'ngram'"),
        (lambda model: model["phrases"].update(veer=["backing"]), "phrases: veer cannot hold 'backing'"),
        (lambda model: model["word_bonuses"].update(ngram="high"), "Expected `float`.*word_bonuses"),
    ],
)
def test_a_damaged_generator_is_refused(sample_generator, tmp_path, damage, message):
    wind.save_generator(sample_generator, tmp_path / "m.json")
    model = json.loads((tmp_path / "m.json").read_text())
    damage(model)
    with pytest.raises(InputError, match=message):
        wind.load_generator(write(tmp_path, json.dumps(model)))
