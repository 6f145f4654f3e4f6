"""The TFDS builder for a folder in TaTA's format."""

import collections
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import tensorflow_datasets as tfds

from tatagen.tables import Example, read_splits, shares_value
from tatagen.tasks.records import table_fields
from tatagen.tasks.targets import Targets


def tfds_split(split: str, language: str) -> str:
    return f"{split}_{language}"


class _LocalInfo(tfds.core.DatasetInfo):
    def initialize_from_bucket(self) -> None:
        """Does nothing. TFDS would ask Google's public bucket, and stall where there is no network."""


class TatagenTata(tfds.core.GeneratorBasedBuilder):
    """One record a table, in file order, with a TFDS split for each split and language: `validation_sw`.

    `info.metadata` holds each split's counts, from which the tasks know their sizes without a pass.
    """

    # Raise this whenever the same files would give other records, so that caches are prepared again.
    VERSION = tfds.core.Version("2.1.0")

    def __init__(self, *, files: Mapping[str, bytes], folder: str, targets: Targets, **options: Any) -> None:
        self._files, self._folder, self._targets = files, folder, targets
        super().__init__(**options)

    def _info(self) -> tfds.core.DatasetInfo:
        text = tfds.features.Text
        features = {
            **{name: text() for name in ("id", "language", "title", "unit_of_measure", "table_data")},
            "input_parts": tfds.features.Sequence(text()),
            "references": tfds.features.Sequence(text()),
            "targets": tfds.features.Sequence(text()),
            "shares_value": tfds.features.Sequence(np.bool_),
        }
        return _LocalInfo(
            builder=self,
            description="TaTA: Table-to-Text in African languages (Gehrmann et al., 2022), or data like it.",
            homepage="https://github.com/google-research/url-nlp",
            features=tfds.features.FeaturesDict(features),
            metadata=tfds.core.MetadataDict(),
            disable_shuffling=True,
        )

    def _split_generators(self, dl_manager: Any) -> dict[str, Iterator[tuple[int, dict[str, Any]]]]:
        rows = collections.defaultdict(list)
        for split, examples in read_splits(self._files, self._folder).items():
            for example in examples:
                rows[tfds_split(split, example.language)].append(example)
        return {name: self._generate_examples(name, examples) for name, examples in rows.items()}

    def _generate_examples(
        self, name: str, examples: Sequence[Example]
    ) -> Iterator[tuple[int, dict[str, Any]]]:
        counts: collections.Counter[str] = collections.Counter()
        for index, example in enumerate(examples):
            table = example.table
            targets = self._targets.of(example, name.partition("_")[0])
            pairs = zip(targets, example.references, strict=True)
            sharing = [shares_value(reference, table) for target, reference in pairs if target]
            counts.update(
                tables=1,
                unreferenced_tables=int(not example.references),
                references=len(sharing),
                references_without_blueprint=targets.count(""),
                empty_blueprints=sum(map(self._targets.is_unplanned, targets)),
                references_sharing_a_value=sum(sharing),
            )
            record = {
                **table_fields(example.id, example.language, table),
                "references": list(example.references),
                "targets": [target for target in targets if target],
                "shares_value": sharing,
            }
            yield index, record
        self.info.metadata[name] = dict(counts)
