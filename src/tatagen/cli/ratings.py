"""Makes blind rating pages of systems' outputs, and scores the files that the raters send back."""

import argparse
import json

from tatagen.cli.columns import format_columns
from tatagen.cli.metric_flags import add_resampling_flags, add_tables_flag, resampling_argument
from tatagen.cli.score_table import JSON_HELP
from tatagen.rating.batch import PAGES_FOLDER, RETURNED_FOLDER
from tatagen.rating.listings import rating_listings
from tatagen.report.parts import Listing
from tatagen.workflows.rating import rating_pages, score_ratings


def add_arguments(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(metavar="ACTION", required=True)
    summary = "write a blind, shuffled, balanced page for each rater"
    _add_page_arguments(actions.add_parser("pages", help=summary, description=summary))

    summary = "give each system's score, paired tests and the raters' agreement, and write ratings.csv"
    score = actions.add_parser("score", help=summary, description=summary)
    score.add_argument(
        "source",
        metavar="FOLDER|FILE",
        help=f"the pages' folder, with the raters' files in {RETURNED_FOLDER}/",
    )
    score.add_argument("--json", action="store_true", help=JSON_HELP)
    add_resampling_flags(score)
    score.set_defaults(action=_score)


def run(args: argparse.Namespace) -> None:
    args.action(args)


def _add_page_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "sources", nargs="+", metavar="[NAME=]SOURCE", help="a study's folder, a run or a file of predictions"
    )
    add("--out", required=True, metavar="FOLDER", help="a new folder; `report` looks in a study's ratings/")
    add_tables_flag(parser, default="a study's own, or a run's test split")
    add("--study", metavar="NAME", help="only this one of the studies in a folder")
    add("--system", dest="systems", action="append", metavar="NAME", help="only this one; may be repeated")
    add("--languages", metavar="TAGS", help="only these, such as en,fr,pt-BR")
    add("--limit", type=int, metavar="N", help="the most tables, drawn at random (default: 100)")
    add("--raters", type=_raters, metavar="N|NAMES", help="how many, or their names with commas (default: 3)")
    add("--overlap", type=int, metavar="N", help="how many rate each text (default: 3, or all if fewer)")
    add(
        "--ask",
        action="append",
        metavar="QUESTION",
        help="interpretable, attributable, fluency, informativeness, preference (side by side), or "
        "'NAME:1-7=WORDING'; may be repeated (default: the first two)",
    )
    add("--baseline", metavar="NAME", help="for preference, set only this system beside each other one")
    add(
        "--controls", metavar="FILE", help="mix in texts that have labels, such as TaTA's, to test the raters"
    )
    add("--control-count", type=int, metavar="N", help="how many (default: 20)")
    add(
        "--model-labelled",
        action="store_true",
        help="write sheets of text for models, and mark their ratings",
    )
    add("--seed", type=int, metavar="N", help="decides the tables and their order (default: 0)")
    parser.set_defaults(action=_pages)


def _raters(text: str) -> int | str:
    return int(text) if text.isdecimal() else text


def _pages(args: argparse.Namespace) -> None:
    given = {name: value for name, value in vars(args).items() if value is not None and not callable(value)}
    batch = rating_pages(**given)
    print(format_columns([("rater", "items"), *((name, len(page)) for name, page in batch.pages.items())]))
    print(f"\nGive each rater their own file from {args.out}/{PAGES_FOLDER}, and nothing else.")
    print(f"Put the files that come back in {args.out}/{RETURNED_FOLDER}, and run `tatagen ratings score`.")


def _score(args: argparse.Namespace) -> None:
    scores = score_ratings(args.source, resampling=resampling_argument(args))
    print(
        json.dumps(scores.to_json(), indent=2)
        if args.json
        else "\n\n".join(map(_text, rating_listings(scores)))
    )


def _text(listing: Listing) -> str:
    rows = ([one.text + f" ({one.detail})" * bool(one.detail) for one in row] for row in listing.rows)
    return "\n".join(
        [listing.title, format_columns([listing.header, *rows], labels=listing.labels), listing.note]
    )
