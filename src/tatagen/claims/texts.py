"""From a text to the verdicts of its sentences, in one call."""

from tatagen.claims.judging import judge_sentences
from tatagen.claims.linking import read_sentences
from tatagen.claims.table_index import TableIndex
from tatagen.claims.verdicts import JudgedSentence


def judge_text(text: str, index: TableIndex) -> list[JudgedSentence]:
    """Each sentence of a text, judged against a table."""
    return judge_sentences(text, read_sentences(text, index), index)


def judge_after(said: str, text: str, index: TableIndex) -> list[JudgedSentence]:
    """Each sentence of a text that follows what has been `said`, and so may lean on that."""
    judged = [one for one in judge_text(f"{said} {text}".strip(), index) if one.end > len(said)]
    # After "in the U.S." it would be read as the same sentence.
    return judge_text(text, index) if judged and judged[0].start < len(said) else judged
