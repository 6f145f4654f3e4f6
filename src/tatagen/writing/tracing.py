"""Traces each number in a model's sentences to its cell."""

import dataclasses
import logging
from collections.abc import Sequence

from tatagen.claims.table_index import index_of
from tatagen.claims.texts import judge_text
from tatagen.grammar.table import Sentence, Trace
from tatagen.language.lexicon import known_language
from tatagen.tables import Example, Fit, Link, link_numbers

_log = logging.getLogger(__name__)
_MOST_WARNINGS = 10


def traced(examples: Sequence[Example], written: Sequence[Sequence[str | Sentence]]) -> list[list[Sentence]]:
    """Each table's sentences that are not empty. Warns of the numbers in doubt."""
    found, warnings = [], []
    for example, parts in zip(examples, written, strict=True):
        sentences: list[Sentence] = []
        for part in parts:
            if isinstance(part, Sentence):
                sentences.append(part)
            elif part.strip():
                links = _links(part, " ".join(one.text for one in sentences), example)
                warnings += _doubts(example.id, links)
                sentences.append(Sentence(text=part, numbers=tuple(map(_trace, links))))
        found.append(sentences)
    for warning in warnings[:_MOST_WARNINGS]:
        _log.warning("%s", warning)
    if len(warnings) > _MOST_WARNINGS:
        _log.warning(
            "There are %d more such warnings. --format html marks them all.", len(warnings) - _MOST_WARNINGS
        )
    return found


def _links(text: str, said: str, example: Example) -> list[Link]:
    """A text's numbers. Its parse, which has what was `said` before it, settles those that are in doubt."""
    links = link_numbers(text, example.table, example.language)
    if all(link.source and link.fit is not Fit.WRONG for link in links):
        return links
    index = index_of(example.table, known_language(example.language, example.table.title))
    offset, sentences = len(said) + 1, judge_text(f"{said} {text}", index)
    parsed = {link.number.start - offset: link for sentence in sentences for link in sentence.links}
    supported = [
        range(one.start - offset, one.end - offset) for one in sentences if one.verdict == "supported"
    ]
    found = []
    for link in links:
        own = dataclasses.replace(parsed.get(link.number.start, link), number=link.number)
        if link.source and link.fit is not Fit.WRONG:
            found.append(link)
        elif any(link.number.start in span for span in supported):
            # One with no cell is a count, as in "for two years".
            found += [dataclasses.replace(own, fit=Fit.RIGHT)] if own.source else []
        else:
            found.append(own if own.source == "derived" and not link.source else link)
    return found


def _trace(link: Link) -> Trace:
    return Trace(
        start=link.number.start,
        end=link.number.end,
        source=link.source,
        cells=(link.cell,) if link.cell else link.operands,
        at=link.at,
        has_wrong_label=link.fit is Fit.WRONG,
    )


def _doubts(name: str, links: Sequence[Link]) -> list[str]:
    faults = {
        "the table does not support": [link for link in links if link.source is None],
        "the model gave another row's or column's label to": [
            link for link in links if link.fit is Fit.WRONG
        ],
    }
    return [
        f"{name}: {fault} {', '.join(dict.fromkeys(link.number.text for link in found))}."
        for fault, found in faults.items()
        if found
    ]
