"""The rows of a check or a table, and which of them a roll brings."""

import math
import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import combinations, pairwise
from typing import Any, NamedTuple

from pbp_engine.books.changes import Changes
from pbp_engine.books.sheets import key_of
from pbp_engine.expressions.binding import Lookup, bind
from pbp_engine.expressions.syntax import fold_each, parse
from pbp_engine.message import Illegal
from pbp_engine.schema import Name, Strict

FACTS = {
    "total": ("合計", "합계"),
    "die": ("出目", "눈"),
    "doubles": ("ゾロ目", "더블"),
    "margin": ("差", "차이"),
    "success": ("成功", "성공"),
    "failure": ("失敗", "실패"),
    "win": ("勝ち", "승리"),
    "lose": ("負け", "패배"),
    "draw": ("引き分け", "무승부"),
}
"""A row can use these facts of its roll, each by its English, Japanese or Korean name."""
FACT_NAMED = {word: fact for fact, words in FACTS.items() for word in (fact, *words)}

_OTHERWISE = ("otherwise", "それ以外", "그외")
_VERDICTS = ("success", "failure", "win", "lose", "draw")
_N = r"-?[0-9]{1,18}"
_SPAN = re.compile(rf"({_N})(?: ?[-~〜] ?({_N}))?")
_BOUND_AFTER = re.compile(r"(.+?) ?(以上|이상|以下|이하|未満|미만|[-+~〜])")
_SIGN_OF = {"以下": "<=", "이하": "<=", "未満": "<", "미만": "<"}
_BOUND = re.compile(rf"([<>])(=?) ?({_N})")

Span = tuple[float, float]


class Effects(Strict):
    """What a row or a trigger says and does."""

    text: str = ""
    set: Changes = ()
    roll: Name | None = None


class Row(Effects):
    also: bool = False
    """True if the row comes on top of another, and takes the place of none."""

    @classmethod
    def in_keys(cls, data: Any) -> Any:
        """A row may be given as its text alone."""
        return {"text": data} if isinstance(data, str) else data


class When(NamedTuple):
    """A row's key is spans of the total, or a condition, or neither: then it is for the rest."""

    spans: tuple[Span, ...] = ()
    condition: str | None = None

    @property
    def is_exception(self) -> bool:
        """A condition such as doubles outweighs the numbers and the plain verdicts."""
        return (
            bool(self.condition) and FACT_NAMED.get(key_of(self.condition or "")) not in _VERDICTS
        )


@lru_cache(maxsize=4096)
def when(key: str) -> When:
    folded = fold_each(key := key.strip())
    if key_of(key) in _OTHERWISE:
        return When()
    spans = [_SPAN.fullmatch(part.strip()) for part in folded.split(",")]
    if all(spans):
        # A d100 shows 100 as 00.
        ends = [[100 if n == "00" else int(n) for n in s.groups(s[1])] for s in spans if s]
        if any(least > most for least, most in ends):
            raise Illegal("books.from_00" if folded.startswith("00") else "books.bad_span", key=key)
        return When(tuple((least, most) for least, most in ends))
    if after := _BOUND_AFTER.fullmatch(folded):
        key = _SIGN_OF.get(after[2], ">=") + key[: after.end(1)]
    elif folded.startswith(("~", "〜")):
        key = "<=" + key[1:]
    if bound := _BOUND.fullmatch(fold_each(key).replace("≦", "<=").replace("≧", ">=")):
        edge = int(bound[3]) + (0 if bound[2] else 1 if bound[1] == ">" else -1)
        return When(((edge, math.inf) if bound[1] == ">" else (-math.inf, edge),))
    return When(condition=parse("total" * (fold_each(key)[:1] in "<>=≦≧≤≥≠!") + key).typed)


def spans_in(keys: Sequence[str]) -> list[Span]:
    return sorted(span for key in keys for span in when(key).spans)


def refuse_overlaps(spans: Sequence[Span]) -> None:
    """A span may lie inside one with an open end, as `90以上` does in `50以上`."""
    closed = [span for span in spans if math.isfinite(span[0] + span[1])]
    opens = [span for span in spans if span not in closed] if len(closed) < len(spans) else []
    pairs = [*pairwise(closed), *combinations(opens, 2)]
    for (least, most), (start, end) in (*pairs, *((a, b) for a in opens for b in closed)):
        nested = math.isinf(most - least) and least <= start and end <= most
        nested = nested or (math.isinf(end - start) and start <= least and most <= end)
        if start <= most and least <= end and (not nested or (least, most) == (start, end)):
            shared = max(least, start) if math.isfinite(max(least, start)) else min(most, end)
            raise Illegal("books.rows_overlap", number=int(shared))


def gaps(spans: Sequence[Span], least: int, most: int) -> Iterator[range]:
    """Yield the numbers from `least` to `most` that no span holds."""
    for start, end in (*spans, (most + 1, most + 1)):
        if start > least and least <= most:
            yield range(least, int(min(start, most + 1)))
        least = int(min(max(least, end + 1), most + 1))


def rows_for(rows: dict[str, Row], total: object, lookup: Lookup) -> list[str]:
    """Give the keys of the rows that a roll brings: one at most, and those that come on top."""

    def width(key: str) -> tuple[float, ...] | None:
        held = (s for s in when(key).spans if isinstance(total, int) and s[0] <= total <= s[1])
        return next(((end - start, -start, end) for start, end in held), None)

    def holds(key: str) -> bool:
        condition = when(key).condition
        return bool(bind(condition, lookup).value) if condition else width(key) is not None

    holding = [key for key in rows if holds(key)]
    main = [key for key in rows if not rows[key].also]
    ranked = sorted(
        (key for key in holding if not rows[key].also),
        key=lambda key: (not when(key).is_exception, width(key) or ()),
    )
    ranked += [key for key in main if when(key) == When()]
    if not ranked and isinstance(total, int) and len(spans := spans_in(main)) > 1:
        # A modifier may carry the total past the last row, which then holds.
        edge = min(max(total, spans[0][0]), max(end for _, end in spans))
        ranked = [k for k in main if edge != total and any(edge in s for s in when(k).spans)]
    return [*ranked[:1], *(key for key in holding if rows[key].also)]
