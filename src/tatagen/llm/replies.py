"""What a service answered, as one line of text or as the reason why there is none."""

import re
from typing import Literal, NamedTuple

from tatagen.storage.text_files import without_escapes

ReplyStop = Literal["eos", "refusal", "empty", "length", "rejected"]
NO_TEXT: dict[str, str] = {
    "refusal": "refused",
    "empty": "empty",
    "length": "cut short",
    "rejected": "rejected by the server",
}
"""Each `stop` of a reply that has no text, in words."""

_THOUGHTS = re.compile(r"^.*</think>", re.DOTALL)
# Only some hosted services mark a refusal. No description opens in these ways.
_REFUSAL = re.compile(
    r"(?:unfortunately, |but )?(?:sorry,|as an ai\b|i(?: apologi[sz]e| refuse| can ?not| can't| won't"
    r"| will not| (?:do not|don't) (?:have|see)|(?:'m| am) (?:\w+ )?(?:sorry|afraid|unable|not able))\b"
    r"|(?:je suis )?désolée?,|je ne peux pas|lo siento|no puedo|desculpe|não posso|(?:es )?tut mir leid"
    r"|ich kann (?:\w+ )?(?:leider|nicht)|samahani|siwezi|извините|я не могу|عذرا|لا أستطيع|لا يمكنني)",
    re.IGNORECASE,
)
_MARKUP = re.compile(r"\*\*|```\w*|[\x00-\x08\x0e-\x1f\x7f-\x9f\ud800-\udfff]")
_QUOTED = re.compile(r'"([^"]*)"')


class Reply(NamedTuple):
    """Its `text` is empty unless its `stop` is `eos`."""

    text: str
    stop: ReplyStop


def read_reply(content: str, finish_reason: str) -> Reply:
    """A message without its reasoning, its bold type, or quotation marks around the whole."""
    text = " ".join(_MARKUP.sub("", without_escapes(_THOUGHTS.sub("", content))).split())
    text = whole[1].strip() if (whole := _QUOTED.fullmatch(text)) else text
    if finish_reason in ("content_filter", "refusal") or _REFUSAL.match(text.replace("’", "'")):
        return Reply("", "refusal")
    if finish_reason == "length" or "<think>" in text:
        return Reply("", "length")
    return Reply(text, "eos" if text else "empty")
