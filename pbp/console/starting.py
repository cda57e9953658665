"""A new campaign from a form: checked against its board, saved, and run without a restart."""

from dataclasses import replace
from pathlib import Path

import tomlkit

from pbp.catalogue import LANGUAGES
from pbp.console.forms import SentForm
from pbp.errors import BadInput, Failure
from pbp.files import decode_text, parse_toml
from pbp.games.catalog import GAMES, parse_campaign
from pbp.games.starter import starter
from pbp.host.check import check_board
from pbp.host.service.scheduler import Running
from pbp.host.settings.customs import check_against_game
from pbp.host.settings.editing import propose
from pbp.messages import Audience


def _campaign_text(form: SentForm) -> str:
    rules, _, name = form["rules"].partition("/")
    if form.file:
        text = decode_text(form.file, form.file_name)
        parse_toml(Path(form.file_name), text)  # for its errors, which name the line and the mend
    elif rules in GAMES and name in ("", *GAMES[rules].starters) and form["language"] in LANGUAGES:
        text = starter(rules, form["language"], name)
    else:
        raise BadInput("console.problem.choose_a_game")
    document = tomlkit.parse(text)
    if form["title"]:
        document["title"] = form["title"]
    if not form.file and GAMES[rules].seat_counts and (seats := form.number("seats")):
        document["seats"] = seats
    return tomlkit.dumps(document)


async def start(campaigns: Running, form: SentForm, audience: Audience) -> str:
    """Start the campaign, and give its name."""
    text, path = _campaign_text(form), campaigns.config.path
    file = parse_campaign(
        source := path.with_name(Path(form.file_name).name or "campaign.toml"),
        parse_toml(source, text),
    )
    settings: dict[str, object] = {
        "posting": form["posting"],
        "accept_terms": bool(form["accept_terms"]),
    }
    settings |= {key: form[key] for key in ("gm_trip", "reading") if form[key]}
    proposed = propose(path, form["name"], file.game.name, form["thread"], audience, **settings)
    entry = proposed.entry
    if entry.posting != "paste" and not entry.accept_terms:
        raise BadInput("console.problem.accept_the_terms")
    if file.game.by_hand and not entry.gm_trip:
        raise BadInput("console.problem.give_your_trip")
    check_against_game(entry, file)
    findings = await check_board(campaigns.client, entry, file, proposed.config.database(entry))
    if findings.problems:
        raise Failure("console.problem.several", problems=findings.problems)
    proposed.save(text)
    await campaigns.take_in(proposed.config, entry, replace(file, path=entry.file))
    return entry.name
