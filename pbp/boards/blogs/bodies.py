"""Which of the lines below a heading are its post, and which the blog's own."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise, takewhile
from typing import NamedTuple

from pbp.boards.blogs.headings import Heading
from pbp.boards.blogs.lines import Block, Line

_HOLDS_ART = re.compile(r"(?<![a-z])(?:aa|ascii|art)(?![a-z])")
_NEVER_A_POST = frozenset(("aside", "footer", "h1", "h2", "h3", "h4", "nav", "ol", "ul"))
_THE_BLOGS_OWN = re.compile(
    r"\W{0,3}(?:(?:元スレ|転載元|引用元)\W.*|関連記事|スポンサー(?:ド?リンク|サイト)|(?:この記事への)?コメント"
    r"(?:一覧)?\W*\d*|前へ\W+(?:\w+\W+)?次へ)\W{0,3}"
)


class Body(NamedTuple):
    text: str
    left: list[Line]
    """These lines stand between the post and the next heading."""


def _continues(block: Block, opening: Block | None) -> bool:
    """Say whether an element that follows a body's first is more of that body."""
    if opening and block.kind == opening.kind:
        return True
    is_plain = not block.label and block.tag not in _NEVER_A_POST and opening is None
    return is_plain or block.tag == "pre" or bool(_HOLDS_ART.search(block.label))


def _joined(lines: Sequence[Line], spaces_paragraphs: bool) -> str:
    parts = []
    for above, line in zip([None, *lines], lines, strict=False):
        tags = {each.blocks[-1].tag for each in (above, line) if each and each.blocks}
        if spaces_paragraphs and above and tags == {"p"} and above.blocks != line.blocks:
            parts.append("")
        parts.append("" if line.is_blank else line.text)
    return "\n".join(parts).strip("\n")


def bodies_under(headings: Sequence[Heading], lines: Sequence[Line]) -> list[Body]:
    ends = [*(heading.first for heading in headings[1:]), len(lines)]
    belows = [[*lines[h.last + 1 : end]] for h, end in zip(headings, ends, strict=True)]
    # What follows every heading alike is a button, such as 返信.
    rests = {re.sub(r"\d+", "", Line(heading.rest).text) for heading in headings}
    if rests_begin_bodies := len(rests - {""}) > len(headings) / 2:
        for heading, below in zip(headings, belows, strict=True):
            below.insert(0, lines[heading.last]._replace(marked=heading.rest.removeprefix("　")))
    firsts = [next((line for line in below if not line.is_blank), None) for below in belows]
    plain = sum(not line.is_styled for line in firsts if line)
    styled = not rests_begin_bodies and plain * 4 <= len(headings)
    shared = Counter(block for heading in headings for block in lines[heading.last].blocks)
    # Where no paragraph has a second line, each is a line and not a paragraph.
    spaces_paragraphs = any(
        above.blocks == line.blocks for below in belows[:-1] for above, line in pairwise(below)
    )

    def body(heading: Heading, below: list[Line], first: Line | None) -> Body:
        around = lines[heading.last].blocks
        opening = (
            next((block for block in first.blocks if block not in around), None) if first else None
        )
        home = first.blocks[: first.blocks.index(opening)] if first and opening else None
        home = (first.blocks if first else around) if home is None else home
        is_its_own = bool(home) and shared[home[-1]] == 1 and len(headings) > 1

        may_be_plain = not (styled and first and first.is_styled)

        def belongs(line: Line) -> bool:
            if line.is_blank:
                return True
            if (home and home[-1] not in line.blocks) or (
                line is not first and not is_its_own and _THE_BLOGS_OWN.fullmatch(line.text)
            ):
                return False
            inside = next((block for block in line.blocks if block not in home), None)
            if inside is not None and inside == opening:
                return True
            if inside is None:
                return opening is None and (is_its_own or line.is_styled or may_be_plain)
            is_alike = line.is_styled or may_be_plain
            return (is_its_own and opening is None) or (_continues(inside, opening) and is_alike)

        own = [*takewhile(belongs, below)]
        left = [line for line in below[len(own) :] if not line.is_blank]
        return Body(_joined(own, spaces_paragraphs), left)

    return [*map(body, headings, belows, firsts)]
