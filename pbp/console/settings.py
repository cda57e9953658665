"""The settings that a pause or an error may tell the GM to change, so that it can be done here."""

from dataclasses import dataclass
from typing import get_args

from pbp.boards.address import DialectName
from pbp.console.forms import SentForm
from pbp.errors import BadInput
from pbp.host.service.runner import Runner
from pbp.host.service.scheduler import Running
from pbp.host.session import Session
from pbp.host.settings.config import Entry
from pbp.host.settings.customs import check_against_game
from pbp.host.settings.editing import propose_changes

_LIMITS = ("lines", "size", "line_size", "anchors")


@dataclass(frozen=True)
class SettingsPanel:
    thread: str
    dialect: str
    dialects: tuple[str, ...]
    reading: str
    posting: str
    accept_terms: bool
    dice: str
    dice_sources: tuple[str, ...]
    gm_trip: str
    post_interval: str
    """A number of seconds, or nothing where the board's own interval is kept."""
    limits: dict[str, int | None]


def settings_panel(session: Session) -> SettingsPanel:
    entry, game = session.entry, session.file.game
    interval = entry.post_interval
    return SettingsPanel(
        str(session.address),
        entry.dialect or "",
        get_args(DialectName),
        entry.reading,
        entry.posting,
        entry.accept_terms,
        entry.dice,
        game.dice,
        entry.gm_trip or "",
        "" if interval is None else f"{interval.total_seconds():g}",
        {name: entry.limits.get(name) for name in _LIMITS},
    )


def _changes(form: SentForm, entry: Entry) -> dict[str, object]:
    """Only what the GM has changed is written, so the rest of the entry stays as it was typed."""
    typed = form.changed()
    changes: dict[str, object] = {
        key: typed[key] or None
        for key in ("thread", "dialect", "reading", "posting", "dice", "gm_trip")
        if key in typed
    }
    if "accept_terms" in typed:
        changes["accept_terms"] = bool(typed["accept_terms"])
    if "post_interval" in typed:
        seconds = form.number("set.post_interval")
        changes["post_interval"] = None if seconds is None else f"{seconds}s"
    if numbers := {name: form.number(f"set.{name}") for name in _LIMITS if name in typed}:
        limits = {**entry.limits, **numbers}
        changes["limits"] = {name: n for name, n in limits.items() if n is not None} or None
    return changes


async def change_settings(campaigns: Running, runner: Runner, form: SentForm) -> None:
    if not (changes := _changes(form, runner.entry)):
        raise BadInput("gm.nothing_changed")
    proposed = propose_changes(campaigns.config.path, runner.entry.name, changes)
    check_against_game(proposed.entry, runner.file)
    proposed.save()
    await campaigns.take_in(proposed.config, proposed.entry, runner.file)
