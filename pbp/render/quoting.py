"""Repeating a player's words so that they stay words."""

import re

LONGEST_QUOTE = 100

# Each of these could make an anchor, a call, a board's command, dice markup, a character
# reference or one of the bot's own marks.
_HARMLESS = str.maketrans(
    {
        ">": "〉", "＞": "〉", "≫": "〉", "》": "〉", "<": "〈", "↓": "▽", "&": "＆",
        "#": "＃", "[": "〔", "]": "〕", "【": "〔", "】": "〕", "「": "『", "」": "』",
        '"': "'", "“": "'", "”": "'",
    }
)  # fmt: skip
_COMMAND = re.compile(r"!(?=\w)")
_SPLIT_HERE = re.compile(
    r"(?<=下)(?=[0-9０-９一二三四五六七八九十])|(?<=直)(?=下)|(?<=d)(?=ice)|(?<=:)(?=//)|(?<=\.)(?=d[0-9])",
    re.IGNORECASE,
)


def quote(text: str, longest: int = LONGEST_QUOTE) -> str:
    """Make the text one harmless line, for a template to put between quotation marks."""
    line = " ".join("".join(c if c.isprintable() else " " for c in text).split())
    if len(line) > longest:
        line = line[: longest - 1] + "…"
    return _SPLIT_HERE.sub("･", _COMMAND.sub("！", line).translate(_HARMLESS))
