"""The tags of a draft's passages, by which later steps find them. Drafts store these."""

from pbp.render.layout import STORY
from pbp.store.rows import OutboxRow
from pbp_engine.play import Told

CALL = "call"
ENDING = "ending"
REMINDER = "reminder"
"""No revision keeps a passage with one of these three tags."""
TAKEN = "taken"
"""This tags a line that only says whose post was taken, which is not worth a post."""
AGAIN = "again"
"""This tags what is said only because a call is put again."""
STANDING = "standing"
NIGHT = "night"
"""These two tag passages of which only the latest is true."""
_DRAFTED = "written "


def of_event(told: Told) -> str:
    return f"{told.scene}#{told.index}"


def scene_of(tag: str | None) -> str:
    """Give the scene whose event has this tag, or an empty text for any other tag."""
    return tag.rpartition("#")[0] if tag else ""


def of_drafted_call(call_id: int | None) -> str:
    """Make the tag of a passage that opens this call once the thread shows it."""
    return f"{_DRAFTED}{call_id}"


def drafted_call_of(tag: str | None) -> int | None:
    return int(tag.removeprefix(_DRAFTED)) if tag and tag.startswith(_DRAFTED) else None


def story_in(row: OutboxRow) -> str:
    """Give the GM's own words in a draft."""
    return "\n".join(text for text, tag in row.passages if tag == STORY)
