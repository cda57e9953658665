"""Posts that wait to go out: their text in `drafts`, their `states`, and the GM's `story`."""

from pbp.host.outbox.drafts import (
    CALL,
    ENDING,
    REMINDER,
    add,
    changeable,
    drop_reminder,
    form_of,
    passages_of,
    point_elsewhere,
    previous_bodies,
    queue,
    requeue,
    say_first,
    substitute,
    take_back,
    trip_key,
    waiting,
)
from pbp.host.outbox.states import (
    abandon,
    begin_try,
    carry_over,
    found,
    release,
    retire_serials,
    rewind,
    undo_try,
    withdraw,
)

__all__ = [
    "CALL", "ENDING", "REMINDER", "abandon", "add", "begin_try", "carry_over", "changeable",
    "drop_reminder", "form_of", "found", "passages_of", "point_elsewhere", "previous_bodies",
    "queue", "release", "requeue", "retire_serials", "rewind", "say_first", "substitute",
    "take_back", "trip_key", "undo_try", "waiting", "withdraw",
]  # fmt: skip
