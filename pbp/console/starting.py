"""A new campaign from a form: prepared, practised, or checked against its board and run."""

import asyncio
from pathlib import Path

import tomlkit
from aiohttp import web

from pbp.catalogue import LANGUAGES
from pbp.console.forms import SentForm
from pbp.console.guard import audience_of, language_of
from pbp.console.preparing import working_copy
from pbp.console.replies import CAMPAIGNS, PRACTICE, Body, are_you_sure, campaign_path, takes_a_form
from pbp.errors import BadInput, Failure
from pbp.files import decode_text, parse_toml
from pbp.games.registry import GAMES, CampaignFile, parse_campaign
from pbp.games.starter import starter
from pbp.host import shelf
from pbp.host.check import check_board
from pbp.host.settings import editing
from pbp.host.settings.config import check_name
from pbp.host.settings.customs import check_against_game
from pbp.messages import Message
from pbp.practice.room import PRACTICE_SETTINGS

routes = web.RouteTableDef()


def _campaign_text(form: SentForm, language: str) -> str:
    rules, _, name = form["rules"].partition("/")
    if form.file:
        text = decode_text(form.file, form.file_name)
        parse_toml(Path(form.file_name), text)  # for its errors, which name the line and the mend
    elif rules in GAMES and name in ("", *GAMES[rules].starters) and language in LANGUAGES:
        text = starter(rules, language, name)
    else:
        raise BadInput("console.problem.choose_a_game")
    document = tomlkit.parse(text)
    if form["title"]:
        document["title"] = form["title"]
    if not form.file and GAMES[rules].seat_counts and (seats := form.number("seats")):
        document["seats"] = seats
    return tomlkit.dumps(document)


def _read(request: web.Request, text: str, name: str = "") -> CampaignFile:
    source = request.app[CAMPAIGNS].config.path.with_name(Path(name).name or "campaign.toml")
    return parse_campaign(source, parse_toml(source, text))


async def _start(
    request: web.Request, name: str, file: CampaignFile, form: SentForm, text: str | None
) -> Body:
    """With no `text`, the campaign has been prepared and so has its file."""
    campaigns = request.app[CAMPAIGNS]
    settings: dict[str, object] = {key: form[key] for key in ("gm_trip", "reading") if form[key]}
    settings |= {"posting": form["posting"] or "paste", "accept_terms": bool(form["accept_terms"])}
    if not form["thread"]:
        raise BadInput("console.problem.give_the_thread")
    proposed = editing.propose(
        campaigns.config.path,
        name,
        file.rules,
        form["thread"],
        audience_of(request),
        **settings,
    )
    entry = proposed.entry
    if entry.posting != "paste" and not entry.accept_terms:
        raise BadInput("console.problem.accept_the_terms")
    if file.game.by_hand and not entry.gm_trip:
        raise BadInput("console.problem.give_your_trip")
    check_against_game(entry, file)
    findings = await check_board(campaigns.client, entry, file, proposed.config.database(entry))
    if findings.moved_to and not form["confirmed"]:
        doubt = Message("console.start_at_the_new_address", url=findings.moved_to)
        return are_you_sure(request, form, doubt, thread=str(findings.moved_to))
    if findings.problems:
        raise Failure("console.problem.several", problems=findings.problems)
    proposed.save(text)
    await campaigns.follow(proposed.config)
    if runner := campaigns.runner(name):
        notes = [note for note in findings.notes if ".terminal." not in note.key]
        await runner.transact(lambda session: [*map(session.alert, notes)])
    return {"go": campaign_path(name)}


@routes.post("/new")
@takes_a_form(again=False)
async def _new(request: web.Request, form: SentForm) -> Body:
    campaigns = request.app[CAMPAIGNS]
    text = _campaign_text(form, form["language"])
    file = await asyncio.to_thread(_read, request, text, form.file_name)
    config = shelf.config_now(campaigns)
    name = check_name(form["name"]) if form["name"] else editing.free_name(config, file.title)
    if not form["prepare"]:
        return await _start(request, name, file, form, text)
    await shelf.prepare(campaigns, name, text, audience_of(request))
    return {"go": campaign_path(name, "file")}


@routes.post("/c/{name}/start")
@takes_a_form(again=True)
async def _start_what_is_prepared(request: web.Request, form: SentForm) -> Body:
    copy = working_copy(request)
    return await _start(request, copy.name, await asyncio.to_thread(copy.finished), form, None)


async def _practise(request: web.Request, form: SentForm, text: str) -> Body:
    campaigns, audience, document = (
        request.app[CAMPAIGNS],
        audience_of(request),
        tomlkit.parse(text),
    )
    document["title"] = audience.say("console.practice_title", title=str(document["title"])[:80])
    file = await asyncio.to_thread(_read, request, text := tomlkit.dumps(document))
    name = editing.free_name(shelf.config_now(campaigns), file.title)
    thread = await request.app[PRACTICE].new_thread(file)
    settings = PRACTICE_SETTINGS | {"stand_ins": bool(form["stand_ins"])}
    proposed = editing.propose(
        campaigns.config.path, name, file.rules, str(thread), audience, **settings
    )
    proposed.save(text)
    await campaigns.follow(proposed.config)
    return {"go": campaign_path(name)}


@routes.post("/practise")
@takes_a_form(again=False)
async def _practise_a_starter(request: web.Request, form: SentForm) -> Body:
    document = tomlkit.parse(_campaign_text(form, language_of(request)))
    if plan := GAMES[str(document["rules"])].demo:
        document.update(plan.starter_changes)
    return await _practise(request, form, tomlkit.dumps(document))


@routes.post("/c/{name}/practise")
@takes_a_form(again=True)
async def _practise_a_copy(request: web.Request, form: SentForm) -> Body:
    copy = working_copy(request)
    await asyncio.to_thread(copy.finished)  # for its errors
    text = await shelf.text_to_copy(request.app[CAMPAIGNS], copy.name, copy.text)
    return await _practise(request, form, text)
