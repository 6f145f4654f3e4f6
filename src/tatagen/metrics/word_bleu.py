"""BLEU-1 to BLEU-4 for text that is already split into words."""

from collections.abc import Sequence

from sacrebleu.metrics import BLEU

ORDERS = (1, 2, 3, 4)


def bleu_by_order(texts: Sequence[str], references: Sequence[str]) -> list[float]:
    """Unsmoothed corpus BLEU from 0 to 1, up to each of `ORDERS`, with one reference for each text.

    Words are split only at spaces. The usual tokeniser would make three words of `10-14`, and so reward a
    generator three times over for copying a number.
    """
    found = BLEU(tokenize="none", smooth_method="none", force=True).corpus_score(texts, [references])
    scores = (
        BLEU.compute_bleu(found.counts, found.totals, found.sys_len, found.ref_len, max_ngram_order=order)
        for order in ORDERS
    )
    return [min(score.score / 100, 1.0) for score in scores]
