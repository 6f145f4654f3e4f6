"""A report's parts as Markdown and as LaTeX. Every name from a user's file stays text."""

import re
from collections.abc import Iterable, Iterator, Sequence

from tabulate import tabulate

from tatagen.report.parts import Listing, Part, Plot, ReportCell

_LATEX = {
    **{sign: f"\\{sign}" for sign in "&%$#_{}"},
    **{"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "|": r"\textbar{}"},
    **{"<": r"\textless{}", ">": r"\textgreater{}", "→": r"$\rightarrow$", "−": "$-$", "–": "--"},
    "†": r"\dag{}",
    "--": "-{}-",  # As in a flag, which TeX would join into a dash.
    # After a line's end, a bracket would begin its height, and a star would be its variant.
    **{"[": "{[}", "]": "{]}", "*": "{*}"},
}


def figure_names(parts: Sequence[Part]) -> Iterator[tuple[Part, str]]:
    """Each part, with the name of its file if it is a figure."""
    number = 0
    for part in parts:
        number += isinstance(part, Plot)
        yield part, f"figure-{number}"


def markdown_text(text: str) -> str:
    return re.sub(r"([\\|<>\[\]*`&~$]|(?<!\w)_|_(?!\w))", r"\\\1", " ".join(text.split()))


def markdown_table(header: Sequence[str], rows: Iterable[Iterable[str]], labels: int = 1) -> str:
    """A table with a header of plain text and rows of Markdown. The first `labels` columns align left."""
    return _tabulate(list(map(markdown_text, header)), rows, labels, "pipe")


def format_markdown(parts: Sequence[Part]) -> str:
    blocks = []
    for part, name in figure_names(parts):
        title = markdown_text(part.title)
        if isinstance(part, Listing):
            body = markdown_table(part.header, [map(_markdown_entry, row) for row in part.rows], part.labels)
        else:
            body = f"![{title}]({name}.svg)"
        blocks += [f"## {title}", body, markdown_text(part.note)]
    return "\n\n".join(filter(None, blocks)) + "\n"


def format_latex(parts: Sequence[Part]) -> str:
    blocks = ["% For \\input. Needs the packages adjustbox, booktabs and graphicx."]
    for part, name in figure_names(parts):
        if isinstance(part, Listing):
            kind, body = "table", _latex_table(part)
        else:
            kind, body = "figure", f"\\includegraphics[width=\\linewidth]{{{name}.pdf}}"
        caption = f"\\caption{{{_latex_text(f'{part.title}. {part.note}')}}}"
        blocks.append(
            "\n".join([f"\\begin{{{kind}*}}[tp]", r"\centering", body, caption, f"\\end{{{kind}*}}"])
        )
    return "\n\n".join(blocks) + "\n"


def _tabulate(header: Sequence[str], rows: Iterable[Iterable[str]], labels: int, style: str) -> str:
    sides = ["left" if column < labels else "right" for column in range(len(header))]
    return tabulate(rows, header, style, colalign=sides, disable_numparse=True)


def _latex_table(table: Listing) -> str:
    # tabulate's booktabs style would escape the markup of the details, so its raw one is given those rules.
    rows = [map(_latex_entry, row) for row in table.rows]
    text = _tabulate(list(map(_latex_text, table.header)), rows, table.labels, "latex_raw")
    for rule in (r"\toprule", r"\midrule", r"\bottomrule"):
        text = text.replace(r"\hline", rule, 1)
    size = r"max width=\linewidth, max totalheight=0.85\textheight"
    return f"\\begin{{adjustbox}}{{{size}}}\n{text}\n\\end{{adjustbox}}"


def _markdown_entry(entry: ReportCell) -> str:
    return markdown_text(entry.text) + (f" ({markdown_text(entry.detail)})" if entry.detail else "")


def _latex_entry(entry: ReportCell) -> str:
    """A cell with its detail below it, which keeps the table narrow."""
    if not entry.detail:
        return _latex_text(entry.text)
    details = (rf"\\[-0.5ex] {{\scriptsize {_latex_text(part)}}}" for part in entry.detail.split("; "))
    return "".join([r"\begin{tabular}[t]{@{}r@{}}", _latex_text(entry.text), *details, r"\end{tabular}"])


def _latex_text(text: str) -> str:
    letters = re.findall(r"--|.", " ".join(text.split()))
    return "".join(_LATEX.get(letter, letter) for letter in letters)
