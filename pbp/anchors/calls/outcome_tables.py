"""What a die brings, as a GM lists it by ranges: `01-30 失敗`, `8～0 成功`, `奇数で成功`."""

import re
from dataclasses import dataclass
from itertools import pairwise, takewhile

from pbp.anchors.answers.free_text import as_typed
from pbp.anchors.language import words
from pbp.anchors.language.words import fold

_MOST_ROWS = 200
_ANY = 10**9


def _named(name: str) -> str:
    return f"(?P<{name}>{words.pattern(name).pattern})"


_ROW = re.compile(
    r"(?:^|(?<=[\s(/,、。・|│┃【]))(?<![↓>下] )"
    r"(?:(?P<low>[0-9]{1,3})(?: ?[-~ー] ?(?P<high>[0-9]{1,3})"
    rf"| ?{_named('or_more')}| ?{_named('or_less')}"
    r"|(?P<others>(?:[,、・][0-9]{1,3}){0,9})(?=[ :→=]|で|なら))(?![0-9]|:[0-9]{2})"
    rf"|{_named('odd')}|{_named('even')}|{_named('doubles')})"
    rf"(?: ?{words.pattern('row_links').pattern})*+ *+(?![の0-9↓>])(?=\S)",
    re.IGNORECASE,
)
_LABEL_ENDS = re.compile(r"  |[|│┃↓。]|>>")
_DIE = words.pattern("comma", "seconds", "board_dice", "numbers")


@dataclass(frozen=True)
class Row:
    low: int
    high: int
    label: str
    step: int = 1

    def holds(self, value: int, top: int) -> bool:
        """A range that ends in 0 runs to the die's top, which 0 stands for."""
        if self.step > 1:
            return value % 100 % self.step == self.low
        if self.high == 0:
            return (self.low or top) <= (value or top)
        return self.low <= value <= self.high


@dataclass(frozen=True)
class OutcomeTable:
    first_line: int
    last_line: int
    rows: tuple[Row, ...]

    @property
    def from_zero(self) -> bool:
        return any(row.step == 1 and row.low == 0 and 0 < row.high < _ANY for row in self.rows)

    @property
    def of_one_digit(self) -> bool:
        ranges = [row for row in self.rows if row.step == 1]
        return bool(ranges) and all(row.low < 10 and row.high < 10 for row in ranges)

    def row_for(self, value: int, top: int) -> str:
        """Return the labels of all the rows that hold the value: among several, the GM chooses."""
        return " / ".join(row.label for row in self.rows if row.holds(value, top))


def tables_in(body: str) -> tuple[list[OutcomeTable], str]:
    """Return a post's tables of outcomes, and the post without them."""
    typed = body.split("\n")
    lines = [fold(line) for line in typed]
    runs: list[list[tuple[int, int, int, Row]]] = []
    for index, line in enumerate(lines):
        for start, end, row in _rows_in(line[:2000], typed[index][:2000]):
            if not runs or index - runs[-1][-1][0] > 1 or len(runs[-1]) >= _MOST_ROWS:
                runs.append([])
            runs[-1].append((index, start, end, row))
    tables = []
    for run in runs:
        rows = run[_options_above([row for *_, row in run]) :]
        if len(rows) > 1:
            tables.append(OutcomeTable(rows[0][0], rows[-1][0], tuple(row for *_, row in rows)))
            for index, start, end, _ in reversed(rows):
                typed[index] = lines[index] = lines[index][:start] + lines[index][end:]
    return tables, "\n".join(typed)


def _options_above(rows: list[Row]) -> int:
    """Count the first rows that go up from 1 and lead into no range, as a list does."""
    singles = len(list(takewhile(lambda row: row.low == row.high, rows)))
    if singles == len(rows):
        return singles
    leads_in = rows[singles].step == 1 and rows[singles].low == singles + 1
    return singles if rows[0].low == 1 and not leads_in else 0


def _rows_in(line: str, typed: str) -> list[tuple[int, int, Row]]:
    rows = []
    for match, following in pairwise([*list(_ROW.finditer(line))[:20], None]):
        assert match
        text = line[match.end() : following.start() if following else None][:100]
        text = _LABEL_ENDS.split(text, maxsplit=1)[0]
        label = text.strip(" /,、・【")
        label = label if "(" in label else label.partition(")")[0]
        if re.search(r"\w", label) and not _DIE.match(label):
            row, end = _row(match, as_typed(label, typed)), match.end() + len(text)
            rows.append((match.start(), end, row))
            others = map(int, re.findall("[0-9]+", match["others"] or ""))
            rows += [(end, end, Row(other, other, row.label)) for other in others]
    return rows


def _row(match: re.Match[str], label: str) -> Row:
    if not match["low"]:
        return Row(int(bool(match["odd"])), _ANY, label, 11 if match["doubles"] else 2)
    low = int(match["low"])
    if match["or_less"]:
        return Row(-_ANY, low, label)
    return Row(low, _ANY if match["or_more"] else int(match["high"] or low), label)
