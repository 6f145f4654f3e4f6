"""BLEU (Papineni et al., 2002): the precision of word n-grams, with a penalty for brevity."""

import re
import unicodedata

from sacrebleu.metrics import BLEU

from tatagen.metrics.lexical import LexicalMetric

# Like their ASCII forms, a curly apostrophe stays in its word and Arabic separators stay in their number.
_CANDIDATE = re.compile(r"(?!(?<=\w)\u2019\w|(?<=\d)[\u060c\u066b\u066c]\d)[^\x00-\x7f\w]")


class Bleu(LexicalMetric):
    """Cased BLEU with the 13a tokeniser. The paper's is not smoothed; the default is, as sacreBLEU's is.

    13a knows only ASCII punctuation, and would leave an Arabic comma or a guillemet stuck to its word, so
    by default other punctuation is detached first. sacreBLEU's `intl` tokeniser would do that too, but it
    keeps a final full stop on a number, and descriptions of tables often end in one.
    """

    def __init__(self, *, paper: bool = False) -> None:
        scorer = BLEU(tokenize="13a", smooth_method="none" if paper else "exp", force=True)
        super().__init__("bleu", scorer, paper=paper)

    def _settings(self) -> dict[str, str]:
        return super()._settings() | ({} if self._paper else {"tok": "13a+punct"})

    def _prepare(self, text: str) -> str:
        text = super()._prepare(text)
        return text if self._paper else _CANDIDATE.sub(_detached, text)


def _detached(match: re.Match[str]) -> str:
    # Combining marks are candidates too, and are part of their letter.
    return f" {match[0]} " if unicodedata.category(match[0]).startswith("P") else match[0]
