"""The Grail War as the host meets it."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from pbp.anchors.model.form import Request
from pbp.games.game import BattleQuery, Demo, Game, Party, Plan, Played, Report
from pbp.games.grail import foresight, naming, views
from pbp.games.grail.changes import changes_between
from pbp.games.grail.forms import GrailGuide
from pbp.games.grail.naming import find_camp, find_character, stance_named
from pbp.games.grail.standins import GrailStandIns
from pbp.render.wording import Wording
from pbp_engine.asks import Answers, Ask, Choice, Question, Requests, options
from pbp_engine.books.orders import Advancing, Order
from pbp_engine.books.sheets import Books, spelt
from pbp_engine.books.system import System
from pbp_engine.grail import reloading
from pbp_engine.grail.campaign import GrailCampaign
from pbp_engine.grail.directing import order_place
from pbp_engine.grail.ledger import ledger
from pbp_engine.grail.pasted import sheet_in
from pbp_engine.grail.roster import Extra
from pbp_engine.grail.ruleset import Grail
from pbp_engine.grail.starting import start
from pbp_engine.grail.stats import STATS
from pbp_engine.grail.vetting import vet
from pbp_engine.grail.war import War
from pbp_engine.message import Illegal
from pbp_engine.play import Edit, Progress, Record, look_ahead

if TYPE_CHECKING:
    from pbp.games.registry import CampaignFile
    from pbp.games.simulating import Simulation

_TOPICS = {
    **dict.fromkeys(("action", "scout_target", "raid_target", "craft_target", "talk"), "choice"),
    **dict.fromkeys(("meeting", "onlooker", "line_up", "stat", "third_choice"), "choice"),
    **dict.fromkeys(("hopeless", "requests", "escape", "rescue"), "choice"),
    **dict.fromkeys(("help", "reaction", "trigger", "prologue_choice"), "choice"),
    **dict.fromkeys(("power", "power_target"), "choice"),
    **dict.fromkeys(("tables", "chance", "third", "result", "roll"), "roll"),
    **dict.fromkeys(("free_action", "prologue_words"), "text"),
}
_AND = re.compile("[+＋]")


class _Directing:
    ending = None

    def system(self, state: War) -> System:
        return state.setup.system

    def place(self, state: War, ahead: int) -> str:
        place, nth = state.slot
        return order_place(place, nth + ahead)

    def vet(self, order: Order) -> None:
        if isinstance(order, Advancing):
            raise Illegal("grail.days_pass_by_themselves")


class GrailGame(Game[War]):
    name = "grail"
    rules = Grail()
    topics = _TOPICS
    dice = ("trip", "trip+comma", "digest", "comma", "board")
    directing = _Directing()
    demo = Demo(GrailStandIns)
    battle_events = ("BattleBegan",)
    scenes = ("battle", "meeting")
    steps = ("events", "action", "talk", "mana")
    free_edits = True

    def start(self, data: Mapping[str, Any]) -> War:
        return start(GrailCampaign.model_validate(data))

    def form_guide(self, file: Mapping[str, Any], language: str) -> GrailGuide:
        return GrailGuide(file, language)

    def vet(self, data: Mapping[str, Any], played: Played) -> None:
        """The file of a war under way may name the sheets and values that were added in play."""
        war = self.start(data)
        try:
            vet(war)
        except Illegal:
            if (now := played(self)) is None:
                raise
            war.books.sheets = now.books.sheets | war.books.sheets
            for key in war.characters.keys() & now.characters.keys():
                own = war.characters[key].own
                own.values = now.characters[key].own.values | own.values
            vet(war)

    def changes(self, old: Mapping[str, Any], new: Mapping[str, Any]) -> list[Edit]:
        return reloading.between(*map(GrailCampaign.model_validate, (old, new)))

    def edits(self, state: War, subject: str, settings: Sequence[tuple[str, Any]]) -> list[Edit]:
        camp = find_camp(state, subject)
        changes = []
        for key, value in settings:
            path = key.split(".", 1)
            if path[0] == "stances" and len(path) == 2:
                path[1], value = find_camp(state, path[1]).name, stance_named(value)
            changes.append(Edit(("camp", camp.name, *path), value))
        return changes

    def pasted(self, state: War, block: str, name: str | None) -> list[Edit]:
        """A block with the six stats is a character: one of the war's, or else a new extra."""
        sheet = sheet_in(block, state.setup.ranks)
        if len(sheet.get("stats", ())) < len(STATS):
            return []
        stated = sheet.pop("name", None)
        if not (name := name or stated):
            raise Illegal("books.name_the_sheet")
        if key := spelt(name, state.characters):
            known, keys = state.characters[key], sheet.pop("stats") | sheet
            in_order = sorted(keys, key=lambda each: each == "mana")
            return [Edit(("character", known.origin, known.role, k), keys[k]) for k in in_order]
        is_a_servant = "true_name" in sheet or int(float(sheet["stats"]["np"])) > 0
        extra = {**sheet, "name": name, "role": "servant" if is_a_servant else "master"}
        return [Edit(("extra",), Extra.model_validate(extra).model_dump(mode="json"))]

    def cast(self, state: War) -> list[tuple[str, str]]:
        return [(key, each.role) for key, each in state.characters.items() if not each.camp.out]

    def contract(self, state: War, servant: str, master: str | None) -> Edit:
        key = master and find_character(state, master, "master").key
        return Edit(("contract", find_character(state, servant).key), key)

    def books(self, state: War, wording: Wording) -> Books:
        return ledger(state)

    def changes_told(self, before: War, after: War, wording: Wording) -> list[str]:
        return changes_between(before, after, wording)

    def insertion(
        self, state: War, scene: str, subjects: Sequence[str], *, waits: bool, at_home: bool = False
    ) -> Edit:
        """A side is a camp, which picks its own line-up, or its fighters with `+` between them."""
        camps, teams = [], []
        for typed in subjects:
            is_composed = typed not in (*state.camp_names, *state.characters) and _AND.search(typed)
            names = filter(str.strip, _AND.split(typed)) if is_composed else ()
            team = [find_character(state, each) for each in names]
            if gone := next((each for each in team if each.camp.out), None):
                raise Illegal("grail.has_fallen", name=gone.key)
            leaders = [each.camp for each in sorted(team, key=lambda each: not each.camp.player)]
            camps.append(leaders or [find_camp(state, typed)])
            teams.append([*dict.fromkeys(each.key for each in team)])
        if set(camps[0]) & set(camps[1]):
            raise Illegal("grail.two_camps")
        if scene != "battle" and (at_home or any(teams)):
            raise Illegal("grail.only_a_battle")
        interlude = {"kind": scene, "camps": [each[0].name for each in camps], "waits": waits}
        return Edit(("insert",), interlude | {"teams": teams, "at_home": at_home})

    def skipping(self, state: War, step: str | None) -> Edit:
        return Edit(("skip",), step or state.step)

    def plans(self, progress: Progress[War], record: Record) -> list[Plan]:
        war, question = progress.state, progress.question
        battle = question and re.match(".*/battle/[^/]+", question.place)
        if not (battle or foresight.has_plans(war)):
            return []

        def guess(state: War, asked: Question) -> Answers | None:
            in_the_battle = battle and asked.place.startswith(battle[0])
            goes_on = state.day == war.day and (in_the_battle or foresight.has_plans(state))
            return foresight.quiet_answers(state, asked) if goes_on else None

        ahead = look_ahead(self.rules, progress.checkpoints[-1], record, guess)
        given = {place: answer for taken in ahead for place, answer in taken.given.items()}
        plans = []
        for taken in (each for each in ahead if each.question.asks[0].presumed):
            ask, fixed = taken.question.asks[0], taken.question.place in taken.recorded
            if ask.topic == "action" and ask.place.startswith(f"day{war.day}/"):
                assert isinstance(ask, Choice)
                then = (each.place for each in ask.option(given[ask.place]).then)
                plans.append(
                    Plan(ask, {p: given[p] for p in (ask.place, *then) if p in given}, fixed)
                )
            elif battle and ask.place == f"{battle[0]}/reply":
                assert isinstance(ask, Choice)
                replies = {} if fixed else ask.about["replies"]
                assert isinstance(replies, dict)
                whole = replace(ask, options=options(*STATS))
                plans.insert(0, Plan(whole, {ask.place: given[ask.place]}, fixed, replies))
        return plans

    def names(self, state: War, wording: Wording, ask: Ask[Any], key: str) -> tuple[str, ...]:
        return naming.option_names(state, wording, ask, key)

    def requests(self, state: War, wording: Wording, ask: Requests | None) -> tuple[Request, ...]:
        return naming.requests(state, wording, ask)

    def public_view(self, state: War, wording: Wording) -> str:
        return views.public_view(state, wording)

    def gm_view(self, state: War, wording: Wording) -> str:
        return views.gm_view(state, wording)

    def parties(self, state: War, wording: Wording) -> list[Party]:
        return views.parties(state, wording)

    def scores(self, state: War, wording: Wording, *, secrets: bool) -> dict[str, int]:
        camps = (camp for camp in state.standing if camp.servant and (secrets or camp.player))
        return {camp.name: camp.mana for camp in camps}

    def whose(self, ask: Ask[Any], wording: Wording) -> str | None:
        if acting := re.search("/by/([^/]+)/[^/]+/target$", ask.place):
            return acting[1]
        return str(ask.about["camp"]) if "camp" in ask.about else None

    def odds(self, wording: Wording, question: Question) -> list[tuple[str, float]]:
        for ask in question.asks:
            if isinstance(chances := ask.about.get("chances"), dict):
                return [(wording.word(stat, "stat"), chance) for stat, chance in chances.items()]
            if isinstance(rate := ask.about.get("rate"), int):
                return [("", rate)]
        return super().odds(wording, question)

    def simulate(self, file: "CampaignFile", simulation: "Simulation") -> Report:
        from pbp.games.grail.balance import balance

        return balance(file.data, simulation)

    def battle_odds(self, file: "CampaignFile", query: BattleQuery) -> Report:
        from pbp.games.grail.odds import work_out

        return work_out(self.start(file.data), file.wording, query)


GAME = GrailGame()
