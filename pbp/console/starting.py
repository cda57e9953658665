"""A new campaign from a form: checked against its board, saved, and run without a restart."""

from dataclasses import replace
from pathlib import Path

import tomlkit

from pbp.catalogue import LANGUAGES
from pbp.console.operations import Form
from pbp.errors import BadInput, Failure
from pbp.files import decode_text, parse_toml
from pbp.games.catalog import GAMES, parse_campaign
from pbp.games.starter import starter
from pbp.host.check import check_board
from pbp.host.service.scheduler import Running
from pbp.host.settings.customs import check_against_game
from pbp.host.settings.new_campaign import propose


def _campaign_text(form: Form) -> str:
    if form.file:
        text = decode_text(form.file, form.file_name)
        parse_toml(Path(form.file_name), text)  # for its errors, which name the line and the mend
    elif form["rules"] in GAMES and form["language"] in LANGUAGES:
        text = starter(form["rules"], form["language"])
    else:
        raise BadInput("choose a game and a language")
    document = tomlkit.parse(text)
    if form["title"]:
        document["title"] = form["title"]
    if "seats" in document and not form.file:
        document["seats"] = form.number("seats") or document["seats"]
    return tomlkit.dumps(document)


async def start(campaigns: Running, form: Form) -> str:
    """Returns its name."""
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
    proposed = propose(path, form["name"], file.game.name, form["thread"], **settings)
    entry = proposed.entry
    if entry.posting != "paste" and not entry.accept_terms:
        raise BadInput(
            "the bot posts only where you accept the board's terms, and its owner allows it"
        )
    if file.game.name == "free" and not entry.gm_trip:
        raise BadInput("give your usual trip: your own calls are found by it")
    check_against_game(entry, file)
    findings = await check_board(campaigns.client, entry, file, proposed.config.database(entry))
    if findings.problems:
        raise Failure("; ".join(findings.problems))
    proposed.save(text)
    campaigns.config = proposed.config
    await campaigns.add([(entry, replace(file, path=entry.file))])
    return entry.name
