"""The blocks of prose in Markdown, or in plain text, which borrows its lists and underlined headings."""

import dataclasses
import html
import itertools
import re
from collections.abc import Iterator, Sequence

from markdown_it import MarkdownIt
from markdown_it.token import Token

from tatagen.documents.document import Passage, line_starts
from tatagen.documents.formats.lines import UNMARKED_LEVEL

_FRONT_MATTER = re.compile(
    r"\A\s*+(---|\+\+\+)[ \t]*\n(?=\s*+(?:#.*\n\s*+)*+[\w\"-]+ *[:=])(?s:.*?)\n(?:\1|\.\.\.)[ \t]*$", re.M
)
_FOOTNOTE = re.compile(r"^\[\^[^\]\s]{1,50}\]:[ \t]*", re.M)
_DESTINATION = re.compile(r"\](?:\((?:[^()]|\([^()]*+\))*+\)|\[[^\]]*+\])?")
_UNREAD = "table|thead|tbody|tr|td|th|script|style|pre|del|s|sup"
_OPENS_UNREAD, _CLOSES_UNREAD = (re.compile(rf"<{slash}(?:{_UNREAD})[\s>]", re.I) for slash in ("", "/"))
_HTML = re.compile(
    rf"<!--.*?(?:-->|\Z)|<({_UNREAD})[\s>].*?(?:</\1>|\Z)|<[^<>]*+>|(&#?\w+;)|[^<&]++|.", re.I | re.S
)
_HTML_BREAK = re.compile(r"<(?:br|/p|/div|/li|/h\d|/summary)\b", re.I)


def markdown_blocks(text: str, *, is_plain: bool) -> Iterator[Passage]:
    """Each heading, paragraph and item, with its line breaks. Code, tables and comments are left out.

    In a text that `is_plain`, an indented paragraph is prose and not code.
    """
    parser = MarkdownIt("commonmark", {"maxNesting": 100}).enable(["table", "strikethrough"])
    parser.disable(["text_join", *["code"] * is_plain])
    starts = [*line_starts(text), len(text)]
    footnotes = {match.start() for match in _FOOTNOTE.finditer(text)}
    # Both replacements keep every character in its place. As an item, a footnote is parsed on its own.
    text = _FRONT_MATTER.sub(lambda match: re.sub(".", " ", match[0]), text)
    text = _FOOTNOTE.sub(lambda match: "+".rjust(2).ljust(4) + "\u200b" * (len(match[0]) - 4), text)
    depth = 0
    for before, token in itertools.pairwise([Token("", "", 0), *parser.parse(text)]):
        depth += token.nesting * token.type.startswith("list_item")
        if not token.map:
            continue
        start, end = (starts[line] for line in token.map)
        if token.type == "html_block":
            yield _html_text(text, start, end)
        elif before.type == "heading_open":
            yield _Aligner(text, start, end).read(token.children or ()).as_heading(int(before.tag[1]))
        elif before.type == "paragraph_open" and not token.content.startswith(("$$", ":::")):
            aligner, children = _Aligner(text, start, end), token.children or []
            if not depth and (count := _bold_line(children)):
                yield aligner.read(children[:count]).as_heading(UNMARKED_LEVEL)
                children = children[count:]
            passage = aligner.read(children)
            yield dataclasses.replace(
                passage, role="footnote" if start in footnotes else "item" if depth else "paragraph"
            )


def _bold_line(tokens: Sequence[Token]) -> int:
    """How many tokens make a first line that is all in bold and is no sentence, and so is a heading."""
    line = list(itertools.takewhile(lambda token: not token.type.endswith("break"), tokens))
    shown = [token for token in line if token.content or token.type != "text"]
    is_bold = [token.type for token in shown] == ["strong_open", "text", "strong_close"]
    goes_on = "".join(token.content for token in tokens[len(line) :])[:1].islower()
    return len(line) if is_bold and not goes_on and not shown[1].content.endswith((".", "!")) else 0


def _html_text(text: str, start: int, end: int) -> Passage:
    pieces, offsets = [], list[int]()
    for match in _HTML.finditer(text, start, end):
        is_markup = match[0].startswith("<") and len(match[0]) > 1
        piece = "\n" * bool(_HTML_BREAK.match(match[0])) if is_markup else html.unescape(match[0])
        pieces.append(piece)
        offsets += range(match.start(), match.start() + len(piece))
    return Passage(text="".join(pieces), offsets=offsets)


class _Aligner:
    """Finds a block's inline tokens in its source, since the parser gives only their lines."""

    def __init__(self, source: str, start: int, end: int) -> None:
        self._source, self._at, self._end = source, start, end

    def read(self, tokens: Sequence[Token]) -> Passage:
        pieces, offsets, unread = [], list[int](), 0
        for token in itertools.chain.from_iterable(map(_split_code, tokens)):
            written, shown = _written_and_shown(token)
            start = self._pass(written)
            is_tag, is_address = token.type == "html_inline", token.markup == "autolink"
            if token.type == "s_open" or (is_tag and _OPENS_UNREAD.match(written)):
                unread += 1
            elif token.type == "s_close" or (is_tag and _CLOSES_UNREAD.match(written)):
                unread = max(unread - 1, 0)
            elif token.type in ("link_close", "image") and not is_address:
                destination = _DESTINATION.search(self._source, self._at, self._end)
                self._at = destination.end() if destination else self._at
            elif not unread:
                pieces.append(shown)
                offsets += (min(at, self._end - 1) for at in range(start, start + len(shown)))
        return Passage(text="".join(pieces), offsets=offsets)

    def _pass(self, written: str) -> int:
        """Moves past the next place where something is written, and returns where that starts."""
        found = self._source.find(written, self._at, self._end)
        start, self._at = (self._at, self._at) if found < 0 else (found, found + len(written))
        return start


def _split_code(token: Token) -> list[Token]:
    """A code span word by word, since the parser has made spaces of its line breaks."""
    if token.type != "code_inline":
        return [token]
    words = re.findall(r" +|[^ ]+", token.content)
    return [Token("text_special", "", 0, content=word, markup=word.strip(" ")) for word in words]


def _written_and_shown(token: Token) -> tuple[str, str]:
    match token.type:
        case "text":
            return token.content, token.content
        case "text_special":
            return token.markup, token.content
        case "softbreak" | "hardbreak":
            return "\n", "\n"
        case "html_inline":
            return token.content, "\n" * bool(_HTML_BREAK.match(token.content))
        case "image":
            return "![", ""
    return "", ""
