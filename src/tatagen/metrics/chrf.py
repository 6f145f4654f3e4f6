"""chrF (Popović, 2015): the F-score of character n-grams, against each text's closest reference."""

from sacrebleu.metrics import CHRF

from tatagen.metrics.lexical import LexicalMetric


class Chrf(LexicalMetric):
    """Lower-cased chrF of order 6 and beta 2, under either setting, as the paper has it."""

    def __init__(self, *, paper: bool = False) -> None:
        super().__init__("chrf", CHRF(char_order=6, word_order=0, beta=2, lowercase=True), paper=paper)
