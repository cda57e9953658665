"""A thread's own bytes, as its board gave them or somebody saved them."""

import json
from collections.abc import Collection, Sequence
from typing import NamedTuple

from pbp.boards import rawmode
from pbp.boards.lines import Line
from pbp.boards.text import is_served_dat

_PLACEHOLDER = "<>".join(["あぼーん"] * 5).encode("cp932")


class Original(NamedTuple):
    ending: str
    content: bytes
    form: str = "saved"
    """Only a "dat", "rawmode" or "response" can have a post taken out."""

    @classmethod
    def of_lines(cls, lines: Sequence[Line]) -> "Original | None":
        forms, raws = {line.form for line in lines}, [line.raw for line in lines]
        if forms == {"response"}:
            return cls("json", b"[" + b",".join(raws) + b"]", "response")
        if forms not in ({"dat"}, {"rawmode"}):
            return None
        return cls("dat" if "dat" in forms else "txt", b"\n".join([*raws, b""]), forms.pop())

    @classmethod
    def of_file(cls, suffix: str, raw: bytes) -> "Original":
        """A saved page keeps its scripts, so it must not open as a page of the site."""
        ending = suffix.lower().removeprefix(".")
        is_a_dat = is_served_dat(raw) and not rawmode.number_of(raw[:12].decode("latin-1"))
        is_a_line_a_post = is_a_dat and b"\r" not in raw.replace(b"\r\n", b"")
        return cls(
            ending if ending in ("dat", "json") else "txt",
            raw,
            "dat" if is_a_line_a_post else "saved",
        )

    def without(self, numbers: Collection[int]) -> "Original | None":
        """Take the posts out as the board would delete them, or give None where that cannot be."""
        if not numbers:
            return self
        lines = self.content.split(b"\n")
        match self.form:
            case "dat":
                raws = (
                    _PLACEHOLDER if raw and number in numbers else raw
                    for number, raw in enumerate(lines, 1)
                )
                return self._replace(content=b"\n".join(raws))
            case "rawmode":
                starts = tuple(b"%d<>" % number for number in numbers)
                return self._replace(
                    content=b"\n".join(r for r in lines if not r.startswith(starts))
                )
            case "response":
                kept = [each for each in json.loads(self.content) if each["seq"] not in numbers]
                return self._replace(content=json.dumps(kept, ensure_ascii=False).encode())
        return None
