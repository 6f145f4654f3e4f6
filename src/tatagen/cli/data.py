"""Makes a data set of loose files or with a large model, downloads TaTA, or summarises a data set."""

import argparse
import dataclasses
import json
from collections.abc import Callable, Mapping

from tatagen import workflows
from tatagen.cli.columns import format_columns
from tatagen.cli.llm_flags import add_llm_flags, named_llm
from tatagen.experiment.data_summary import Lengths
from tatagen.tables.datasets.download import DEFAULT_FOLDER
from tatagen.workflows import DataSummary, download_data, import_data, inspect_data

_Summaries = Mapping[str, Mapping[str, DataSummary]]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(metavar="ACTION", required=True)

    summary = "fetch TaTA's tables and annotations at a pinned commit, and print their folder"
    download = actions.add_parser("download", help=summary, description=summary)
    download.add_argument(
        "folder", nargs="?", metavar="FOLDER", help=f"default: TATAGEN_DATA, or else {DEFAULT_FOLDER}"
    )
    download.add_argument("--base-url", metavar="URL", help="a mirror of TaTA's folder")
    download.add_argument("--force", action="store_true", help="replace files that differ from TaTA's")
    download.set_defaults(action=_download)

    summary = "make a data set of folders of tables, titles and texts, matched by file name"
    load = actions.add_parser("import", help=summary, description=summary)
    load.add_argument(
        "source", metavar="SOURCE", help="a folder of 1.csv and 1.txt, or of tables/, titles/ and texts/"
    )
    load.add_argument("folder", metavar="FOLDER", help="the new data set's folder")
    load.add_argument("--lang", default="en", metavar="TAG", help="the texts' language (default: en)")
    load.add_argument("--tables", metavar="FOLDER", help="the tables' folder, if it has another name")
    load.add_argument("--titles", metavar="FOLDER", help="the titles' folder")
    load.add_argument(
        "--texts", action="append", default=[], metavar="FOLDER", help="the texts' folder; may be repeated"
    )
    load.add_argument(
        "--each-line", action="store_true", help="take each line of a text for a reference of its own"
    )
    load.add_argument("--encoding", metavar="NAME", help="the text files' encoding, such as windows-1250")
    for split in ("dev", "test"):
        load.add_argument(
            f"--{split}",
            type=float,
            default=0.1,
            metavar="SHARE",
            help=f"the share of tables for {split}, unless SOURCE gives the splits (default: 0.1)",
        )
    load.add_argument("--seed", type=int, default=0, metavar="N", help="decides which tables those are")
    load.set_defaults(action=_import)

    summary = "have a large model word plans of the training tables, and keep its supported sentences"
    teach = actions.add_parser("teach", help=summary, description=summary)
    teach.add_argument("source", metavar="SOURCE", help="a data set's folder")
    teach.add_argument("folder", metavar="FOLDER", help="the new data set's folder")
    teach.add_argument("--sentences", type=int, default=3, metavar="N", help="for each table (default: 3)")
    teach.add_argument("--limit", type=int, metavar="N", help="the most tables, drawn at random")
    teach.add_argument("--languages", default="", metavar="TAGS", help="only these, such as en,fr,pt-BR")
    add_llm_flags(teach, "the teacher", required=True)
    teach.set_defaults(action=_teach)

    summary = "print counts, lengths and oddities for each split and language"
    inspect = actions.add_parser("inspect", help=summary, description=summary)
    inspect.add_argument("path", nargs="?", metavar="FOLDER|FILE", help="default: TATAGEN_DATA")
    inspect.add_argument(
        "--vocab", metavar="NAME_OR_FILE", help="also count tokens, with a hub model's or a file's vocabulary"
    )
    inspect.add_argument("--json", action="store_true", help="print one JSON object instead of tables")
    inspect.set_defaults(action=_inspect)


def run(args: argparse.Namespace) -> None:
    args.action(args)


def _download(args: argparse.Namespace) -> None:
    print(download_data(args.folder, base_url=args.base_url, force=args.force))


def _import(args: argparse.Namespace) -> None:
    options = {
        name: getattr(args, name)
        for name in ("tables", "titles", "texts", "each_line", "encoding", "dev", "test", "seed")
    }
    counts = import_data(args.source, args.folder, language=args.lang, **options)
    sizes = ", ".join(f"{count} {split}" for split, count in counts.items())
    print(f"{args.folder}: {sizes} tables")


def _teach(args: argparse.Namespace) -> None:
    options = {"sentences": args.sentences, "limit": args.limit, "languages": args.languages}
    taught = workflows.teach_with_llm(args.source, args.folder, named_llm(args), **options)
    print(
        f"{args.folder}: {taught.sentences} sentences about {taught.tables} tables, from {taught.plans} plans"
    )


def _inspect(args: argparse.Namespace) -> None:
    summaries = inspect_data(args.path, vocabulary=args.vocab)
    if args.json:
        print(json.dumps(summaries, indent=2, default=dataclasses.asdict))
        return
    is_sampled = any(one.tables_judged < one.tables for split in summaries.values() for one in split.values())
    sections: dict[str, Callable[[DataSummary], Mapping[str, object]]] = {
        "Counts, and lengths in characters (median / longest)": _sizes,
        "Tables with each oddity": lambda summary: {
            **({"of": summary.tables_judged} if is_sampled else {}),
            **summary.table_oddities,
        },
        "References with each oddity": lambda summary: summary.reference_oddities,
    }
    if args.vocab:
        sections["Lengths in tokens (median / longest)"] = _tokens
    print("\n\n".join(f"{title}\n{_table(summaries, columns)}" for title, columns in sections.items()))


def _table(summaries: _Summaries, columns: Callable[[DataSummary], Mapping[str, object]]) -> str:
    rows = [
        {"split": split, "language": language, **columns(summary)}
        for split, languages in summaries.items()
        for language, summary in languages.items()
    ]
    header = [name.replace("_", " ") for name in rows[0]]
    return format_columns([header, *(list(row.values()) for row in rows)], labels=2)


def _sizes(summary: DataSummary) -> dict[str, object]:
    return {
        "tables": summary.tables,
        "references": summary.references,
        "input length": _lengths(summary.input_characters),
        "reference length": _lengths(summary.reference_characters),
    }


def _tokens(summary: DataSummary) -> dict[str, object]:
    if summary.tokens is None:
        return {}
    return {
        "input length": _lengths(summary.tokens.inputs),
        "reference length": _lengths(summary.tokens.references),
        "inputs over 512": summary.tokens.inputs_over_512,
        "unknown": f"{summary.tokens.unknown_share:.1%}",
    }


def _lengths(lengths: Lengths) -> str:
    return f"{lengths.median} / {lengths.longest}"
