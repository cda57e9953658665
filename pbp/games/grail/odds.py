"""A battle between named sheets, worked out without playing it."""

from collections.abc import Sequence
from dataclasses import dataclass

from pbp.errors import BadInput
from pbp.games.game import BattleQuery, Report
from pbp.games.grail.naming import WORDS, find_character, power_names
from pbp.render.wording import Wording
from pbp_engine.grail.camps import Camp, Character, Power
from pbp_engine.grail.deeds import at_once, perform
from pbp_engine.grail.events import OddsSet
from pbp_engine.grail.matchup import Matchup, with_summoned
from pbp_engine.grail.odds import prospects, win_rate
from pbp_engine.grail.sides import ATTACKING, DEFENDING, Side
from pbp_engine.grail.spending import restored
from pbp_engine.grail.stats import STATS, Stat, stat_named
from pbp_engine.grail.war import War
from pbp_engine.message import Illegal, Message
from pbp_engine.play import by_default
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
        return "\n".join(self.wording.tell(side.formed()) for side in sides)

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
        event = OddsSet(*names, odds, True, matchup.muster.cancelled, matchup.muster.scalings)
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
        picks, ahead = [], prospects(*forces, scoring)
        for stat in ahead.pickable[0]:
            replies = ahead.after_reply[stat]
            reply = min(
                (other for other in ahead.pickable[1] if other != stat), key=replies.__getitem__
            )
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
        _side(
            war,
            option,
            names,
            at_home=option == home,
            attacking=(option == "ours") != (home == "ours"),
        )
        for option, names in (("ours", ours), ("theirs", theirs))
    ]
    fighters = [fighter for side in sides for fighter in side.fighters]
    if len(set(fighters)) < len(fighters):
        raise BadInput("grail.terminal.sheet_twice")
    if {f.camp for f in sides[0].fighters} & {f.camp for f in sides[1].fighters}:
        raise BadInput("grail.terminal.both_sides")
    if seals > (most := sides[0].camp.house.seals):
        raise BadInput("grail.terminal.too_many_seals", most=most)
    matchup = Matchup(war, sides[0].spending(seals), sides[1])
    for camp in (sides[1].camp, sides[0].camp):
        matchup = _with_those_who_come(matchup, camp)
    for name in used:
        matchup = _declared(matchup, *_power_named(matchup, wording, name))
    if faults := [*war.faults]:
        raise BadInput(faults[0])
    return matchup


def _with_those_who_come(matchup: Matchup, camp: Camp) -> Matchup:
    """Add the fighters whom a side is sure to summon as the battle begins."""
    for power in (*matchup.side(camp).in_play, *matchup.war.powers(camp)):
        skill, stage = power.skill, matchup.stage(camp, power)
        for effect in (each for each in skill.one_offs if each.kind == "summon"):
            is_sure = not (skill.is_a_gamble or skill.limited) and effect.chance is None
            is_due = (effect.on or skill.timing) == "battle" and stage.holds(skill.condition)
            if is_sure and is_due and stage.holds(effect.condition):
                matchup = matchup.with_side(with_summoned(matchup.side(camp), stage, effect))
    return matchup


def _power_named(matchup: Matchup, wording: Wording, typed: str) -> tuple[Camp, Power]:
    """Find the first power of this name that is not yet declared. Our side's come first."""
    known, again = [], None
    for side in (matchup.ours, matchup.theirs):
        powers = (p for camp in side.camps for p in matchup.war.powers(camp))
        for power in (
            p for p in powers if p.skill.timing in ("prepare", "roll", "reaction", "any")
        ):
            names = (
                *power_names(wording, power),
                *(WORDS["phantasm"] if power.source == "phantasm" else ()),
            )
            known.append(names[0])
            if typed in (*names, power.name):
                stacks = power.source == "item" and side.camp.house.item_stack
                if side.declared.count(power) < (stacks or 1):
                    return side.camp, power
                again = side.camp, power
    if again:
        return again
    raise BadInput("grail.terminal.cannot_declare", name=typed, mend=suggest(typed, known))


def _declared(matchup: Matchup, camp: Camp, power: Power) -> Matchup:
    """What it does at once is done too, such as a state that it lays. No cost is paid."""
    war, stage, side = matchup.war, matchup.stage(camp, power), matchup.side(camp)
    if side.declared.count(power) >= (camp.house.item_stack if power.source == "item" else 1):
        return matchup
    is_spent = power.skill.group and side.has_used(power.skill.group)
    if is_spent or not stage.may_hold(power.skill.condition):
        raise BadInput("grail.terminal.not_usable", name=power.name)
    if not power.skill.plain:
        matchup = matchup.with_side(side.noting(thrown=(*side.terms.thrown, power.name)))
    if payer := power.payer:
        payer.mana = min(payer.cap, payer.mana + restored(stage, power))
    matchup, war.directed = matchup.declaring(camp, power), False
    sure = [each for each in at_once(power) if each.chance is None]
    for _ in by_default(perform(matchup.stage(camp, power), power, sure, "", True), ""):
        pass
    return Matchup(war, matchup.ours, matchup.theirs)


def _side(war: War, option: str, names: Sequence[str], *, at_home: bool, attacking: bool) -> Side:
    fighters = tuple(_fighter(war, option, name) for name in names)
    if not fighters or len(fighters) > 1 + fighters[0].camp.house.subs:
        raise BadInput("grail.terminal.side_size", option=option, subs=war.house.subs)
    camp, terms = fighters[0].camp, ATTACKING if attacking else DEFENDING
    friends = dict.fromkeys(each.camp for each in fighters if each.camp is not camp)
    return Side(camp, fighters, tuple(friends), at_home, terms=terms)


def _fighter(war: War, option: str, name: str) -> Character:
    """A camp's name stands for its servant."""
    try:
        return find_character(war, name)
    except Illegal as error:
        raise BadInput("file.problem", path=option, problem=error.message) from None
