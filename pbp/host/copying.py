"""A campaign file for a new campaign, with what the GM has added to the books in play."""

import tomllib
from typing import Any

from pbp.files.rewriting import rewritten
from pbp.host.session import Session
from pbp_engine.books.sheets import Entry, spelt
from pbp_engine.books.system import FileSheet


def _as_written(entry: Entry) -> Any:
    keys = entry.model_dump(mode="json", exclude_defaults=True)
    is_bare = keys.keys() <= {"value"} and type(entry.value) is int
    return entry.value if is_bare else keys


def with_additions_of_play(session: Session, text: str) -> str:
    """Add to a file's text the sheets and values that it lacks, as they stand now.

    Checks in the file may need them. What the file states keeps the number that it starts with.
    """
    if not (session.file.game.directing and session.store.thread()):
        return text
    books, data = session.books, tomllib.loads(text)
    lent = {sheet for sheet, _ in books.ruled.values}
    stated = {FileSheet.model_validate(each).name: each for each in data.get("sheet", [])}
    for name, sheet in books.sheets.items():
        if name in lent:
            continue
        written = stated.get(spelt(name, stated) or name)
        if written is None:
            written = {"name": name, **({"secret": True} if sheet.secret else {})}
            data.setdefault("sheet", []).append(written)
        spec = FileSheet.model_validate(written)
        lacking = {k: v for k, v in sheet.values.items() if not (v.turns or spelt(k, spec.values))}
        if lacking and isinstance(written.get("values"), str):  # a pasted block cannot be added to
            lacking = spec.values | lacking
            written |= {"values": {}, **({"secret": True} if spec.secret else {})}
        for key, entry in lacking.items():
            written.setdefault("values", {})[key] = _as_written(entry)
    if books.status and "status" not in data:
        data["status"] = books.status
    return rewritten(text, data)
