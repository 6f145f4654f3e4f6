"""What `check` found, as the texts, marks and tables of a page."""

import dataclasses
import functools
from collections.abc import Iterator, Sequence

from tatagen.claims.support import language_of_text
from tatagen.claims.verdicts import Claim
from tatagen.documents.results import Checked, CheckedDocument, CheckedSentence, name_of
from tatagen.report.page import DocumentSection, Section, SentenceMark, Span, Text, render_page, spans_of
from tatagen.report.verdict_text import grounds, tally
from tatagen.tables import Example, Table, address_of
from tatagen.tables.observations import Position


def verdict_page(results: Sequence[Checked | CheckedDocument]) -> str:
    """Each table once, with the predictions about it; and the documents in order, with the tables used."""
    by_table: dict[Example, list[Text]] = {}
    for one in results:
        if isinstance(one, Checked):
            language = language_of_text(one.text, one.example.table, one.example.language)
            note = f"{one.verdict.verdict.capitalize()}. Score {one.verdict.score:.2f}."
            by_table.setdefault(one.example, []).append(_text(one.text, language, one.sentences, {}, note))
    documents = [one for one in results if isinstance(one, CheckedDocument)]
    sections = [Section(example, texts) for example, texts in by_table.items()]
    return render_page([*sections, _section(documents)] if documents else sections)


def _section(documents: Sequence[CheckedDocument]) -> DocumentSection:
    sentences = [sentence for one in documents for sentence in one.sentences]
    # By identity, since comparing tables means comparing every cell.
    used = {
        id(one.example.table): one.example for one in sentences if one.example and (one.claims or one.links)
    }
    places = {key: place for place, key in enumerate(used)}
    texts = [
        dataclasses.replace(
            _text(one.passage.text, one.language, one.sentences, places),
            role=one.passage.role,
            level=one.passage.level,
        )
        for document in documents
        for one in document.passages
    ]
    title = documents[0].document.name if len(documents) == 1 else f"{len(documents)} texts"
    return DocumentSection(title, tally(sentences), list(used.values()), texts)


def _text(
    text: str, language: str, sentences: Sequence[CheckedSentence], places: dict[int, int], note: str = ""
) -> Text:
    """`places` has the place of each table among its section's, by the table's identity."""
    spans, marks = [], []
    for sentence in sentences:
        judged, example = sentence.judged, sentence.example
        if judged.asserts:
            marks.append(SentenceMark(judged.start, judged.end, judged.verdict, judged.reason))
        if example:
            name = name_of(example) if len(places) > 1 else ""
            place = places.get(id(example.table), 0)
            spans += [dataclasses.replace(one, table=place) for one in _spans(sentence, example.table, name)]
            for claim in sentence.faults:
                note += f" The table does not bear out “{claim.text}”: {grounds(claim, name)}."
        if judged.asserts and judged.reason:
            note += f" Unverified: {judged.reason}."
    return Text(text, language, spans, note.strip(), marks)


def _spans(sentence: CheckedSentence, table: Table, name: str) -> Iterator[Span]:
    """The false claims, the true ones and the other numbers, leaving out any that overlaps one before it."""
    claims = [*sentence.faults, *(claim for claim in sentence.claims if claim.holds and claim.at)]
    claimed = [
        Span(one.start, one.end, _cells(one, table), fact=grounds(one, name), is_false=not one.holds)
        for one in claims
    ]
    taken: set[int] = set()
    for span in (*claimed, *spans_of(sentence.links)):
        if span.start < span.end and taken.isdisjoint(own := range(span.start, span.end)):
            taken.update(own)
            yield span


def _cells(claim: Claim, table: Table) -> list[Position]:
    """The cells of a claim, and those of its correction, such as the row that is in truth the highest."""
    cells = dict.fromkeys(cell for fact in claim.facts for cell in fact.cells)
    others = set(claim.at) - {address_of(table, cell) for cell in cells}
    known = _positions(table, table.layout) if others else {}
    return [*cells, *(known[at] for at in claim.at if at in others and at in known)]


@functools.lru_cache(maxsize=8)
def _positions(table: Table, layout: object) -> dict[str, Position]:
    """The cell at each address. Equal grids may come from different layouts."""
    cells = ((row, column) for row, own in enumerate(table.grid) for column in range(len(own)))
    return {address_of(table, cell): cell for cell in cells}
