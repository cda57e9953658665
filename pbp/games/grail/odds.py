"""A battle between named sheets, worked out without playing it."""

from collections.abc import Sequence
from dataclasses import dataclass

from pbp.errors import BadInput
from pbp.games.game import BattleQuery, Report
from pbp.games.grail.game import camp_names
from pbp.render.wording import Wording
from pbp_engine.grail.events import OddsSet
from pbp_engine.grail.odds import prospects, win_rate
from pbp_engine.grail.sides import Fighter, Matchup, Side
from pbp_engine.grail.stats import STATS, Stat, stat_named
from pbp_engine.grail.war import War
from pbp_engine.message import Illegal, Message
from pbp_engine.schema import suggest

_HEADINGS = (
    Message("grail.terminal.pick"),
    Message("grail.terminal.chance"),
    Message("grail.terminal.best_reply"),
    Message("grail.terminal.by_third"),
)


@dataclass(frozen=True)
class StatPick:
    stat: Stat
    chance: float
    reply: Stat
    rates: dict[Stat, int]


@dataclass(frozen=True)
class Battle:
    matchup: Matchup
    wording: Wording

    def sides_text(self) -> str:
        sides = (self.matchup.ours, self.matchup.theirs)
        return "\n".join(self.wording.tell(side.formed(self.matchup.war)) for side in sides)

    def worked(self, typed: Sequence[str]) -> Report:
        try:
            picks = tuple(stat_named(word) for word in typed)
        except Illegal as error:
            raise BadInput("grail.terminal.bad_stat", problem=error.message) from None
        if len(picks) != 3 or len(set(picks)) != 3:
            raise BadInput("grail.terminal.three_stats")
        matchup = self.matchup
        odds = win_rate(*matchup.forces, picks, matchup.scoring)
        names = matchup.ours.camp.name, matchup.theirs.camp.name
        event = OddsSet(*names, odds, True, matchup.muster.cancelled)
        figures: dict[str, object] = {
            **{key: getattr(odds, key) for key in ("wins", "draws", "losses", "base")},
            **{k: sum(t.amount for t in odds.terms if t.kind == k) for k in ("total", "level")},
            "rate": odds.rate,
            "comparisons": [
                {"stat": row.stat, "ours": row.ours.total, "theirs": row.theirs.total}
                for row in odds.comparisons
            ],
            "terms": [{"kind": t.kind, "source": t.source, "amount": t.amount} for t in odds.terms],
        }
        return Report([figures], preface=f"{self.sides_text()}\n{self.wording.tell(event)}")

    def picks(self) -> list[StatPick]:
        forces, scoring = self.matchup.forces, self.matchup.scoring
        picks = []
        for stat, replies in prospects(*forces, scoring).after_reply.items():
            reply = min((other for other in STATS if other != stat), key=replies.__getitem__)
            thirds = (third for third in STATS if third not in (stat, reply))
            rates = {t: win_rate(*forces, (stat, reply, t), scoring).rate for t in thirds}
            picks.append(StatPick(stat, replies[reply], reply, rates))
        return picks


def work_out(war: War, wording: Wording, query: BattleQuery) -> Report:
    battle = Battle(_matchup(war, wording, query), wording)
    if query.stats is not None:
        return battle.worked(query.stats)
    picks = battle.picks()
    return Report([*map(vars, picks)], _HEADINGS, [*map(_row, picks)], battle.sides_text() + "\n")


def _row(pick: StatPick) -> tuple[object, ...]:
    def named(stat: Stat) -> Message:
        return Message("grail.terminal.stat", stat=stat)

    rates = Message(
        "grail.terminal.rates", rates=[(named(third), rate) for third, rate in pick.rates.items()]
    )
    return named(pick.stat), f"{pick.chance:g}%", named(pick.reply), rates


def _matchup(war: War, wording: Wording, query: BattleQuery) -> Matchup:
    ours, theirs, _, seals, used, home = query
    sides = [
        _side(war, option, names, at_home=option == home)
        for option, names in (("ours", ours), ("theirs", theirs))
    ]
    fighters = [fighter for side in sides for fighter in side.fighters]
    if len(set(fighters)) < len(fighters):
        raise BadInput("grail.terminal.sheet_twice")
    if {f.camp for f in sides[0].fighters} & {f.camp for f in sides[1].fighters}:
        raise BadInput("grail.terminal.both_sides")
    if seals > war.house.seals:
        raise BadInput("grail.terminal.too_many_seals", most=war.house.seals)
    powers = {
        wording.named(power.name): (index, power)
        for index in (1, 0)
        for camp in (sides[index].camp, *sides[index].friends)
        for power in war.powers(camp)
        if power.skill.timing in ("prepare", "roll") and sides[index].takes_part(power)
    }
    for name in dict.fromkeys(used):
        if name not in powers:
            raise BadInput("grail.terminal.cannot_declare", name=name, mend=suggest(name, powers))
        index, power = powers[name]
        sides[index] = sides[index].declaring(power)
        power.camp.mana += power.skill.amount("mana")
    return Matchup(war, sides[0].spending(seals), sides[1])


def _side(war: War, option: str, names: Sequence[str], *, at_home: bool) -> Side:
    if not 0 < len(names) <= 1 + war.house.subs:
        raise BadInput("grail.terminal.side_size", option=option, subs=war.house.subs)
    main, *subs = (_fighter(war, option, name) for name in names)
    friends = dict.fromkeys(sub.camp for sub in subs if sub.camp is not main.camp)
    return Side(main.camp, (main, *subs), tuple(friends), at_home)


def _fighter(war: War, option: str, name: str) -> Fighter:
    """A camp's name stands for its servant."""
    everyone = [Fighter(camp, role) for camp in war.camps for role in ("servant", "master")]
    found = [fighter for fighter in everyone if fighter.sheet.name == name] or [
        Fighter(camp, "servant")
        for camp in war.camps
        if name in (*camp_names(camp), camp.sheet.servant.true_name)
    ]
    if len(found) > 1:
        raise BadInput("grail.terminal.several_sheets", option=option, name=name)
    if not found:
        mend = suggest(name, [fighter.sheet.name for fighter in everyone])
        raise BadInput("grail.terminal.no_sheet", option=option, name=name, mend=mend)
    return found[0]
