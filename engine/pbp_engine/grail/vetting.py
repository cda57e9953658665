"""Checking every expression of a war when its file is read, by working each out once."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from pbp_engine.books.changes import Change
from pbp_engine.books.scope import Scope, at
from pbp_engine.books.sheets import Books, key_of
from pbp_engine.books.texts import vet_text
from pbp_engine.books.vetting import vet_changes, vet_system
from pbp_engine.expressions.binding import Named, bind
from pbp_engine.expressions.operations import Unworkable, number
from pbp_engine.grail.camps import Character, Power
from pbp_engine.grail.effects import ANSWERS, IN_THE_SUMS, LONE_MOMENTS, ON_POWERS, Effect
from pbp_engine.grail.facts import Stage, roll_facts
from pbp_engine.grail.house import FORMULAS, House
from pbp_engine.grail.ledger import ledger
from pbp_engine.grail.people import PEOPLE
from pbp_engine.grail.picks import OUTCOMES, Picks, pick_facts_in
from pbp_engine.grail.prologue import named_by, with_background
from pbp_engine.grail.sides import Side
from pbp_engine.grail.skills import OUTSIDE_A_BATTLE, SEAL_WORDS, Skill
from pbp_engine.grail.war import War
from pbp_engine.message import Illegal, Message
from pbp_engine.schema import require

_WITHOUT_AN_ENEMY = (*LONE_MOMENTS, "day", "any")
_WITH_A_ROLL = ("after_roll", "after_action", "scouted", "won", "lost", "defeat", "after_battle")
_BEFORE_THE_PICKS = {"choose_third", "ban"}
_PICKS = Picks("str", "end", "agi", ("str",), ("end",))


class _Vetter:
    def __init__(self, war: War) -> None:
        self.war, self.books = war, ledger(war)

    def _scopes(self, stage: Stage, *, anybodys: bool) -> Iterator[tuple[Stage, Books]]:
        """A rule about whoever comes is sound if it is for somebody. Play reports any other."""
        every = [*self.war.characters.values()]
        for own in [stage.own, *every] if anybodys else [stage.own]:
            for enemy in [stage.enemy, *every] if stage.enemy else [None]:
                yield replace(stage, own=own, enemy=enemy), self.books

    def _for_somebody(
        self, stage: Stage, anybodys: bool, *rules: str | Change, as_text: bool = False
    ) -> None:
        for rule in rules:
            faults = []
            for each, books in self._scopes(stage, anybodys=anybodys):
                try:
                    self._one(each.scope(books), rule, as_text)
                    break
                except Illegal as fault:
                    faults.append(fault)
            else:
                raise faults[0]

    def _one(self, scope: Scope, rule: str | Change, as_text: bool) -> None:
        def lookup(name: str) -> Named:
            return scope(name)._replace(secret=False)

        with suppress(Unworkable):
            if isinstance(rule, Change):
                self.books.sheets = vet_changes([rule], scope).books.sheets
            elif as_text:
                vet_text(rule, lookup)
            else:
                formula = bind(rule, lookup)
                number(True if formula.goal else formula.total.term.samples[0])

    def _stage(self, power: Power, timing: str | None, effect: Effect | None) -> Stage:
        """Make a stage with just what the power's expressions will be able to see."""
        own, kind = power.owner, effect and not effect.lasts and effect.kind
        enemy = next(camp.lead for camp in self.war.standing if camp is not own.camp)
        stage = Stage(self.war, own, enemy, power.skill)
        if kind in ("upkeep", "rule") or (timing in _WITHOUT_AN_ENEMY and kind != "action"):
            return replace(stage, enemy=None, move=power if kind in ON_POWERS else None)
        if timing in _WITH_A_ROLL:
            stage = replace(stage, roll=roll_facts(1, True, None))
        if effect and effect.kind in ON_POWERS:
            stage = replace(stage, move=power)
        if timing in OUTSIDE_A_BATTLE or (effect and effect.all_day and not effect.lasts):
            return stage
        sides = Side.alone(own.camp), Side.alone(enemy.camp)
        early = timing == "battle" or (effect and effect.one_off and timing == "prepare")
        waits = effect is None or effect.one_off or effect.kind in IN_THE_SUMS - _BEFORE_THE_PICKS
        move = power if effect and effect.kind in ANSWERS | ON_POWERS else None
        return replace(stage, sides=sides, picks=_PICKS if waits and not early else None, move=move)

    def power(self, power: Power, *, anybodys: bool) -> None:
        skill = power.skill
        with at(skill.name):
            stage = self._stage(power, skill.timing, None)
            if skill.timing == "always" and not skill.kinds & {
                *IN_THE_SUMS,
                *ANSWERS,
                "ward",
                "hold",
                "forbid",
            }:
                moment = next((effect.on for effect in skill.one_offs), None)
                stage = self._stage(
                    power, moment or skill.timing, skill.effects[0] if skill.effects else None
                )
            if skill.waits_for_the_picks and skill.timing in ("always", "prepare"):
                stage = replace(stage, picks=None)
            others = (name for name in skill.cost if key_of(name) not in SEAL_WORDS)
            held = [f"{{{name}}}" for name in others if name not in self.war.setup.items]
            self._for_somebody(stage, anybodys, *skill.sources, *held)
            for effect in skill.effects:
                self._effect(
                    self._stage(power, effect.on or skill.timing, effect), effect, anybodys
                )

    def _effect(self, stage: Stage, effect: Effect, anybodys: bool) -> None:
        self._for_somebody(stage, anybodys, *effect.sources)
        circular = (pick_facts_in(each) & {*OUTCOMES} for each in effect.sources)
        if effect.kind == "stat" and not effect.lasts and any(circular):
            raise Illegal("grail.stat_by_outcome")
        if effect.target and stage.person(effect.target) is None:
            known = [
                *self.war.characters,
                *(w for name, words in PEOPLE.items() for w in (name, *words)),
            ]
            require(effect.target, known, Message("grail.what.target"))
        aimed = replace(stage, own=stage.aim_of(effect) or stage.own)
        self._for_somebody(aimed, anybodys or bool(effect.target), *effect.set)
        self._for_somebody(stage, anybodys, effect.text, as_text=True)
        if effect.house:
            self.house(self.war.house.for_one(effect.house), stage.own)

    def house(self, house: House, who: Character) -> None:
        for key in FORMULAS:
            if isinstance(rule := getattr(house, key), str):
                with at(f"house.{key}"):
                    self._for_somebody(Stage(self.war, who), True, rule)

    def rules(self) -> None:
        war, setup = self.war, self.war.setup
        stage = Stage(war, war.player.lead)
        self.house(war.house, stage.own)
        for action in setup.own_actions:
            with at(action.name):
                chance = [action.chance] if isinstance(action.chance, str) else []
                self._for_somebody(stage, False, *chance, *action.success.set, *action.failure.set)
        for event in setup.own_events:
            with at(event.name):
                self._for_somebody(stage, False, *event.set)
        for step in setup.prologue.steps:
            with at(step.ask):
                kept = (each for each in step.keep if not named_by(war, each))
                given = step.roll or '"-"'
                self._for_somebody(
                    stage, False, *(Change(target=t, sign=":=", source=given) for t in kept)
                )
                for background in step.options:
                    for member, sheet in with_background(war, background):
                        setup.check_holder(sheet.every_skill)
                        self.skills(member, sheet.every_skill)
                    self._for_somebody(stage, False, *background.set)

    def skills(
        self, owner: Character, skills: tuple[Skill, ...], *, anybodys: bool = False
    ) -> None:
        for skill in (each for each in skills if not each.plain or each.one_offs):
            self.power(Power(owner, "servant", skill), anybodys=anybodys)


def vet(war: War) -> None:
    """Raise `Illegal` for the first expression that could never be worked out."""
    setup, vetter = war.setup, _Vetter(war)
    system, every = setup.system, [*war.characters.values()]
    if (
        system.rollable
        or system.sheets
        or system.triggers
        or system.states
        or any(c.own.values for c in every)
    ):
        vet_system(system, vetter.books)
    for character in every:
        with at(character.key):
            vetter.skills(character, character.sheet.every_skill)
    common = (*setup.every_servant.skills, *setup.every_master.skills)
    shared = (*common, *setup.items.values(), *setup.state_skills.values())
    vetter.skills(war.player.lead, shared, anybodys=True)
    vetter.rules()
