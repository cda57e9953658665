"""A battle under way, and what happens at its moments."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from pbp_engine.events import Event, shown
from pbp_engine.expressions.operations import Value
from pbp_engine.grail.camps import Camp, Power
from pbp_engine.grail.deciding import Answerer, asked
from pbp_engine.grail.deeds import Outcome, at_moment
from pbp_engine.grail.directing import directions
from pbp_engine.grail.effects import Moment, Timing
from pbp_engine.grail.events import BrokenOff, OddsSet
from pbp_engine.grail.facts import Stage
from pbp_engine.grail.matchup import Matchup, with_summoned
from pbp_engine.grail.muster import applies
from pbp_engine.grail.odds import Odds, outcome_of
from pbp_engine.grail.picks import Picks
from pbp_engine.grail.sides import Side
from pbp_engine.grail.spending import can_pay
from pbp_engine.grail.stats import Stat
from pbp_engine.grail.war import War
from pbp_engine.scenes import Scene, numbered


class Withdrawn(Exception):
    """A side has left the field, which ends the battle wherever it stands."""


class StruckDown(Exception):
    def __init__(self, loser: Camp) -> None:
        self.loser = loser


@dataclass
class Fight:
    war: War
    place: str
    matchup: Matchup
    seen: bool
    ours: Camp
    """Our camp is the thread's if that is fighting, and otherwise the attacker."""
    theirs: Camp
    composed: Sequence[Camp] = ()
    """The GM has said who fights for these camps."""
    picks: list[Stat] = field(default_factory=list)
    joined: bool = False
    """Both sides have taken the field, so their servants pay for a battle."""
    debts: list[tuple[Power, int]] = field(default_factory=list)
    """This much mana is owed for each power that has been declared."""
    commands: int = 0
    """This counts the commands by a seal that have been put to the GM."""
    told: OddsSet | None = None

    def tell(self, event: Event) -> Event:
        return shown(event, self.seen)

    def asked(self, camp: Camp) -> Answerer:
        return asked(self.war, camp, facing_thread=self.ours.player)

    def other(self, camp: Camp) -> Camp:
        return self.theirs if camp is self.ours else self.ours

    def change(self, side: Side) -> None:
        self.matchup = self.matchup.with_side(side)

    def refresh(self) -> Scene[None]:
        """Work the sums out anew, since the GM or a skill may have changed anything."""
        ours, theirs = self.matchup.ours, self.matchup.theirs
        for side in (ours, theirs):
            if side.camp.out or any(f.camp.out or f.camp not in side.camps for f in side.fighters):
                yield self.tell(BrokenOff())
                raise Withdrawn
        if self.ours.player and self.war.books.bonuses:
            ours = ours.noting(bonuses=tuple(self.war.books.bonuses))
        self.matchup = Matchup(self.war, ours, theirs, self.matchup.masked)

    def waits_for(self, camp: Camp) -> bool:
        """Say whether play stops for this camp's choices, so that the GM may direct meanwhile."""
        return self.war.directed and not self.asked(camp)["presumed"]

    def pause(self, place: str) -> Scene[None]:
        yield from directions(self.war, place)
        yield from self.refresh()

    def odds(self) -> Odds:
        return self.matchup.muster.odds(tuple(self.picks))

    def picks_of(self, camp: Camp) -> Picks | None:
        if len(self.picks) < 3:
            return None
        picks = outcome_of(self.odds().comparisons)
        return picks if camp is self.ours else picks.turned()

    def stage(self, camp: Camp, power: Power) -> Stage:
        return self.matchup.stage(camp, power, None if power.skill.plain else self.picks_of(camp))

    def held(self, camp: Camp) -> list[Power]:
        """List the powers that a side has left. Those who stay out can declare one too."""
        war, side = self.war, self.matchup.side(camp)
        powers = war.powers(camp)
        for friend in side.friends:
            if friend.off_stage or camp in self.composed or war.stance(camp, friend) == "allied":
                # Only the side's own camp spends seals and items.
                own = (
                    p for p in war.powers(friend) if p.source != "item" and not p.skill.seal_cost
                )
                powers += own
        return (
            [power for power in powers if self.is_at_hand(side, power)]
            if war.of_format_1
            else powers
        )

    def is_at_hand(self, side: Side, power: Power) -> bool:
        """Say whether a side that nobody directs thinks of using the power."""
        return side.takes_part(power) or (power.owner.camp is side.camp and not self.joined)

    def usable(self, camp: Camp, *timings: Timing) -> list[Power]:
        """List what a side can declare now. Each power works once a battle."""
        matchup, side = self.matchup, self.matchup.side(camp)
        usable: dict[str, Power] = {}
        for power in self.held(camp):
            skill = power.skill
            is_due = skill.timing in timings or (skill.timing == "any" and len(timings) > 1)
            if not is_due or skill.name in usable or (skill.group and side.has_used(skill.group)):
                continue
            if skill.waits_for_the_picks and len(self.picks) < 3:
                continue
            if skill.plain and skill.timing != "reaction":
                if not skill.conditional or applies(skill, side, matchup.enemy(camp)):
                    usable[skill.name] = power
            elif matchup.applies(camp, power, self.picks_of(camp)) and can_pay(
                self.stage(camp, power), power
            ):
                usable[skill.name] = power
        for power in side.declared:
            if power.source != "item" or side.declared.count(power) >= camp.house.item_stack:
                usable.pop(power.skill.name, None)
        powers = list(usable.values())
        if bars := matchup.bars(camp):
            powers = [power for power in powers if not _is_barred(power, side, bars)]
        if self.is_held(camp):
            return [power for power in powers if "retreat" not in power.skill.kinds]
        return powers

    def is_held(self, camp: Camp) -> bool:
        """Say whether no skill or item can get this side away."""
        muster, is_ours = self.matchup.muster, camp is self.ours
        return muster.holds[is_ours] is not None or "retreat" in muster.bars[not is_ours]

    def note(self, camp: Camp, **terms: object) -> None:
        """Note how the battle has gone, where there is an expression that might ask."""
        if (side := self.matchup.side(camp)).terms.dice_seed:
            self.change(side.noting(**terms))

    def surcharge(self, camp: Camp) -> int:
        """A side that is held pays this many seals more to retreat."""
        holds = self.matchup.muster.holds[camp is self.ours]
        return max(0, holds or 0)

    def retreat_price(self, camp: Camp) -> int:
        return camp.house.seal_prices["retreat"] + self.surcharge(camp)

    def has_moment(self, *moments: Timing) -> bool:
        if not self.war.has_moments:
            return False
        sides = self.matchup.ours, self.matchup.theirs
        return any(not c.moments.isdisjoint(moments) for side in sides for c in side.camps)


def _is_barred(power: Power, side: Side, bars: frozenset[str]) -> bool:
    source = power.source if power.source in ("phantasm", "item") else "skill"
    is_support = source != "item" and power.owner not in side.fighters
    is_paid_in_seals = "seals" in bars and bool(power.skill.seal_cost)
    return source in bars or (is_support and "support" in bars) or is_paid_in_seals


def show_side(fight: Fight, camp: Camp) -> Iterator[Event]:
    side = fight.matchup.side(camp)
    for fighter in side.fighters if fight.seen else ():
        if not fighter.camp.player:
            fighter.stats_known = True
            fight.war.player.find(fighter.camp)
    if fight.war.directed:
        yield fight.tell(side.formed())


def summon(fight: Fight, camp: Camp, outcomes: Sequence[Outcome]) -> Scene[None]:
    for stage, effect in (each for each in outcomes if each.effect.kind == "summon"):
        side = fight.matchup.side(camp)
        if (joined := with_summoned(side, stage, effect)) is not side:
            fight.change(joined)
            yield from show_side(fight, camp)


def set_off(
    fight: Fight, camp: Camp, moment: Moment, roll: Mapping[str, Value] | None = None, nth: int = 1
) -> Scene[list[Outcome]]:
    """Set off what a side's powers do at this moment."""
    side, enemy = fight.matchup.side(camp), fight.matchup.enemy(camp)
    in_force = {held.skill.name: held.answered for held in fight.matchup.in_force(camp)}
    timed = (p for p in fight.held(camp) if p.skill.timing == moment and side.takes_part(p))
    powers = [power for power in side.in_play if power.name in in_force]
    powers += [power for power in timed if applies(power.skill, side, enemy)]
    picks, matchup = fight.picks_of(camp) or Picks(), fight.matchup

    def stage_of(power: Power) -> Stage:
        stage = matchup.stage(camp, power, picks)
        return replace(stage, roll=roll or stage.roll, answered=in_force.get(power.name, 0))

    place = numbered(f"{fight.place}/{camp.name}", nth)
    return (yield from at_moment(moment, place, powers, stage_of, fight.seen))


def show_odds(fight: Fight) -> Scene[Odds]:
    """Work out the rate, and tell it if it is not what was last told."""
    odds, muster, told = fight.odds(), fight.matchup.muster, fight.told
    answers = muster.cancelled, muster.scalings
    if fight.war.directed and (told is None or odds != told.odds):
        same = told and (told.odds.comparisons, told.cancelled, told.scalings) == (
            odds.comparisons,
            *answers,
        )
        fight.told = OddsSet(fight.ours.name, fight.theirs.name, odds, not same, *answers)
        yield fight.tell(fight.told)
    return odds
