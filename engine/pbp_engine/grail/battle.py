"""A battle, phase by phase. The same scene plays the thread's and those that it never sees."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial
from typing import TypeVar

from pbp_engine.asks import Ask, Choice, Option, Roll, options
from pbp_engine.chance import Die
from pbp_engine.grail import tactics
from pbp_engine.grail.camps import Camp
from pbp_engine.grail.declaring import grant, requests, rule_on
from pbp_engine.grail.deeds import tries
from pbp_engine.grail.directing import directions
from pbp_engine.grail.events import AllyAttacked, BattleBegan, StatsPicked, StayedOut, ThirdPicked
from pbp_engine.grail.fight import Fight, StruckDown, Withdrawn, set_off, show_side, summon
from pbp_engine.grail.mana import battle_upkeep, change_mana
from pbp_engine.grail.matchup import Matchup
from pbp_engine.grail.odds import Term, face_off, fixed_third, third_chooser
from pbp_engine.grail.resolution import defeat, resolve, sealed
from pbp_engine.grail.sides import Side, Team, other_line_ups, usual_line_ups
from pbp_engine.grail.spending import PowerOffer
from pbp_engine.grail.standing import barred
from pbp_engine.grail.stats import STATS, Stat
from pbp_engine.grail.war import PACTS, War
from pbp_engine.scenes import Scene, Sealed, numbered, with_requests

T = TypeVar("T")

_STAT: dict[str, Stat] = {stat: stat for stat in STATS}


def attack(
    war: War,
    place: str,
    attacker: Camp,
    defender: Camp,
    *,
    at_home: bool = False,
    mutual: bool = False,
) -> Scene[None]:
    """One camp sets upon another. If that is the thread's ally, the thread may come to its aid.

    Where the attack is `mutual`, either camp may be that ally.
    """
    thread, enemy, ally = war.player, attacker, defender
    if mutual and war.stance(thread, attacker) == "allied":
        enemy, ally = defender, attacker
    if (
        war.stance(thread, ally) == "allied"
        and not (enemy.player or thread.out or war.of_format_1)
        and war.stance(thread, enemy) != "allied"
    ):
        enemy.hidden = False
        yield AllyAttacked(ally.name, enemy.name)
        yield from directions(war, f"{place}/help")
        if enemy.out or ally.out:
            return
        about = {"ally": ally.name, "attacker": enemy.name}
        ask = Choice(f"{place}/help", "help", options("help", "stay"), default="stay", about=about)
        if (yield from ask) == "help":
            war.set_stance(enemy, ally, "hostile")
            yield from battle(war, place, enemy, thread, at_home=at_home, aided=ally)
            return
        yield StayedOut(ally.name)
    yield from battle(war, place, attacker, defender, at_home=at_home)


def battle(
    war: War,
    place: str,
    attacker: Camp,
    defender: Camp,
    *,
    at_home: bool = False,
    watched: bool = False,
    helper: Camp | None = None,
    aided: Camp | None = None,
    teams: tuple[Team, Team] = ((), ()),
) -> Scene[None]:
    """`at_home` is the defender's. `helper` sides with the attacker, and `aided` with the defender.

    A side for which the GM has composed one of the `teams` fights with that, and no other friend.
    """
    war.set_stance(attacker, defender, "hostile")
    others = {helper, aided, *[fighter.camp for team in teams for fighter in team]}
    offence = _side(war, attacker, defender, teams[0], helper, others, attacking=True)
    defence = _side(war, defender, attacker, teams[1], aided, others, at_home=at_home)
    ours, theirs = (defence, offence) if defender.player else (offence, defence)
    seen = watched or ours.camp.player
    if seen:
        attacker.hidden = defender.hidden = False
    if not all(camp.plain for camp in (*ours.camps, *theirs.camps)) or not war.setup.plain_items:
        draw = yield from Sealed(f"{place}/battle/luck")
        ours, theirs = (side.noting(dice_seed=str(draw.below(2**62))) for side in (ours, theirs))
    composed = [camp for camp, team in zip((attacker, defender), teams, strict=True) if team]
    place, matchup = (
        f"{place}/battle/{theirs.camp.name}",
        Matchup(war, ours, theirs, seen and war.directed),
    )
    fight = Fight(war, place, matchup, seen, ours.camp, theirs.camp, composed)

    if war.directed:
        names, helping = (attacker.name, defender.name), aided.name if aided else None
        yield fight.tell(BattleBegan(war.day, *names, at_home, defender.player, helping))
    with suppress(Withdrawn):
        try:
            yield from _prepare(fight)
            yield from _select_stats(fight)
            if fight.has_moment("compared"):
                for camp in (fight.theirs, fight.ours):
                    yield from set_off(fight, camp, "compared")
                    yield from fight.refresh()
            yield from resolve(fight, _roll_third)
        except StruckDown as struck:
            fight.joined = True
            yield from defeat(fight, struck.loser, f"{fight.place}/struck", "instant_death")
    yield from _wind_up(fight)


def _side(
    war: War,
    camp: Camp,
    enemy: Camp,
    team: Team,
    friend: Camp | None,
    others: set[Camp | None],
    **how: bool,
) -> Side:
    """Allies come unless they have a pact with the enemy too. The thread is never drafted."""
    if team:
        friends = dict.fromkeys(fighter.camp for fighter in team if fighter.camp is not camp)
        return Side.alone(camp, [*friends], **how).fielding(team)
    allies = [
        ally
        for ally in war.rivals_of(camp)
        if war.stance(camp, ally) == "allied"
        and not (ally is enemy or ally.player or ally in others)
        and war.stance(enemy, ally) not in PACTS
    ]
    return Side.alone(camp, [friend, *allies] if friend else allies, **how)


def _prepare(fight: Fight) -> Scene[None]:
    for camp in (fight.theirs, fight.ours):
        yield from _take_the_field(fight, camp)
    fight.joined = True
    for camp in (fight.theirs, fight.ours):
        if fight.matchup.side(camp).terms.dice_seed:
            yield from _try_what_is_always_on(fight, camp)
        for skill, _, _ in fight.matchup.in_force(camp):
            if skill.free_text and skill.timing == "always":
                yield from rule_on(fight, camp, skill)
    if fight.has_moment("battle"):
        for camp in (fight.theirs, fight.ours):
            yield from summon(fight, camp, (yield from set_off(fight, camp, "battle")))
            yield from fight.refresh()


def _try_what_is_always_on(fight: Fight, camp: Camp) -> Scene[None]:
    for power in fight.matchup.side(camp).in_play:
        skill, place = power.skill, f"{fight.place}/{camp.name}/{power.name}"
        is_due = skill.timing == "always" and skill.chance is not None and skill.standing
        if is_due and not (
            yield from tries(fight.stage(camp, power), power, skill.chance, place, fight.seen)
        ):
            side = fight.matchup.side(camp)
            fight.change(side.noting(failed=(*side.terms.failed, skill.name)))


def _line_ups(fight: Fight, side: Side) -> tuple[dict[str, Team], str]:
    """List the ways to field a side, and name the one that it takes if nobody says."""
    if side.camp in fight.composed:
        return {"composed": side.fighters}, "composed"
    teams = usual_line_ups(side)
    if any(camp.with_bars for camp in side.camps):
        allowed = _allowed(fight, side, teams | other_line_ups(side))
        usual = {key: team for key, team in allowed.items() if key in teams} or allowed
        return allowed, tactics.best_line_up(fight.matchup, side, usual)
    best = tactics.best_line_up(fight.matchup, side, teams)
    if fight.war.of_format_1:
        teams |= {
            key: team for key, team in other_line_ups(side).items() if key == "master\tservant"
        }
    elif fight.war.directed:
        teams |= other_line_ups(side)
    return teams, best


def _allowed(fight: Fight, side: Side, teams: dict[str, Team]) -> dict[str, Team]:
    """Leave out the line-ups that a skill forbids, unless that leaves none."""
    enemy = fight.matchup.enemy(side.camp).fighters[0]
    no_main, no_sub = (
        {who for camp in side.camps for who in barred(fight.war, camp, place, enemy)}
        for place in ("main", "sub")
    )
    fit = {k: t for k, t in teams.items() if t[0] not in no_main and no_sub.isdisjoint(t[1:])}
    return fit or teams


def _take_the_field(fight: Fight, camp: Camp) -> Scene[None]:
    place = f"{fight.place}/prepare/{camp.name}"
    if fight.waits_for(camp):
        yield from fight.pause(place)
    side = fight.matchup.side(camp)
    teams, best = _line_ups(fight, side)
    if teams[best] != side.fighters:  # so that the default requests suit the default line-up
        fight.change(side.fielding(teams[best]))

    extras = requests(fight, camp, f"{place}/requests")

    def with_figures(ask: Choice) -> Choice:
        formed = (Option(key, about=side.fielding(team).formed()) for key, team in teams.items())
        # What can wait for the final roll is accepted now, but not worth listing.
        later = [o.key for o in extras.offers if o.key in ("seal", "command") or _can_wait(o.about)]
        return replace(ask, options=tuple(formed), about={"camp": camp.name, "later": later})

    offered = options(*teams)
    ask = Choice(place, "line_up", offered, default=best, in_full=with_figures, **fight.asked(camp))
    key, granted = yield from with_requests(ask, extras)
    if key is not None:
        if key != best:
            fight.change(side.fielding(teams[key]))
        yield from show_side(fight, camp)
    yield from grant(fight, camp, granted)
    if key is None:  # its retreat has failed
        yield from show_side(fight, camp)


def _can_wait(about: object) -> bool:
    return isinstance(about, PowerOffer) and about.skill.timing in ("roll", "reaction", "any")


def _select_stats(fight: Fight) -> Scene[None]:
    if fight.war.directed:
        make = partial(_stat_choice, fight, fight.ours, "stat")
        fight.picks.append(_STAT[(yield from _with_extras(fight, "stat", make))])
    else:
        yield from _pick(fight, fight.ours, "stat")
    yield from _pick(fight, fight.theirs, "reply")
    names = (fight.ours.name, fight.theirs.name)
    if fight.war.directed:
        yield fight.tell(StatsPicked(tuple(zip(names, fight.picks, strict=True))))

    forces = fight.matchup.forces
    if (chooser := third_chooser(*forces)) and (third := fixed_third(chooser)) not in fight.picks:
        camp = fight.ours if chooser is forces[0] else fight.theirs
        if third:
            fight.picks.append(third)
        else:
            yield from _pick(fight, camp, "third_choice")
        yield fight.tell(ThirdPicked(fight.picks[2], camp.name))
    else:
        yield from _roll_third(fight, "third")


def _pick(fight: Fight, camp: Camp, topic: str) -> Scene[None]:
    if not fight.war.directed:
        fight.picks.append(tactics.best_stat(fight.matchup, camp, fight.picks))
        return
    if fight.waits_for(camp):
        yield from fight.pause(f"{fight.place}/{topic}")
    fight.picks.append(_STAT[(yield from _stat_choice(fight, camp, topic))])


def _stat_choice(fight: Fight, camp: Camp, topic: str) -> Choice:
    allowed = (*fight.matchup.muster.prospects.pickable, STATS)[len(fight.picks)]
    return Choice(
        f"{fight.place}/{topic}",
        topic,
        _stats_left(*fight.picks, *(stat for stat in STATS if stat not in allowed)),
        default=tactics.best_stat(fight.matchup, camp, fight.picks),
        about={"camp": camp.name, "picks": tuple(fight.picks)},
        in_full=partial(_with_face_off, fight, camp),
        **fight.asked(camp),
    )


@cache
def _stats_left(*picks: Stat) -> tuple[Option, ...]:
    return tuple(Option(stat, offered=stat not in picks) for stat in STATS)


def _with_face_off(fight: Fight, camp: Camp, ask: Choice) -> Choice:
    ours, theirs = fight.matchup.forces
    if camp.player:
        ours, theirs = ours.known(), theirs.known()
    values = (
        pair[:: 1 if camp is fight.ours else -1] for pair in face_off(ours, theirs, (*fight.picks,))
    )
    about = dict(ask.about)
    if fight.ours.player:
        left = (_STAT[each.key] for each in ask.options if each.offered)
        replies = (tactics.best_stat(fight.matchup, fight.theirs, [stat]) for stat in STATS)
        about["replies"] = dict(zip(STATS, replies, strict=True))
        about["chances"] = {s: tactics.chance(fight.matchup, camp, [*fight.picks, s]) for s in left}
    pairs = zip(ask.options, values, strict=True)
    return replace(ask, options=tuple(replace(o, about=pair) for o, pair in pairs), about=about)


def _roll_third(fight: Fight, name: str) -> Scene[None]:
    again = len(fight.picks) == 3
    del fight.picks[2:]
    among = tuple([stat for stat in STATS if stat not in fight.picks])
    roll = Roll(f"{fight.place}/{name}", "third", about={"among": among, "again": again})
    die: Die = yield from (
        _with_extras(fight, name, lambda: roll) if fight.ours.player else sealed(roll)
    )
    fight.picks.append(among[die.d4])
    if fight.war.directed:
        yield fight.tell(ThirdPicked(fight.picks[2], None, die.value, among))


def _with_extras(fight: Fight, name: str, make: Callable[[], Ask[T]]) -> Scene[T]:
    """The thread may spend or flee at any call, while a rival does so only at its own turns."""
    if not (fight.ours.player and fight.war.directed):
        return (yield from make())
    nth = 0
    while True:  # a retreat stands in place of the answer, and may fail
        nth += 1
        place = numbered(f"{fight.place}/{name}/requests", nth)
        yield from fight.pause(place)
        answer, granted = yield from with_requests(make(), requests(fight, fight.ours, place))
        yield from grant(fight, fight.ours, granted)
        if answer is not None:
            return answer


def _wind_up(fight: Fight) -> Scene[None]:
    war = fight.war
    if fight.joined and not war.decided and fight.has_moment("after_battle"):
        for camp in (fight.ours, fight.theirs):
            yield from set_off(fight, camp, "after_battle")
    fight.ours.foes.append(fight.theirs.name)
    fight.theirs.foes.append(fight.ours.name)
    if fight.ours.player and fight.told:
        war.books.bonuses = war.books.bonuses[len(fight.matchup.ours.terms.bonuses) :]
    for side in (fight.matchup.ours, fight.matchup.theirs):
        for fighter in side.fighters if fight.joined else ():
            fighter.fought_on = war.day
        for servant in [servant for camp in side.camps for servant in camp.servants]:
            terms = [Term("skill", -n, p.skill.name) for p, n in fight.debts if p.payer is servant]
            if fight.joined and servant in side.fighters:
                servant.fought = True
                terms = battle_upkeep(war, servant) + terms
            if terms and not (servant.camp.out or servant.camp.off_stage or war.decided):
                yield change_mana(servant, "battle", terms)
