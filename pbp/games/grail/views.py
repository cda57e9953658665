"""Where a war stands, for the thread and for the GM."""

from dataclasses import dataclass
from types import SimpleNamespace
from typing import NamedTuple

from pbp.games.game import Party
from pbp.render.wording import Wording
from pbp_engine.books.scope import SheetView, public, views
from pbp_engine.grail.camps import Camp
from pbp_engine.grail.events import Figure
from pbp_engine.grail.house import Stance
from pbp_engine.grail.knowledge import own_values, standing
from pbp_engine.grail.ledger import ledger
from pbp_engine.grail.sides import figure
from pbp_engine.grail.skills import Skill
from pbp_engine.grail.war import War


class Dossier(NamedTuple):
    """A dossier is what the thread has learned of another camp."""

    camp: str
    figures: list[Figure]
    true_names: list[str]
    skills: list[Skill]
    sheets: tuple[SheetView, ...]


def _dossier(war: War, camp: Camp) -> Dossier:
    members = camp.members
    return Dossier(
        camp.name,
        [
            figure(each)._replace(stats=each.sheet.stats, penalty=0)
            for each in members
            if each.stats_known
        ],
        [each.sheet.true_name for each in members if each.true_name_known and each.sheet.true_name],
        [s for each in members for s in each.sheet.every_skill if s.name in each.skills_known],
        own_values(war, members),
    )


def _own_sheets(war: War) -> list[SheetView]:
    """Show the GM's sheets that are no character's, such as those of places."""
    return [s for s in views(ledger(war)) if s.name in war.books.sheets] if war.books.sheets else []


def public_view(war: War, wording: Wording) -> str:
    others = (
        camp for camp in (*war.camps, *war.extras) if not (camp.player or camp.out or camp.hidden)
    )
    dossiers = (_dossier(war, camp) for camp in others)
    return wording.say(
        "view.public",
        day=war.day,
        step=war.step,
        last_day=war.last_day,
        figures=[*map(figure, war.player.members)],
        standing=standing(war),
        sheets=public(_own_sheets(war)),
        bonuses=war.books.bonuses,
        dossiers=[each for each in dossiers if any(each[1:])],
    )


@dataclass(frozen=True)
class CampView:
    camp: SimpleNamespace
    cap: int
    figures: list[Figure]
    stances: list[tuple[str, Stance]]
    sheets: list[SheetView]


def _camp_view(war: War, camp: Camp, sheets: dict[str, SheetView]) -> CampView:
    stances = ((rival.name, war.stance(camp, rival)) for rival in war.rivals_of(camp))
    servant, master = (each and each.sheet for each in (camp.servant, camp.master))
    # A GM's own template may use any of these, by the names that they have had since 0.1.0.
    sheet = SimpleNamespace(
        name=camp.name, temperament=camp.temperament, servant=servant, master=master
    )
    shared = ("name", "player", "mana", "seals", "items", "knows", "out", "hidden", "off_stage")
    facts = SimpleNamespace(
        **{key: getattr(camp, key) for key in shared},
        **{
            key: getattr(camp.lead, key)
            for key in ("used", "fought", "stats_known", "true_name_known")
        },
        skills_known=[name for each in camp.members for name in each.skills_known],
        sheet=sheet,
    )
    own = [
        SheetView(each.key, [v for v in sheets[each.key].values if v.name in each.own.values])
        for each in camp.members
        if each.own.values
    ]
    return CampView(
        facts,
        camp.lead.cap,
        [*map(figure, camp.members)],
        [(name, stance) for name, stance in stances if stance],
        [each for each in own if each.values],
    )


def _views(war: War) -> dict[Camp, CampView]:
    has_values = any(each.own.values for each in war.characters.values())
    sheets = {sheet.name: sheet for sheet in views(ledger(war))} if has_values else {}
    return {c: _camp_view(war, c, sheets) for c in (*war.camps, *war.extras) if c.members}


def _say(war: War, wording: Wording, camps: list[CampView], **more: object) -> str:
    blanks: dict[str, object] = dict.fromkeys(("interludes", "skips", "sheets", "bonuses"), ())
    return wording.say("view.gm", day=war.day, step=war.step, camps=camps, **blanks | more)


def gm_view(war: War, wording: Wording) -> str:
    pending = {"interludes": war.interludes, "skips": war.skips, "bonuses": war.books.bonuses}
    return _say(war, wording, [*_views(war).values()], sheets=_own_sheets(war), **pending)


def parties(war: War, wording: Wording) -> list[Party]:
    """A camp has no fields, since its numbers are among the sheets."""

    def party(camp: Camp, view: CampView) -> Party:
        lines = [_say(war, wording, [view]).partition("\n")[2].strip("\n")]
        for sheet in (member.sheet for member in camp.members):
            lines += [
                *(wording.say("part.skill", s=skill) for skill in sheet.every_skill),
                *sheet.notes,
            ]
        out = camp.out or camp.off_stage
        return Party(
            camp.name, camp.mana, camp.player, out, "\n".join(lines), (), secret=not camp.player
        )

    return [party(camp, view) for camp, view in _views(war).items()]
