"""What can happen in a war. An event that is not wrapped in `Secret` holds nothing unlearned."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from pbp_engine.books.scope import SheetView
from pbp_engine.events import Event
from pbp_engine.grail.camps import PowerSource
from pbp_engine.grail.house import Stance
from pbp_engine.grail.odds import Odds, Term
from pbp_engine.grail.skills import Skill
from pbp_engine.grail.stats import Stat

Cause = Literal["battle", "instant_death", "mana", "masterless", "power"]
Luck = Literal["critical", "fumble"] | None


class Figure(NamedTuple):
    """A figure is a master or a servant, as others see it."""

    name: str
    level: int
    stats: tuple[int, ...]
    penalty: int = 0
    """The penalty for want of mana has already been taken off each stat."""


class Standing(NamedTuple):
    """The standing says how the thread's camp is doing."""

    mana: int
    cap: int
    penalty: int
    seals: int
    items: tuple[str, ...]
    camps_left: int
    stances: tuple[tuple[str, Stance], ...]
    has_servant: bool = True
    has_master: bool = True
    others: tuple[tuple[str, int, int], ...] = ()
    """Each further servant comes with its mana and its cap."""
    resting: tuple[tuple[str, int], ...] = ()
    """Each of these skills can be used again from its day."""
    sheets: tuple[SheetView, ...] = ()
    """These are the GM's own values of the camp's members, and their states."""


class Scaling(NamedTuple):
    """One power has made another weaker or stronger."""

    by: str | None
    target: str | None
    percent: int
    points: int


@dataclass
class PrologueBegan(Event):
    title: str
    camp: str


@dataclass
class Created(Event):
    """The thread has answered a question of the prologue."""

    ask: str
    answer: str
    text: str = ""


@dataclass
class WarBegan(Event):
    title: str
    day: int
    days: int
    camp: str
    figures: tuple[Figure, ...]
    skills: tuple[tuple[Skill, ...], ...]
    """Each of the figures has its own skills here."""
    phantasm: Skill | None
    true_name: str | None
    rivals: tuple[str, ...]
    phantasms: tuple[tuple[Skill, ...], ...] = ()
    """Each of the figures has here its Noble Phantasms but for `phantasm`, and its notes below."""
    notes: tuple[tuple[str, ...], ...] = ()
    common: tuple[Skill, ...] = ()
    """Every servant or every master has these skills."""


@dataclass
class DayBegan(Event):
    day: int
    standing: Standing


@dataclass
class TableRolled(Event):
    table: Literal["own", "others"]
    die: int
    digit: int
    row: str


@dataclass
class Happened(Event):
    """A camp met with luck, a row of the GM's own, or the outcome of an action."""

    camp: str
    name: str | None
    text: str


@dataclass
class Met(Event):
    camp: str
    stance: Stance


@dataclass
class RivalsMet(Event):
    camps: tuple[str, str]
    stance: Stance


@dataclass
class MovedOn(Event):
    """The thread's camp left a scene, or watched one in which nobody fought."""

    watched: bool


@dataclass
class Acted(Event):
    day: int
    camp: str
    action: str
    target: str | None = None
    text: str = ""
    phase: str | None = None


@dataclass
class Refused(Event):
    servant: str


@dataclass
class Tried(Event):
    action: str
    terms: tuple[Term, ...]
    rate: int
    die: int | None
    success: bool
    luck: Luck = None


@dataclass
class Ruled(Event):
    """The GM has ruled on a free action."""

    success: bool


@dataclass
class Learned(Event):
    camp: str | None
    """The camp is None when there was nothing left to learn."""
    figures: tuple[Figure, ...] = ()
    skill: Skill | None = None
    true_name: str | None = None


@dataclass
class Exposed(Event):
    camp: str
    to: str | None
    """None stands for every camp, which is what soul eating risks."""


@dataclass
class Spoke(Event):
    day: int
    to: str | None
    topic: str | None = None
    text: str = ""
    at_meeting: bool = False
    phase: str | None = None


@dataclass
class TalkEnded(Event):
    to: str
    outcome: str


@dataclass
class StanceChanged(Event):
    camps: tuple[str, ...]
    """The thread's own camp is left out."""
    stance: Stance
    until: int | None = None
    lapsed: Literal["truce", "alliance"] | None = None
    """A truce has run out, or no camp is left for a pact to be against."""


@dataclass
class ManaChanged(Event):
    servant: str
    cause: str
    before: int
    terms: tuple[Term, ...]
    after: int
    cap: int
    penalty: int
    named: bool = False
    """True if the camp has several servants, so that this one has to be named."""


@dataclass
class SealsSpent(Event):
    camp: str
    use: str
    """The use is one of those that have a price, or "power" where a power costs seals."""
    count: int
    left: int | None
    """The count is None for a rival, whose seals the thread cannot count."""


@dataclass
class SealsMoved(Event):
    """Seals pass from one camp to another. None on either side is an event's doing."""

    giver: str | None
    taker: str | None
    count: int
    held: int | None
    """The thread's camp holds this many afterwards, if it took part."""


@dataclass
class ItemMoved(Event):
    camp: str
    item: str | None
    """The item is None if there was none to lose."""
    gained: bool


@dataclass
class PowerUsed(Event):
    user: str
    source: PowerSource
    skill: Skill
    true_name: str | None = None


@dataclass
class PowerTried(Event):
    """A power, or one of its effects, works only by chance."""

    name: str
    chance: int
    die: int
    success: bool


@dataclass
class PowerWorked(Event):
    """A power has worked by itself, at its moment."""

    user: str
    skill: Skill
    is_new: bool
    """True if the thread has only now learned of it."""


@dataclass
class PowerChanged(Event):
    """Somebody's skill has been locked or recharged, or is one that it has just copied."""

    how: str
    holder: str
    skill: Skill
    until: int | None = None


@dataclass
class StateLaid(Event):
    target: str
    name: str
    skill: Skill | None
    until: int


@dataclass
class Drained(Event):
    """The thread has seen a rival's mana change, and does not know how much is left."""

    servant: str
    amount: int


@dataclass
class Survived(Event):
    camp: str


@dataclass
class AllyAttacked(Event):
    ally: str
    attacker: str


@dataclass
class PenaltyChanged(Event):
    servant: str
    penalty: int


@dataclass
class Noticed(Event):
    """A power has shown the thread a camp that it had not heard of."""

    camp: str


@dataclass
class StayedOut(Event):
    ally: str


@dataclass
class BrokenOff(Event):
    """The GM has changed who is in the war, so that the battle cannot go on."""


@dataclass
class CommandRuled(Event):
    camp: str
    worth: int


@dataclass
class Perished(Event):
    """One character has fallen, and no camp with it."""

    name: str | None
    """The name is None for a master whom the thread has not seen."""
    camp: str | None
    """The camp is None where the thread knows only that some servant is gone."""


@dataclass
class PowerIdle(Event):
    """A power was asked for, but cannot work here, and so costs nothing."""

    name: str


@dataclass
class BattleBegan(Event):
    day: int
    attacker: str
    defender: str
    at_home: bool
    on_the_thread: bool
    helping: str | None = None
    """The thread has come to the aid of this ally."""


@dataclass
class SideFormed(Event):
    camp: str
    figures: tuple[Figure, ...]
    stats: tuple[int, ...]
    level: int
    sub_divisor: int
    level_rule: str


@dataclass
class StatsPicked(Event):
    picks: tuple[tuple[str, Stat], ...]


@dataclass
class ThirdPicked(Event):
    stat: Stat
    chooser: str | None
    die: int | None = None
    among: tuple[Stat, ...] = ()


@dataclass
class OddsSet(Event):
    ours: str
    theirs: str
    odds: Odds
    compared: bool
    """The comparisons are new, and not only the terms."""
    cancelled: tuple[tuple[str | None, str | None], ...]
    scalings: tuple[Scaling, ...] = ()


@dataclass
class Struck(Event):
    """A side has tried for instant death."""

    target: str
    chance: int
    die: int | None
    """There is no die if the attempt was warded off."""
    success: bool


@dataclass
class BattleDecided(Event):
    winner: str
    rate: int
    die: int | None
    thread_won: bool | None
    luck: Luck = None


@dataclass
class Retreated(Event):
    camp: str


@dataclass
class Spared(Event):
    camp: str


@dataclass
class Eliminated(Event):
    day: int
    camp: str
    cause: Cause | None
    """The cause is None where the thread did not see it."""
    camps_left: int
    had_a_servant: bool = True


@dataclass
class Fell(Event):
    """This tells the GM the true cause of an elimination."""

    day: int
    camp: str
    cause: str


@dataclass
class StepSkipped(Event):
    step: str


@dataclass
class WarExtended(Event):
    last_day: int


@dataclass
class WarEnded(Event):
    day: int
    result: Literal["victory", "defeat", "undecided"]
    winner: str | None
