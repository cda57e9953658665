"""What the names in a skill's or a house rule's expression stand for."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from pbp_engine.books.scope import Absent, Scope
from pbp_engine.books.sheets import Books, key_of, spelt
from pbp_engine.chance import is_doubles
from pbp_engine.expressions.binding import Named
from pbp_engine.expressions.comments import has_dice
from pbp_engine.expressions.operations import Value, number
from pbp_engine.expressions.syntax import parse
from pbp_engine.grail.camps import Character, Power
from pbp_engine.grail.effects import ON_POWERS, Effect
from pbp_engine.grail.events import Luck
from pbp_engine.grail.house import House
from pbp_engine.grail.ledger import ledger
from pbp_engine.grail.names import (
    ACTION,
    ACTION_NAMED,
    MOMENTS_FACT,
    MOVE,
    MOVES_FACT,
    OF_A_ROLL,
    PERSONS_FACT,
    RANK_OF,
    SIDE_NAMED,
    SUGGESTED,
    uses_the_move,
)
from pbp_engine.grail.people import PERSON_NAMED
from pbp_engine.grail.picks import Pending, Picks, pick_fact, pick_facts_in, work_out
from pbp_engine.grail.roster import SPELLINGS
from pbp_engine.grail.sides import Side
from pbp_engine.grail.skills import Skill
from pbp_engine.grail.stats import STATS
from pbp_engine.grail.war import PACTS, War
from pbp_engine.message import Illegal, Message

_LISTS = ("traits", "items", "declared", "skills", "locked")
_BLANKS: dict[str, Value] = {"name": "", **dict.fromkeys(_LISTS, ())}


def _skills(person: Character) -> list[Skill]:
    every = (*person.sheet.every_skill, *person.copied)
    return [skill for skill in every if skill.counted_as not in person.locked]


@dataclass(eq=False)
class Stage(Mapping[str, Named]):
    """A stage is all that an expression can see. As a mapping, it gives facts by their keys."""

    war: War
    own: Character
    enemy: Character | None = None
    skill: Skill | None = None
    sides: tuple[Side, Side] | None = None
    """The owner's side comes first."""
    picks: Picks | None = None
    move: Power | None = None
    """An effect that answers another power is asked about this one."""
    action: str | None = None
    roll: Mapping[str, Value] = field(default_factory=dict)
    dice_seed: str | None = None
    fighting: bool = False
    """True for the upkeep of a battle, which is paid once the sides have parted."""
    answered: int = 0
    """The skill has cancelled or reduced so many powers in this battle."""

    def of(self, power: Power) -> "Stage":
        return replace(self, own=power.owner, skill=power.skill)

    # Names

    def person(self, word: str) -> Character | None:
        """Find whom a word such as `master` stands for, or else the character of that name."""
        own, enemy = self.own, self.enemy
        match PERSON_NAMED.get(key_of(word)):
            case "self":
                return own
            case "enemy":
                return enemy
            case "master":
                return own.camp.master
            case "servant":
                return own if own.role == "servant" else own.camp.servant
            case "main":
                return self.sides[0].fighters[0] if self.sides else own.camp.lead
            case "enemy_master":
                return enemy and enemy.camp.master
        return self.war.characters.get(spelt(word, self.war.characters) or "")

    def aim_of(self, effect: Effect) -> Character | None:
        return self.enemy if effect.enemy else self.person(effect.target or "self")

    def _side_of(self, person: Character) -> Side | None:
        return next((side for side in self.sides or () if person.camp in side.camps), None)

    def _of_a_person(self, person: Character, name: str) -> Value:
        camp, ours = person.camp, self.own.camp
        if name in STATS:
            return person.stats[STATS.index(name)]
        other = self.enemy.camp if self.enemy and camp is ours else ours
        known_to_a_rival = camp is ours or self.war.stance(camp, ours) == "allied"
        facts: dict[str, Callable[[], Value]] = {
            "level": lambda: person.sheet.level,
            "mana": lambda: person.mana if person.role == "servant" else camp.mana,
            "mana_cap": lambda: person.cap or (camp.servant.cap if camp.servant else 0),
            "seals": lambda: camp.seals,
            "seals_spent": lambda: camp.seals_spent,
            "victories": lambda: camp.victories,
            "name": lambda: person.name,
            "traits": lambda: person.sheet.traits,
            "items": lambda: tuple(camp.items),
            "is_servant": lambda: person.role == "servant",
            "has_master": lambda: camp.master is not None,
            "allies": lambda: sum(self.war.stance(camp, c) == "allied" for c in self.war.standing),
            "true_name_known": lambda: self._knows(person, "true_name", known_to_a_rival),
            "stats_known": lambda: self._knows(person, "stats", known_to_a_rival),
            "skills": lambda: tuple(w for s in _skills(person) for w in (s.counted_as, *s.tags)),
            "locked": lambda: tuple(person.locked),
            "out": lambda: camp.out,
            "defeats": lambda: camp.defeats,
            "battles": lambda: len(camp.foes),
            "times_fought": lambda: camp.foes.count(other.name),
            "fought_today": lambda: person.fought_on == self.war.day,
            "exposed": lambda: camp.exposed,
            "is_hostile": lambda: self.war.stance(camp, other) == "hostile",
            "is_friendly": lambda: self.war.stance(camp, other) in ("friendly", *PACTS),
            "is_allied": lambda: self.war.stance(camp, other) == "allied",
        }
        return facts[name]() if name in facts else self._in_the_battle(person, name)

    def _knows(self, person: Character, what: str, are_friends: bool) -> bool:
        """Say whether the owner's camp knows this of an enemy, or the enemy of one of its own."""
        knower = self.own.camp
        if person.camp is knower:
            if self.enemy is None:
                return False
            knower, are_friends = self.enemy.camp, False
        if knower.player:
            return bool(getattr(person, f"{what}_known"))
        told = person.key in knower.true_names
        return are_friends or (told if what == "true_name" else person.camp.name in knower.knows)

    def _in_the_battle(self, person: Character, name: str) -> Value:
        if (side := self._side_of(person)) is None:
            return _BLANKS.get(name, 0)
        facts: dict[str, Callable[[], Value]] = {
            "is_main": lambda: side.fighters[0] is person,
            "is_sub": lambda: person in side.fighters[1:],
            "fighters": lambda: len(side.fighters),
            "side_level": lambda: side.level,
            "at_home": lambda: side.at_home,
            "attacking": lambda: side.terms.attacking,
            "phantasm_used": lambda: any(power.source == "phantasm" for power in side.declared),
            "declared": lambda: tuple(
                w for p in side.declared for w in (p.name, p.skill.counted_as, *p.skill.tags)
            ),
            "seals_used": lambda: side.seals,
            "has_won": lambda: side.terms.result == "won",
            "has_lost": lambda: side.terms.result == "lost",
            "retreated": lambda: side.terms.result == "retreated",
        }
        return facts[name]()

    def _people(self, word: str) -> Sequence[Character] | None:
        """List whom a word stands for, which may be a whole side. Give None if it names nobody."""
        side, person = SIDE_NAMED.get(word), self.person(word)
        if self.enemy is None and (side == "any_enemy" or PERSON_NAMED.get(word) == "enemy"):
            raise Absent("grail.no_enemy_now")
        if side and self.sides:
            return self.sides[side == "any_enemy"].fighters
        if side:
            return (self.enemy if self.enemy and side == "any_enemy" else self.own).camp.members
        return [person] if person else [] if word in PERSON_NAMED else None

    def _rank_of(self, word: str, key: str) -> Value | None:
        """Give the highest rank among somebody's skills of this name or tag, or else 0."""

        def ranks(people: Iterable[Character]) -> list[int]:
            skills = (skill for person in people for skill in _skills(person))
            named = (s for s in skills if key in map(key_of, (s.name, s.counted_as, *s.tags)))
            return [self.war.setup.rank(skill.rank) for skill in named]

        return None if (people := self._people(word)) is None else max(ranks(people), default=0)

    def _of_a_side(self, word: str, key: str) -> Value | None:
        people, values = self._people(word) or (), []
        for person in people:
            if own := spelt(key, person.own.values):
                values.append(self.scope()(f"{person.key}.{own}").value)
            elif names := SPELLINGS.get(key) or [*filter(None, [PERSONS_FACT.get(key)])]:
                values.append(self._of_a_person(person, names[-(person.role != "servant")]))
        if values and not all(isinstance(each, int) for each in values):
            return tuple(w for v in values for w in (v if isinstance(v, tuple) else [str(v)]))
        return max(map(number, values), default=None)

    def _personal(self, word: str, key: str) -> Value | None:
        whose, _, last = word.rpartition(".")
        if last in RANK_OF:
            return self._rank_of(whose or "self", key)
        if word in SIDE_NAMED:
            return self._of_a_side(word, key)
        person = self.person(word)
        if person and spelt(key, person.own.values):
            return None  # the GM's own value goes before a fact of the same name
        names = SPELLINGS.get(key) or (PERSONS_FACT.get(key),)
        name = names[-1] if person and person.role != "servant" else names[0]
        if name is None or (person is None and word not in PERSON_NAMED):
            return None
        if person is None and PERSON_NAMED[word] == "enemy":
            raise Absent("grail.no_enemy_now")
        return self._of_a_person(person, name) if person else _BLANKS.get(name, 0)

    def _of_the_move(self, name: str) -> Value:
        if self.move is None:
            raise Illegal("grail.no_move_here")
        skill, source = self.move.skill, self.move.source
        fighters = [fighter for side in self.sides or () for fighter in side.fighters]
        facts: dict[str, Value] = {
            "name": skill.name,
            "tags": skill.tags,
            "rank": self.war.setup.rank(skill.rank),
            "is_phantasm": source == "phantasm",
            "is_item": source == "item",
            "is_declared": skill.timing != "always",
            "is_support": source != "item" and bool(self.sides) and self.move.owner not in fighters,
            "uses": skill.uses or 0,
        }
        sides = self.sides and (self.sides[1], self.sides[0])
        mover = replace(self.of(self.move), enemy=self.own, sides=sides, move=None)
        return facts[name] if name in facts else mover.amount(skill.mana)

    def _of_the_moment(self, name: str) -> Value:
        if name in OF_A_ROLL:
            if not self.roll:
                raise Illegal("grail.no_roll_here")
            return self.roll[name]
        skill = self.skill
        return {
            "day": self.war.day,
            "camps_left": len(self.war.standing),
            "rank": self.war.setup.rank(skill.rank if skill else None),
            "times_used": self.own.used.get(skill.counted_as, 0) if skill else 0,
            "in_battle": self.fighting or self.sides is not None,
            "answered": self.answered,
        }[name]

    def _fact(self, key: str) -> Value | None:
        head, dot, tail = key.rpartition(".")
        if fact := pick_fact(key):
            if self.picks is None:
                raise Illegal("grail.no_picks_here")
            return self.picks.fact(*fact)
        if head in MOVE and tail in MOVES_FACT:
            return self._of_the_move(MOVES_FACT[tail])
        if head in ACTION and (
            name := spelt(tail, self.war.setup.actions) or ACTION_NAMED.get(tail)
        ):
            return (self.action or self.own.camp.action) == name
        if dot:
            return self._personal(head, tail)
        if spelt(key, self.own.own.values):
            return None
        if key in PERSON_NAMED:
            return person.key if (person := self.person(key)) else None
        if key in MOMENTS_FACT:
            return self._of_the_moment(MOMENTS_FACT[key])
        return self._personal("self", key)

    def __getitem__(self, key: str) -> Named:
        if (value := self._fact(key)) is None:
            raise KeyError(key)
        return Named(value, key)

    def __iter__(self) -> Iterator[str]:
        """List the facts that a mistyped name may have been meant for."""
        return iter(SUGGESTED)

    def __len__(self) -> int:
        return len(SUGGESTED)

    def scope(self, books: Books | None = None) -> Scope:
        enemy = self.enemy.key if self.enemy else None
        return Scope(books or ledger(self.war), self.own.key, enemy, self)

    def lookup(self, name: str) -> Named:
        """Most names are facts, for which the books need not be opened."""
        value = self._fact(key_of(name))
        return self.scope()(name) if value is None else Named(value, name)

    # Sums

    def report(self, source: str, fault: Illegal) -> None:
        if not isinstance(fault, Absent):  # what is about an enemy is idle when there is none
            place = f"{self.own.key} / {self.skill.name}" if self.skill else source
            message = Message("books.not_done", place=place, problem=fault.message)
            self.war.faults.setdefault(message, False)

    def amount(self, source: int | str) -> int:
        """Work out a sum. One that fails comes to nothing, and the GM is told."""
        if isinstance(source, int):
            return source
        try:
            return number(work_out(source, self.lookup, self.dice_seed))
        except Illegal as fault:
            self.report(source, fault)
            return 0

    def holds(self, condition: str | None) -> bool:
        try:
            return condition is None or bool(work_out(condition, self.lookup, self.dice_seed))
        except Illegal as fault:
            self.report(condition or "", fault)
            return False

    def may_hold(self, condition: str | None) -> bool:
        """Say whether a condition holds, or could once stats are picked or dice thrown."""
        if condition is None or (self.picks is None and pick_facts_in(condition)):
            return True
        return (self.dice_seed is None and has_dice(condition)) or self.holds(condition)

    def has_work_for(self, effect: Effect) -> bool:
        """Say whether an effect that happens once would do anything now."""
        if effect.kind == "reroll_action":
            failed = self.action is not None and not self.roll["success"]
            if not failed or effect.action not in (None, self.action):
                return False
        is_of_a_move = effect.kind in ON_POWERS and uses_the_move(effect.condition)
        return self.aim_of(effect) is not None and (is_of_a_move or self.holds(effect.condition))

    def worth(self, amount: int | str, *conditions: str | None) -> int | Pending | None:
        """Give an effect's amount, or None if a condition fails. It may wait for the picks."""
        stated = [each for each in (*conditions, amount) if isinstance(each, str)]
        waiting = [each for each in stated if self.picks is None and pick_facts_in(each)]
        if not all(self.holds(each) for each in conditions if each not in waiting):
            return None
        if not waiting:
            return self.amount(amount)
        names = (name for each in waiting for _, name in parse(each).spelt_names)
        try:
            named = tuple((n, self.lookup(n)) for n in names if not pick_fact(key_of(n)))
        except Illegal as fault:
            self.report(waiting[0], fault)
            return None
        left = tuple(each for each in conditions if each and each in waiting)
        return Pending(
            amount if amount in waiting else self.amount(amount), left, named, self.dice_seed
        )


def luck_of(house: House, die: int | None) -> Luck:
    if die is None:
        return None
    return "critical" if die <= house.critical else "fumble" if house.fumbles(die) else None


def roll_facts(die: int | None, success: bool, luck: str | None, rate: int = 0) -> dict[str, Value]:
    """Give what an expression can ask of a roll. Where none was made, its die is 0."""
    doubles = die is not None and is_doubles(die)
    facts = die or 0, doubles, success, luck == "critical", luck == "fumble", rate
    return dict(zip(OF_A_ROLL, facts, strict=True))
