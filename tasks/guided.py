"""A feature converter that gives each row its table's constraints, for decoding under T5X."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

import numpy as np
import seqio
import tensorflow as tf

from tatagen.inference.guides import Guide, as_features, blank_guide, padded
from tatagen.tables import Example, Table
from tatagen.tasks.records import example_of


def table_of_record(record: Mapping[str, Any]) -> Example:
    """A record's table, without the references that T5X pads. Another project's task has an empty one."""
    if "table_data" not in record:
        return Example(id="", table=Table(grid=()))
    return example_of({**record, "references": []})


class GuidedConverter(seqio.EncDecFeatureConverter):
    """Adds each row's guide to its features. It reads the whole dataset first, to give them one shape."""

    def __init__(self, guide_of: Callable[[Example], Guide], **options: Any) -> None:
        super().__init__(**options)
        self._guide_of = guide_of

    def __call__(self, ds: tf.data.Dataset, task_feature_lengths: Mapping[str, int]) -> tf.data.Dataset:
        if "table_data" not in ds.element_spec:
            # `t5x.infer` takes its shapes from the mixture, which keeps only the tokens of its tasks' rows.
            return super().__call__(ds, task_feature_lengths)
        guides = [self._guide_of(table_of_record(record)) for record in ds.as_numpy_iterator()]
        blank = blank_guide(guides)

        def features() -> Iterator[dict[str, np.ndarray]]:
            return (as_features(padded(guide, blank)) for guide in guides)

        shapes = {name: tf.TensorSpec(part.shape, part.dtype) for name, part in as_features(blank).items()}
        added = tf.data.Dataset.from_generator(features, output_signature=shapes)
        added = added.apply(tf.data.experimental.assert_cardinality(len(guides)))
        both = tf.data.Dataset.zip(super().__call__(ds, task_feature_lengths), added)
        return both.map(tf.autograph.experimental.do_not_convert(lambda own, more: {**own, **more}))
