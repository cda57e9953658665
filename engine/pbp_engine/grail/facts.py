"""What the names in a skill's or a house rule's expression stand for."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace

from pbp_engine.books.scope import OTHER, OWN, Absent, Scope
from pbp_engine.books.sheets import Books, key_of, spelt
from pbp_engine.chance import is_doubles
from pbp_engine.expressions.binding import Named
from pbp_engine.expressions.comments import has_dice
from pbp_engine.expressions.operations import Value, number
from pbp_engine.expressions.syntax import parse
from pbp_engine.grail.camps import Character, Power
from pbp_engine.grail.effects import Effect
from pbp_engine.grail.events import Luck
from pbp_engine.grail.house import House
from pbp_engine.grail.ledger import DAY, ledger
from pbp_engine.grail.picks import Pending, Picks, by_key, pick_fact, pick_facts_in, work_out
from pbp_engine.grail.roster import SPELLINGS
from pbp_engine.grail.sides import Side
from pbp_engine.grail.skills import Skill
from pbp_engine.grail.stats import STATS
from pbp_engine.grail.war import War
from pbp_engine.message import Illegal, Message

PEOPLE = {
    "self": OWN[1:],
    "enemy": (*OTHER[1:], "敵", "적"),
    "master": ("マスター", "마스터"),
    "servant": ("サーヴァント", "서번트"),
    "main": ("メイン", "메인"),
    "enemy_master": ("相手マスター", "상대마스터"),
}
OF_A_PERSON = {
    "mana_cap": ("魔力上限", "마력상한"),
    "seals_spent": ("使用済み令呪", "사용한령주"),
    "victories": ("勝利数", "승리수"),
    "name": ("名前", "이름"),
    "traits": ("特性", "특성"),
    "items": ("礼装", "예장"),
    "is_servant": ("サーヴァントか", "서번트인가"),
    "has_master": ("マスターあり", "마스터있음"),
    "allies": ("同盟数", "동맹수"),
    "true_name_known": ("真名判明", "진명판명"),
    "stats_known": ("ステータス判明", "스테이터스판명"),
    "is_main": ("メインか", "메인인가"),
    "is_sub": ("サブか", "서브인가"),
    "fighters": ("参戦人数", "참전인원"),
    "side_level": ("戦力レベル", "전력레벨"),
    "at_home": ("自拠点", "자기거점"),
    "attacking": ("攻撃側", "공격측"),
    "phantasm_used": ("宝具使用", "보구사용"),
    "declared": ("宣言", "선언"),
    "seals_used": ("この戦闘の令呪", "이번전투령주"),
}
OF_THE_MOMENT = {
    "day": DAY[1:],
    "camps_left": ("残り陣営", "남은진영"),
    "rank": ("ランク", "랭크"),
    "times_used": ("使用回数", "사용횟수"),
    "in_battle": ("戦闘中", "전투중"),
    "die": ("出目", "눈"),
    "doubles": ("ゾロ目", "더블"),
    "success": ("成功", "성공"),
    "critical": ("クリティカル", "크리티컬"),
    "fumble": ("ファンブル", "펌블"),
}
OF_A_ROLL = ("die", "doubles", "success", "critical", "fumble")
OF_A_MOVE = {
    "name": ("名前", "이름"),
    "tags": ("タグ", "태그"),
    "rank": ("ランク", "랭크"),
    "mana": ("消費魔力", "소비마력"),
    "is_phantasm": ("宝具か", "보구인가"),
    "is_item": ("礼装か", "예장인가"),
    "is_declared": ("宣言か", "선언인가"),
}
MOVE, ACTION = ("move", "技", "기술"), ("action", "行動", "행동")
_ACTIONS = {
    "scout": ("情報収集", "정보수집"),
    "craft": ("礼装作成", "예장작성"),
    "rest": ("休息", "휴식"),
    "soul_eating": ("魂喰い", "영혼포식"),
    "raid": ("襲撃", "습격"),
    "other": ("その他", "기타"),
}
_PEOPLE, _OF_A_PERSON, _OF_THE_MOMENT = by_key(PEOPLE), by_key(OF_A_PERSON), by_key(OF_THE_MOMENT)
_OF_A_MOVE, _ACTION_NAMED = by_key(OF_A_MOVE), by_key(_ACTIONS)
_SUGGESTED = [w for name, words in (OF_A_PERSON | OF_THE_MOMENT).items() for w in (name, *words)]
_BLANKS: dict[str, Value] = {"name": "", "traits": (), "items": (), "declared": ()}


def uses_the_move(source: str | None) -> bool:
    names = parse(source).spelt_names if source else ()
    return any(key_of(name).partition(".")[0] in MOVE for _, name in names)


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
    luck: str | None = None

    def of(self, power: Power) -> "Stage":
        return replace(self, own=power.owner, skill=power.skill)

    # Names

    def person(self, word: str) -> Character | None:
        """Find whom a word such as `master` stands for, or else the character of that name."""
        own, enemy = self.own, self.enemy
        match _PEOPLE.get(key_of(word)):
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
            "declared": lambda: tuple(w for p in side.declared for w in (p.name, *p.skill.tags)),
            "seals_used": lambda: side.seals,
        }
        return facts[name]()

    def _personal(self, word: str, key: str) -> Value | None:
        person = self.person(word)
        if person and spelt(key, person.own.values):
            return None  # the GM's own value goes before a fact of the same name
        names = SPELLINGS.get(key) or (_OF_A_PERSON.get(key),)
        name = names[-1] if person and person.role != "servant" else names[0]
        if name is None or (person is None and word not in _PEOPLE):
            return None
        if person is None and _PEOPLE[word] == "enemy":
            raise Absent("grail.no_enemy_now")
        return self._of_a_person(person, name) if person else _BLANKS.get(name, 0)

    def _of_the_move(self, name: str) -> Value:
        if self.move is None:
            raise Illegal("grail.no_move_here")
        skill, source = self.move.skill, self.move.source
        facts: dict[str, Value] = {
            "name": skill.name,
            "tags": skill.tags,
            "rank": self.war.setup.rank(skill.rank),
            "is_phantasm": source == "phantasm",
            "is_item": source == "item",
            "is_declared": skill.timing != "always",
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
            "times_used": self.own.used.get(skill.name, 0) if skill else 0,
            "in_battle": self.sides is not None,
        }[name]

    def _fact(self, key: str) -> Value | None:
        head, dot, tail = key.rpartition(".")
        if fact := pick_fact(key):
            if self.picks is None:
                raise Illegal("grail.no_picks_here")
            return self.picks.fact(*fact)
        if head in MOVE and tail in _OF_A_MOVE:
            return self._of_the_move(_OF_A_MOVE[tail])
        if head in ACTION and (
            name := spelt(tail, self.war.setup.actions) or _ACTION_NAMED.get(tail)
        ):
            return self.action == name
        if dot:
            return self._personal(head, tail)
        if spelt(key, self.own.own.values):
            return None
        if key in _PEOPLE:
            return person.key if (person := self.person(key)) else None
        if key in _OF_THE_MOMENT:
            return self._of_the_moment(_OF_THE_MOMENT[key])
        return self._personal("self", key)

    def __getitem__(self, key: str) -> Named:
        if (value := self._fact(key)) is None:
            raise KeyError(key)
        return Named(value, key)

    def __iter__(self) -> Iterator[str]:
        """List the facts that a mistyped name may have been meant for."""
        return iter(_SUGGESTED)

    def __len__(self) -> int:
        return len(_SUGGESTED)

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
            return number(work_out(source, self.lookup, self.luck))
        except Illegal as fault:
            self.report(source, fault)
            return 0

    def holds(self, condition: str | None) -> bool:
        try:
            return condition is None or bool(work_out(condition, self.lookup, self.luck))
        except Illegal as fault:
            self.report(condition or "", fault)
            return False

    def may_hold(self, condition: str | None) -> bool:
        """Say whether a condition holds, or could once stats are picked or dice thrown."""
        if condition is None or (self.picks is None and pick_facts_in(condition)):
            return True
        return (self.luck is None and has_dice(condition)) or self.holds(condition)

    def has_work_for(self, effect: Effect) -> bool:
        """Say whether an effect that happens once would do anything now."""
        if effect.kind == "reroll_action":
            failed = self.action is not None and not self.roll["success"]
            if not failed or effect.action not in (None, self.action):
                return False
        return self.aim_of(effect) is not None and self.holds(effect.condition)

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
        return Pending(amount if amount in waiting else self.amount(amount), left, named, self.luck)


def luck_of(house: House, die: int | None) -> Luck:
    if die is None:
        return None
    return "critical" if die <= house.critical else "fumble" if house.fumbles(die) else None


def roll_facts(die: int | None, success: bool, luck: str | None) -> dict[str, Value]:
    """Give what an expression can ask of a roll. Where none was made, its die is 0."""
    doubles = die is not None and is_doubles(die)
    facts = die or 0, doubles, success, luck == "critical", luck == "fumble"
    return dict(zip(OF_A_ROLL, facts, strict=True))


def total(
    war: War,
    power: Power,
    kind: str,
    action: str | None = None,
    enemy: Character | None = None,
    *,
    against: bool = False,
) -> int:
    """Add up a power's standing effects of one kind outside a battle, or those `against` others."""
    skill = power.skill
    if not (effects := skill.by_aim.get((kind, action, against))):
        return 0
    if skill.plain:
        return sum([int(effect.amount) for effect in effects])
    stage = Stage(war, power.owner, enemy, skill, action=action)
    condition = skill.condition if skill.timing == "always" else None
    live = (e for e in effects if stage.holds(condition) and stage.holds(e.condition))
    return sum([stage.amount(effect.amount) for effect in live])


def apply_own_rules(war: War) -> None:
    """Give each camp the house rules as its skills and states change them at present."""
    for camp in war.with_own_rules:
        camp.house = house = war.house
        stated = ""
        for power in (power for power in camp.always if "rule" in power.skill.kinds):
            stage = Stage(war, power.owner, skill=power.skill)
            for effect in power.skill.standing:
                if (
                    effect.house
                    and stage.holds(power.skill.condition)
                    and stage.holds(effect.condition)
                ):
                    if (stated := stated + repr(effect.house)) not in war.setup.houses:
                        war.setup.houses[stated] = house.for_one(effect.house)
                    house = war.setup.houses[stated]
        camp.house = house


def settle_rules(war: War) -> None:
    """Bring all that is worked out up to date, and hold mana and seals within their limits."""
    war.index()
    apply_own_rules(war)
    for each in war.characters.values():
        each.mana = min(each.mana, each.cap)
        each.camp.seals = min(each.camp.seals, each.camp.most_seals)
