"""Moves weights between Hugging Face, built-in runs and T5X checkpoints. T5X need not be installed."""

import argparse

from tatagen import workflows


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "source",
        metavar="SOURCE",
        help="a run folder or T5X model folder, a checkpoint of either, a Hugging Face folder or a hub name; "
        "folders may be in gs://",
    )
    parser.add_argument("destination", metavar="DESTINATION", help="a new or empty folder")
    parser.add_argument(
        "--to",
        choices=("huggingface", "run", "t5x", "t5x-legacy"),
        default="huggingface",
        help="huggingface by default; t5x is T5X's Orbax format, and t5x-legacy its msgpack and zarr one",
    )
    parser.add_argument(
        "--vocabulary",
        metavar="NAME",
        help="a SentencePiece file or a model's name, for a T5X checkpoint that has no spiece.model beside "
        "it (default: TATAGEN_VOCAB)",
    )


def run(args: argparse.Namespace) -> None:
    workflows.convert(args.source, args.destination, args.to, vocabulary=args.vocabulary)
    print(args.destination)
