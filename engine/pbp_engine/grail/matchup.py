"""Two sides as they stand against each other."""

from dataclasses import replace

from pbp_engine.grail.camps import Camp, Character, Power
from pbp_engine.grail.effects import ANSWERS, ON_POWERS, Effect, Kind
from pbp_engine.grail.facts import Stage
from pbp_engine.grail.muster import InForce, Muster, applies, is_aimed_at, muster, stage_of
from pbp_engine.grail.picks import Picks
from pbp_engine.grail.roster import CharacterSheet
from pbp_engine.grail.sides import ATTACKING, DEFENDING, Side
from pbp_engine.grail.war import War

_MOST_REMEMBERED, _MOST_SUMMONED = 50_000, 10
_Key = tuple[object, ...] | None


def _key(side: Side, masked: bool) -> _Key:
    """The key holds all that a side's sums depend on. There is none if that may be anything."""
    camp, fighters, friends, at_home, declared, seals, terms = side
    key: list[object] = [
        at_home,
        seals,
        terms is not ATTACKING and terms is not DEFENDING and terms,
    ]
    for each in (camp, *friends):
        if not each.plain:
            return None
        key += each.edition
        for servant in each.servants:  # one who stays out now may be fielded next
            key.append(servant.mana < 0 and servant.penalty)
        if masked:  # the names that matter are those of what is in play
            key += [power.known for power in each.always]
    for fighter in fighters:
        key.append(fighter.key)
    for power in declared:
        owner, _, skill, _ = power
        if not skill.plain:
            return None
        key += owner.key, skill.name, not masked or power.known
    return tuple(key)


class Matchup:
    """A matchup never changes. To try out a skill is to make another."""

    def __init__(
        self,
        war: War,
        ours: Side,
        theirs: Side,
        masked: bool = False,
        keys: tuple[_Key, _Key] | None = None,
    ) -> None:
        self.war, self.ours, self.theirs, self.masked = war, ours, theirs, masked
        # Rivals weigh every line-up and skill before each battle, and in a simulation the same
        # few keep meeting. Remembering each pairing is what makes one quick.
        self._keys = keys = keys or (_key(ours, masked), _key(theirs, masked))
        known = war.setup.musters
        if (found := known.get(keys)) is None:
            found = muster(war, ours, theirs, masked)
            if None not in keys:
                if len(known) > _MOST_REMEMBERED:
                    known.clear()
                known[keys] = found
        self.muster: Muster = found
        self.forces, self.scoring = found.forces, found.scoring

    def side(self, camp: Camp) -> Side:
        return self.ours if camp is self.ours.camp else self.theirs

    def enemy(self, camp: Camp) -> Side:
        return self.theirs if camp is self.ours.camp else self.ours

    def with_side(self, side: Side) -> "Matchup":
        return self._with(side, _key(side, self.masked))

    def _with(self, side: Side, key: _Key) -> "Matchup":
        war, masked = self.war, self.masked
        if side.camp is self.ours.camp:
            return Matchup(war, side, self.theirs, masked, (key, self._keys[1]))
        return Matchup(war, self.ours, side, masked, (self._keys[0], key))

    def stage(self, camp: Camp, power: Power, picks: Picks | None = None) -> Stage:
        stage = stage_of(self.war, power, self.side(camp), self.enemy(camp))
        return replace(stage, picks=picks) if picks else stage

    def declaring(self, camp: Camp, power: Power) -> "Matchup":
        """Give the matchup with this power declared, and with whomever that summons."""
        is_ours, skill = camp is self.ours.camp, power.skill
        side, key = (
            (self.ours if is_ours else self.theirs).declaring(power),
            self._keys[not is_ours],
        )
        if skill.plain and key:  # a key ends with what is declared
            return self._with(
                side, (*key, power.owner.key, skill.name, not self.masked or power.known)
            )
        if "summon" in skill.kinds:
            stage = self.stage(camp, power)
            for effect in (each for each in power.skill.one_offs if each.kind == "summon"):
                sure = effect.chance is None and stage.may_hold(effect.condition)
                side = with_summoned(side, stage, effect) if sure else side
        return self.with_side(side)

    def applies(self, camp: Camp, power: Power, picks: Picks | None) -> bool:
        """Say whether declaring a power could do anything."""
        skill = power.skill
        if skill.conditional and not applies(skill, self.side(camp), self.enemy(camp)):
            return False
        if skill.plain and skill.timing != "reaction":
            return True
        stage, moves = self.stage(camp, power, picks), self.enemy(camp).in_play

        def could_work(effect: Effect) -> bool:
            if effect.kind in ON_POWERS:
                return effect.on is not None or stage.has_work_for(effect)
            if effect.kind == "compare":
                return True  # its condition is about one comparison at a time
            if effect.kind not in ANSWERS or effect.one_off:
                return effect.on is not None or stage.may_hold(effect.condition)
            if skill.timing != "reaction" or effect.kind == "boost":
                return True  # its target may yet be declared
            return any(is_aimed_at(stage, effect, move) for move in moves)

        effects = [effect for effect in skill.effects if effect.kind != "support"]
        return stage.may_hold(skill.condition) and (not effects or any(map(could_work, effects)))

    def bars(self, camp: Camp) -> frozenset[str]:
        return self.muster.bars[camp is not self.ours.camp]

    def in_force(self, camp: Camp) -> tuple[InForce, ...]:
        return self.muster.in_force[camp is not self.ours.camp]

    def amount(self, camp: Camp, kind: Kind, power: Power | None = None) -> int | None:
        """Add up a side's effects of a kind, or one power's. Give None if none is in force."""
        found = [
            held.amounts[kind]
            for held in self.in_force(camp)
            if kind in held.amounts and (power is None or held.skill.name == power.name)
        ]
        return sum(found) if found else None

    def has(self, camp: Camp, kind: Kind) -> bool:
        return any(kind in held.amounts for held in self.in_force(camp))


def with_summoned(side: Side, stage: Stage, effect: Effect) -> Side:
    """A summoned fighter is the extra of its name, or else is made from the effect."""
    name, owner = effect.name or "", stage.own
    if extra := next((camp for camp in stage.war.extras if camp.name == name), None):
        return side if extra.out or not extra.members else side.joined_by(extra.lead)
    share = stage.amount(effect.amount) or 100
    stats = effect.stats or [min(9999, max(0, stat * share // 100)) for stat in owner.stats]
    level = min(9999, max(1, stage.amount(effect.level or owner.sheet.level)))
    for _ in range(min(_MOST_SUMMONED, stage.amount(effect.times or 1))):
        names = (name, *(f"{name[:37]}{nth}" for nth in range(2, len(side.fighters) + 2)))
        free = next(n for n in names if all(each.name != n for each in side.fighters))
        sheet = CharacterSheet.model_validate({"name": free, "level": level, "stats": stats})
        double = Character(sheet, "other")
        double.camp, double.key = owner.camp, owner.key
        side = side.joined_by(double)
    return side
