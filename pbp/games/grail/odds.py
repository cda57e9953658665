"""A battle between named sheets, worked out without playing it."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from pbp.errors import BadInput
from pbp.games.catalog import read_campaign
from pbp.games.grail.game import camp_names
from pbp.render.wording import Wording
from pbp_engine.grail.events import OddsSet
from pbp_engine.grail.odds import prospects, win_rate
from pbp_engine.grail.sides import Fighter, Matchup, Side
from pbp_engine.grail.stats import STATS, Stat, stat_named
from pbp_engine.grail.war import War
from pbp_engine.schema import suggest


@dataclass(frozen=True)
class Worked:
    text: str
    figures: dict[str, object]


@dataclass(frozen=True)
class Pick:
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

    def worked(self, typed: Sequence[str]) -> Worked:
        try:
            picks = tuple(stat_named(word) for word in typed)
        except ValueError as error:
            raise BadInput(f"--stats: {error}") from None
        if len(picks) != 3 or len(set(picks)) != 3:
            raise BadInput("--stats: give three different stats, like str,end,agi")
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
        return Worked(f"{self.sides_text()}\n{self.wording.tell(event)}", figures)

    def picks(self) -> list[Pick]:
        forces, scoring = self.matchup.forces, self.matchup.scoring
        picks = []
        for stat, replies in prospects(*forces, scoring).after_reply.items():
            reply = min((other for other in STATS if other != stat), key=replies.__getitem__)
            thirds = (third for third in STATS if third not in (stat, reply))
            rates = {t: win_rate(*forces, (stat, reply, t), scoring).rate for t in thirds}
            picks.append(Pick(stat, replies[reply], reply, rates))
        return picks


def set_up(
    path: Path,
    ours: Sequence[str],
    theirs: Sequence[str],
    seals: int,
    used: Sequence[str],
    home: str | None,
) -> Battle:
    file = read_campaign(path)
    if file.game.name != "grail":
        raise BadInput(f"{path}: only a Grail war has battles to work out the odds of")
    war: War = file.game.start(file.data)
    sides = [
        _side(war, option, names, at_home=option == home)
        for option, names in (("ours", ours), ("theirs", theirs))
    ]
    fighters = [fighter for side in sides for fighter in side.fighters]
    if len(set(fighters)) < len(fighters):
        raise BadInput("a sheet is named twice; each fights once, on one side")
    if {f.camp for f in sides[0].fighters} & {f.camp for f in sides[1].fighters}:
        raise BadInput("one camp is on both sides; name another camp's sheet")
    if seals > war.house.seals:
        raise BadInput(f"--seals: nobody holds more than {war.house.seals}")
    powers = {
        file.wording.named(power.name): (index, power)
        for index in (1, 0)
        for camp in (sides[index].camp, *sides[index].friends)
        for power in war.powers(camp)
        if power.skill.timing in ("prepare", "roll") and sides[index].takes_part(power)
    }
    for name in dict.fromkeys(used):
        if name not in powers:
            raise BadInput(f"--use: no fighter can declare {name!r}; {suggest(name, powers)}")
        index, power = powers[name]
        sides[index] = sides[index].declaring(power)
        power.camp.mana += power.skill.amount("mana")
    return Battle(Matchup(war, sides[0].spending(seals), sides[1]), file.wording)


def _side(war: War, option: str, names: Sequence[str], *, at_home: bool) -> Side:
    if not 0 < len(names) <= 1 + war.house.subs:
        raise BadInput(f"--{option}: name a main and at most {war.house.subs} subs")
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
        raise BadInput(f"--{option}: several sheets are named {name!r}; give the camp's name")
    if not found:
        mend = suggest(name, [fighter.sheet.name for fighter in everyone])
        raise BadInput(f"--{option}: no sheet is named {name!r}; {mend}")
    return found[0]
