"""A report's parts as Markdown and as LaTeX. Every name from a user's file stays text."""

import re
from collections.abc import Iterator, Sequence

from tatagen.report.parts import Datum, Listing, Part, Plot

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


def format_markdown(parts: Sequence[Part]) -> str:
    blocks = []
    for part, name in figure_names(parts):
        title = markdown_text(part.title)
        body = _markdown_table(part) if isinstance(part, Listing) else f"![{title}]({name}.svg)"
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


def _markdown_table(table: Listing) -> str:
    rule = ["---" if column < table.labels else "--:" for column in range(len(table.header))]
    rows = [list(map(_markdown_entry, row)) for row in table.rows]
    return "\n".join(
        f"| {' | '.join(row)} |" for row in [list(map(markdown_text, table.header)), rule, *rows]
    )


def _latex_table(table: Listing) -> str:
    def line(cells: Sequence[str]) -> str:
        return " & ".join(cells) + r" \\"

    columns = "l" * table.labels + "r" * (len(table.header) - table.labels)
    rows = [line(list(map(_latex_entry, row))) for row in table.rows]
    return "\n".join([
        r"\begin{adjustbox}{max width=\linewidth, max totalheight=0.85\textheight}",
        *(f"\\begin{{tabular}}{{{columns}}}", r"\toprule"),
        *(line(list(map(_latex_text, table.header))), r"\midrule"),
        *rows,
        *(r"\bottomrule", r"\end{tabular}", r"\end{adjustbox}"),
    ])  # fmt: skip


def _markdown_entry(entry: Datum) -> str:
    return markdown_text(entry.text) + (f" ({markdown_text(entry.detail)})" if entry.detail else "")


def _latex_entry(entry: Datum) -> str:
    """The detail goes below, since a wide table is shrunk to fit."""
    if not entry.detail:
        return _latex_text(entry.text)
    details = (rf"\\[-0.5ex] {{\scriptsize {_latex_text(part)}}}" for part in entry.detail.split("; "))
    return "".join([r"\begin{tabular}[t]{@{}r@{}}", _latex_text(entry.text), *details, r"\end{tabular}"])


def _latex_text(text: str) -> str:
    letters = re.findall(r"--|.", " ".join(text.split()))
    return "".join(_LATEX.get(letter, letter) for letter in letters)
