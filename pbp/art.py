"""Telling a post's art from its words, a line at a time."""

import re
from itertools import groupby

_DRAWN = re.compile(
    r"[^\s]　{2,}\S|\A　{4}|[＿￣_|｜:／＼]{3}|[┌-╋═-╬│┃]|[■□█▓▒░]{3}|[+＋][-=－]{2}"
    r"|\A　*[|｜].*[|｜]\s*\Z|[∧Λ][＿_]?[∧Λ]|(?:\S　){3}\S(?!\w)|人人人|(?:Y\^){2}"
)
_LETTER = re.compile(r"[ぁ-ゖァ-ヺ一-龥가-힣0-9０-９A-Za-z、。]")
_SENTENCE = re.compile(r"[ぁ-ゖ가-힣].*[ぁ-ゖ가-힣]|[A-Za-z]{2} [a-z]{2}")
_GRID = re.compile(r"[^\sぁ-ゖ가-힣!-~、。]{4,40}")
_LONGEST_SIGN = 12
"""A line of up to this many letters beside a figure is a part of it, such as a label."""
_STROKES = "ノヽヾへヘくしつっハニミトイレソリルフー一二三十人入八从彡丶厂廴匕乂爪弋乙七小川"
"""The kana and kanji that art uses as strokes say nothing by themselves."""


def _without_strokes(first: str, last: str) -> str:
    """Give a range of characters for a pattern's set, with a gap at each stroke."""
    gaps = sorted({ord(stroke) for stroke in _STROKES if first <= stroke <= last})
    ends = zip([ord(first) - 1, *gaps], [*gaps, ord(last) + 1], strict=True)
    return "".join(f"{chr(low + 1)}-{chr(high - 1)}" for low, high in ends if high - low > 1)


_SAYS = "".join(_without_strokes(*ends) for ends in ("ぁゖ", "ァヺ", "一龥", "가힣"))
# The pattern begins with one set of characters, since the matcher can skip to those.
_WORD = re.compile(
    rf"[{_SAYS}ｦ-ﾟ0-9０-９A-Za-hjkm-zＡ-Ｚａ-ｚ>＞↓](?:(?<=[ぁ-ヺ一-힣])"
    r"|(?<=([ｦ-ﾟ]))(?!\1)[ｦ-ﾟ]{2}|(?<=[0-9０-９↓])[0-9０-９]|(?<=[>＞])[>＞]\d"
    r"|(?<=[A-Za-zＡ-Ｚａ-ｚ])[A-Za-zＡ-Ｚａ-ｚ])"
)
_SPEECH_BEGINS = re.compile(r"(?:\w+ )*\S*\Z")
_SPEECH_ENDS = re.compile(r"\S*(?:[ 　]+[\w、。！？!?…‥「」『』～♪]+(?!\S))*")


def _is_drawn(line: str) -> bool:
    """Artists nudge a line by mixing the two widths of space, which prose never does."""
    return "　 " in line or " 　" in line or _DRAWN.search(line) is not None


def _may_be_part(line: str) -> bool:
    """Say whether a line could belong to a figure that it touches."""
    letters = len(_LETTER.findall(line))
    if _SENTENCE.search(line):
        return letters * 2 < len(line.strip()) or line.startswith(("　　", "　|", "|", "＞　"))
    is_sparse = line[0] in " 　" or letters * 2 <= len(line)
    return (is_sparse and letters <= _LONGEST_SIGN) or bool(_GRID.fullmatch(line))


def _is_a_figure(lines: list[str], drawn: int) -> bool:
    """One drawn line alone is a heading or a divider, unless lines of bare strokes touch it."""
    if drawn > 1:
        return True
    bare = sum(len(_LETTER.findall(line)) * 3 <= len(line.strip()) for line in lines)
    is_a_grid = len(lines) > 2 and len({*map(len, lines)}) == 1 and all(map(_GRID.fullmatch, lines))
    indented = sum(line.startswith("　") and not _SENTENCE.search(line) for line in lines)
    return (drawn == 1 and max(bare, indented) > 1) or is_a_grid or bare > 2


def art_lines(lines: list[str]) -> list[bool]:
    """Say of each line whether it is art, and so must not be wrapped."""
    drawn = [*map(_is_drawn, lines)]
    parts = [
        d or (bool(line.strip()) and _may_be_part(line))
        for d, line in zip(drawn, lines, strict=True)
    ]
    art = [False] * len(lines)
    for is_part, run in groupby(range(len(lines)), parts.__getitem__):
        first, *others = run
        span = slice(first, first + len(others) + 1)
        if is_part and others and _is_a_figure(lines[span], sum(drawn[span])):
            art[span] = [True] * (len(others) + 1)
    # A figure goes on over a line that is empty, or that has only its speech.
    for at in range(1, len(lines) - 1):
        if not art[at] and (art[at - 1] or drawn[at - 1]) and (art[at + 1] or drawn[at + 1]):
            joins = art[at - 1] or art[at + 1]
            if joins and (not lines[at].strip() or lines[at].startswith(("　　", " "))):
                art[at - 1 : at + 2] = [True] * 3
    return art


def blocks_of(body: str) -> list[tuple[bool, str]]:
    """Split a body into runs of art and of prose. Joined again, the texts are the body."""
    if "\n" not in body:
        return [(False, body)]
    lines = body.split("\n")
    if all(map(_is_drawn, lines)):  # as most art is
        return [(True, body)]
    runs = groupby(zip(art_lines(lines), lines, strict=True), lambda each: each[0])
    *blocks, last = [(is_art, "\n".join(line for _, line in run)) for is_art, run in runs]
    return [*((is_art, text + "\n") for is_art, text in blocks), last]


def is_art(body: str) -> bool:
    """Say whether any of the body is art."""
    return any(is_art for is_art, _ in blocks_of(body))


def speech_in(art: str) -> str:
    """Give what is said beside a figure, with its punctuation, and little of the figure."""
    said, done, ended = [], 0, f"{art}\n"
    while first := _WORD.search(art, done):
        top, bottom = art.rfind("\n", 0, first.start()) + 1, ended.find("\n", first.start())
        *_, last = _WORD.finditer(art, first.start(), bottom)
        start = _SPEECH_BEGINS.search(art, max(first.start() - 20, top), first.start())
        end = _SPEECH_ENDS.match(art, last.end(), bottom)
        assert start and end
        said.append(art[start.start() : end.end()])
        done = bottom
    return "\n".join(said)


def without_art(body: str) -> str:
    """Keep only a body's words, including the speech beside a figure."""
    texts = (speech_in(text) + "\n" if is_art else text for is_art, text in blocks_of(body))
    return "\n".join(filter(str.strip, "".join(texts).split("\n")))
