"""Finding what a die brings, as a GM lists it: `01-30 失敗`, `1,3,5：雨`, `50以上で成功`."""

import re
from dataclasses import dataclass, replace
from itertools import islice, pairwise, takewhile
from typing import NamedTuple

from pbp.anchors.answers.free_text import as_typed
from pbp.anchors.language import words
from pbp.anchors.language.lazy import lazily
from pbp.anchors.language.times import times_in, without_times
from pbp.anchors.language.words import fold, one_of
from pbp.anchors.model.table import OutcomeTable, Row, Span

_MOST_ROWS = 200
_OTHERWISE = {word: other for word, [other] in words.table("opposites").items()}


_N = r"-?[0-9]{1,3}(?![0-9])"
_TO = rf" ?(?:[-~ー―‐–]|{one_of('starting_at')}) ?"
_BOUND = one_of("or_more", "or_less", "above", "under")
_SPAN = rf"(?:{_N}(?:{_TO}{_N}(?:まで)?| ?{_BOUND}(?: ?{_N} ?{_BOUND})?|[-~](?![^ :→=]))?|~{_N})"
_SPANS = rf"{_SPAN}(?:(?:[,、・と]|か|, | ?or ?){_SPAN}){{0,20}}"
_KINDS = "|".join(f"(?P<{name}>{one_of(name)})" for name in ("odd", "even", "doubles", "otherwise"))
_LINKS = rf"(?: ?{one_of('row_links')})*+"
_SUBJECT = one_of("comma", "row_subjects")
_ROW = lazily(
    rf"(?:^|(?<=[\s(/,、。・|│┃【\[:※*◆◇■□●○])|(?={_SUBJECT}))(?<![↓>下] )"
    rf"(?P<die>{_SUBJECT}[がはの가이 ]?)?"
    rf"(?:(?P<spans>{_SPANS})(?!:[0-9]{{2}}|d[0-9])|(?:{_KINDS})(?: ?\([^()]{{1,30}}\))?)"
    rf"(?P<links>{_LINKS}) *+(?![↓>])(?!(?<! )の)(?=\S)",
    re.IGNORECASE,
)
_LABEL_FIRST = lazily(
    rf"(?:^|(?<=[ /、]))[・*]?(?P<label>[★☆?\w](?<![0-9])[^\s:(↓>/]{{0,15}}?)(?: ?[:→=(…]+ ?| +)"
    rf"(?P<spans>{_N}(?:{_TO}{_N}| ?{_BOUND}))\)?(?= |/|、|\Z)"
)
_LABEL_ENDS = lazily(r"  |[|│┃↓。※]|\. |>>| 下[0-9]| 直下")
_ONE_SPAN = lazily(rf"(?P<open>~)?(?P<low>{_N})(?:{_TO}(?P<high>{_N})|(?P<on>[-~]))?")
_BOUNDED = lazily(
    rf"({_N}) ?(?:({one_of('or_more')})|({one_of('above')})"
    rf"|({one_of('or_less')})|{one_of('under')})"
)
_NO_LABEL = words.pattern(
    "comma", "seconds", "board_dice", "numbers", "units", "counts_as", "voting"
)
_A_DIE = words.pattern("comma", "seconds", "board_dice", "numbers", "anchor")
_A_BONUS = lazily(rf"(?:{one_of('modifying')})?[-+×][0-9]+(?:{one_of('modifying')}|\W)*\Z")
_NO_OUTCOME = (_A_DIE, _A_BONUS, words.pattern("reckoned", before="(?:0+|100|最[大小高低]) ?"))
_LIKE_A_ROW = lazily(r" *(?:[0-9]{2,3}|[0-9][-~,・][0-9]+)(?![0-9d+]|は0)(?![-~][0-9]+[^ :0-9])\W")
_ADDS = words.pattern("additionally")
_OVERRIDES = words.pattern("regardless", before=r"\A\w{0,6}?", after="[ 、,]?")
_ONE_DIGIT = words.pattern("tens", "last_digit")
_CONJUNCTIVE = lazily(r"[,、]\Z|です\Z")


@dataclass(frozen=True)
class FoundTable:
    first_line: int
    last_line: int
    table: OutcomeTable
    words: str
    """The first row as it was written."""
    unread: str = ""
    """A line beside it that begins like a row, and was not read as one."""

    @property
    def needs_a_die(self) -> bool:
        """Whether the rows cover a comma, so that nothing but a die can be meant."""
        rows, spans = self.table.rows, self.table.spans
        if {"odd", "even"} <= {row.kind for row in rows}:
            return True
        starts = any(low is None or low <= 1 for low, _ in spans)
        ends = any(high in (None, 0, 9, 10, 99, 100) for low, high in spans if low != 0)
        return len(spans) > 1 and starts and ends


class _Found(NamedTuple):
    line: int
    start: int
    end: int
    row: Row


def tables_in(body: str) -> tuple[list[FoundTable], str]:
    """Return a post's tables of outcomes, and the post without them."""
    typed = body.split("\n")
    lines = [fold(line) for line in typed]
    runs: list[list[_Found]] = []
    for index, line in enumerate(lines):
        for found in _rows_in(index, line[:2000], typed[index][:2000]):
            if not runs or _begins_anew(runs[-1], found, lines):
                runs.append([])
            runs[-1].append(found)
    tables = []
    for run in (run[_options_above(run) :] for run in runs):
        rows = tuple(found.row for found in run)
        if len(rows) > 1 or (rows and _stands_alone(rows[0])):
            first = lines[run[0].line][run[0].start : run[0].end].strip()
            table = OutcomeTable(_with_the_opposite(rows))
            tables.append(FoundTable(run[0].line, run[-1].line, table, first))
            for index, start, end, _ in reversed(run):
                typed[index] = lines[index] = f"{lines[index][:start]} {lines[index][end:]}"
    tables = [replace(each, unread=_unread_beside(each, lines)) for each in tables]
    return _joined(tables), "\n".join(typed)


def _unread_beside(found: FoundTable, lines: list[str]) -> str:
    beside = lines[max(found.first_line - 1, 0) : found.last_line + 2]
    return next((line.strip()[:40] for line in beside if _LIKE_A_ROW.match(line)), "")


def _begins_anew(run: list[_Found], found: _Found, lines: list[str]) -> bool:
    last = run[-1]
    between = lines[last.line + 1 : found.line]
    if len(run) >= _MOST_ROWS or len(between) > 1 or any(map(str.strip, between)):
        return True
    if found.line > last.line and _ONE_DIGIT.search(lines[found.line][: found.start]):
        return True
    row = found.row
    again = any(each.row.kind == row.kind != "numbers" for each in run)
    restarts = any(span[0] in (0, 1) and span[1] != 0 for span in row.spans[:1]) and any(
        each.row.span_for(1, 0) for each in run
    )
    return again or restarts


def _joined(tables: list[FoundTable]) -> list[FoundTable]:
    """A row for doubles, wherever it stands, belongs to the tables of ranges."""
    loose = [t for t in tables if all(row.kind == "doubles" for row in t.table.rows)]
    if not loose or len(loose) == len(tables):
        return tables
    return [
        replace(each, table=OutcomeTable(each.table.rows + loose[0].table.rows))
        for each in tables
        if each not in loose
    ]


def _stands_alone(row: Row) -> bool:
    return (
        row.kind == "doubles"
        or (row.kind != "numbers" and row.label in _OTHERWISE)
        or any(None in span for span in row.spans)
    )


def _with_the_opposite(rows: tuple[Row, ...]) -> tuple[Row, ...]:
    """Who writes only `50以上で成功` means that the rest fails."""
    ranges = [row for row in rows if row.kind != "doubles"]
    other = _OTHERWISE.get(ranges[0].label) if len(ranges) == 1 else None
    return (*rows, Row(other, kind="otherwise")) if other else rows


def _options_above(run: list[_Found]) -> int:
    """Count the first rows that go up from 1 and lead into no range, as a list does."""
    rows = [found.row for found in run]
    singles = [*takewhile(lambda r: len(r.spans) == 1 and r.spans[0][0] == r.spans[0][1], rows)]
    if len(singles) == len(rows):  # only a die's 0 comes last
        return 0 if len(rows) == 10 and rows[-1].spans == ((0, 0),) else len(singles)
    leads_in = any(low == len(singles) + 1 for low, _ in rows[len(singles)].spans[:1])
    return len(singles) if rows[0].spans == ((1, 1),) and not leads_in else 0


def _rows_in(index: int, line: str, typed: str) -> list[_Found]:
    plain = without_times(line, list(times_in(line))) if ":" in line else line
    heads = [match for match in islice(_ROW.finditer(plain), 40) if _is_a_head(match)]
    heads = [b for a, b in pairwise([None, *heads]) if b and not (a and a.end() == b.start())]
    rows = []
    for match, following in pairwise([*heads, None]):
        assert match
        text = line[match.end() : following.start() if following else None][:100]
        text = _LABEL_ENDS.split(text, maxsplit=1)[0]
        label = _OVERRIDES.sub("", _CONJUNCTIVE.sub("", text.strip(" /,、・【[")))
        label = label if "(" in label else label.partition(")")[0]
        if re.search(r"[\w?○×]", label) and not any(each.match(label) for each in _NO_OUTCOME):
            row = _row(match, as_typed(label, typed))
            start = match.end("die") if match["die"] else match.start()
            rows.append(_Found(index, start, match.end() + len(text), row))
    label_first = [*_LABEL_FIRST.finditer(line)][:20]
    if label_first and not label_first[0].start() and len(label_first) >= len(rows):
        named = (m for m in label_first if not _A_DIE.search(m["label"]))
        return [
            _Found(index, *m.span(), Row(as_typed(m["label"], typed), _spans(m["spans"])))
            for m in named
        ] or rows
    return rows


def _is_a_head(match: re.Match[str]) -> bool:
    """A number that runs on into a word, as in `3日目` or `1～3本`, heads no row."""
    line, end = match.string, match.end("spans")
    if not match["spans"]:
        return match["otherwise"] is None or bool(match["links"]) or line[match.end() - 1] == " "
    apart = match["links"] or line[end] == " "
    if match["spans"].lstrip("-").isdecimal():
        return bool(apart) and not (match["die"] and not match["links"])
    return bool(apart) or not _NO_LABEL.match(line, end)


def _row(match: re.Match[str], label: str) -> Row:
    if match["spans"]:
        return Row(label, _spans(match["spans"]))
    if match["doubles"]:
        return Row(label, kind="doubles", adds=bool(_ADDS.search(label)))
    return Row(label, kind="odd" if match["odd"] else "even" if match["even"] else "otherwise")


def _spans(text: str) -> tuple[Span, ...]:
    return tuple(map(_span, re.findall(_SPAN, text, re.IGNORECASE)))


def _span(text: str) -> Span:
    if bounds := _BOUNDED.findall(text):
        low = high = None
        for digits, or_more, above, or_less in bounds:
            if or_more or above:
                low = int(digits) + bool(above)
            else:
                high = int(digits) - (not or_less)
        return low, high
    match = _ONE_SPAN.match(text)
    assert match
    low, high = int(match["low"]), int(match["high"] or match["low"])
    if match["open"] or match["on"]:
        return (None, low) if match["open"] else (low, None)
    return (high, low) if low > high != 0 else (low, high)
