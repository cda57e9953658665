"""Small wars, and playing them by script."""

import copy
from functools import partial

from pbp_engine.asks import Choice, Number, Order, Requests, Roll, Text
from pbp_engine.books.changes import changes_in
from pbp_engine.books.orders import Advancing, GmOrder, Rolling, Setting
from pbp_engine.domination.table import PLACES
from pbp_engine.events import Secret
from pbp_engine.free.ruleset import END
from pbp_engine.grail.campaign import GrailCampaign
from pbp_engine.grail.events import OddsSet
from pbp_engine.grail.ruleset import Grail
from pbp_engine.grail.starting import start
from pbp_engine.play import Record, advance, first_checkpoint

QUIET, ATTACK, MEETING, ONLOOKER, LUCKY, BAD = 33, 3, 13, 83, 43, 93
"""These rolls of the event tables give nothing on the others' table."""


def camp(name, stats=(50,) * 6, level=60, *, master=None, servant=None, **more):
    return {
        "name": name,
        "master": {"name": f"{name}-master", "level": 20, "stats": [0, 0, 0, 30, 0, 0]}
        | (master or {}),
        "servant": {"name": f"{name}-servant", "level": level, "stats": list(stats)}
        | (servant or {}),
        **more,
    }


def campaign(*camps, **more):
    """The first camp is the thread's. Rivals only rest, so that a test sees one thing at a time."""
    camps = copy.deepcopy(list(camps or (camp("A"), camp("B"), camp("C"))))
    camps[0]["player"] = True
    idle = {"scout": 0, "craft": 0, "raid": 0, "flees_below": 0, "seals_kept": 20}
    house = {"impatience": 0, "temperaments": {"cautious": idle}} | more.pop("house", {})
    return {"title": "Test war", "camp": camps, "house": house, **more}


def skill(name, *effects, **more):
    return {"name": name, "effects": list(effects), **more}


def effect(kind, amount=None, **more):
    return {"kind": kind, **({"amount": amount} if amount else {}), **more}


def having(name, *skills, stats=(50,) * 6, level=60, traits=(), servant=None, **more):
    own = {"skills": list(skills), "traits": list(traits), **(servant or {})}
    return camp(name, stats, level, servant=own, **more)


def rate(script):
    return script.events(OddsSet)[-1].odds.rate


class Script:
    """A script plays a war through the kernel, one answer at a time."""

    def __init__(self, data, seed="seed", **overruled):
        self.rules = Grail()
        self.start = first_checkpoint(self.rules, start(GrailCampaign.model_validate(data)))
        self.answers = dict(overruled)
        self.edits = {}
        self.record = Record(seed, self.answers.get, self.edits)
        self._run()

    def _run(self):
        self.progress = advance(self.rules, self.start, self.record)
        self.war, self.question = self.progress.state, self.progress.question

    @property
    def ask(self):
        return self.question.asks[0]

    @property
    def offers(self):
        requests = [ask for ask in self.question.asks if isinstance(ask, Requests)]
        return {offer.key: offer for ask in requests for offer in ask.offers}

    def force(self, place, answer):
        self.answers[place] = answer
        self._run()
        return self

    def edit(self, edit, *, now=True):
        point = self.progress.points[-1] if now else self.progress.checkpoints[-1].scene
        self.edits.setdefault(point, []).append(edit)
        self._run()
        return self

    def answer(self, topic, answer=None, **requests):
        assert self.ask.topic == topic
        given = {}
        for ask in self.question.asks:
            if isinstance(ask, Requests):
                given[ask.place] = {key.replace("use_", "use:"): n for key, n in requests.items()}
            elif ask is self.ask and answer is not None:
                given[ask.place] = answer
        self.question.check(given)
        self.answers.update(given)
        self._run()
        return self

    def events(self, kind, *, secret=False):
        events = [told.event for told in self.progress.told]
        if secret:
            events = [event.event if isinstance(event, Secret) else event for event in events]
        return [event for event in events if isinstance(event, kind)]

    def camp(self, name):
        return self.war.camp(name)


def fight(ours=None, theirs=None, *others, line_up="servant", prepare=None, **more):
    """Play a raid on B, whose servant fights alone, up to the first stat."""
    camps = (ours or camp("A"), {"known": "met"} | (theirs or camp("B")), *(others or [camp("C")]))
    script = Script(campaign(*camps, step="action", **more))
    script.answers["day1/action/raid/target"] = "camp:B"
    script.answers["day1/action/battle/B/prepare/B"] = "servant"
    script.answer("action", "raid")
    return script.answer("line_up", line_up, **(prepare or {})) if line_up else script


def compare(script, **requests):
    """Play on to the comparison of str, end and agi."""
    script.answers["day1/action/battle/B/reply"] = "end"
    return script.answer("stat", "str").answer("third", 0, **requests)


def random_answers(question, chance):
    """Give any legal answer, now and then with some of what may come early."""
    early = [ask for ask in question.early if chance.random() < 0.5]
    given = {}
    for ask in [*question.asks, *early]:
        given[ask.place] = _any_answer(ask, chance)
        if isinstance(ask, Choice):
            for then in ask.option(given[ask.place]).then:
                if then.place not in question.rolled and chance.random() < 0.6:
                    given[then.place] = _any_answer(then, chance)
    return given


def any_gm_order(chance):
    """An order for the free starter, which has tables and no sheets."""
    number = chance.randint(1, 9)
    return chance.choice(
        [
            Rolling(do="roll", dice=chance.choice(["1d100", "3d6+1d4", "3r6>=5", "x2 d66"])),
            Rolling(do="roll", check=chance.choice(["天気", "遭遇", "反応"])),
            Setting(do="set", changes=changes_in(f"A.HP:={number} A.HP+=1d6")),
            Advancing(do="next", counter=("A", "turn")),
        ]
    )


def _any_answer(ask, chance):
    if isinstance(ask, Roll):
        faces = [face for each in ask.handfuls for face in each.throw(partial(chance.randint, 1))]
        return [chance.randrange(100), *faces] if faces else chance.randrange(100)
    if isinstance(ask, Choice):
        if ask.topic in ("ending", "escape") and chance.random() < 0.8:
            return ask.default  # or most wars would end at the first defeat, and a few never
        return chance.choice(ask.offered)
    if isinstance(ask, Order):
        return _any_order(ask, chance)
    if isinstance(ask, Number):
        return chance.randint(ask.least, ask.most)
    if isinstance(ask, GmOrder):
        return any_gm_order(chance).stored if chance.random() < 0.93 else END
    if isinstance(ask, Text):
        return "a few words"
    wanted = {o.key: chance.randint(1, o.most) for o in ask.offers if chance.random() < 0.1}
    return wanted if ask.allows(wanted) else {}


def _any_order(ask, chance):
    """Try wild orders, and give the first that is allowed."""
    if ask.topic == "join":
        return f"{chance.choice(ask.about['seats'])} {chance.choice(ask.words)} trip{ask.place[-1]}"
    for _ in range(12 if ask.words else 0):
        words = [chance.choice(ask.words)]
        if ask.topic == "action":
            words = chance.sample(ask.words, min(len(ask.words), chance.choice([2, 2, 2, 3, 4])))
            words = [chance.choice(["", "", "", "", "-"]) + word for word in words]
            words = [chance.choice([*[""] * 9, "mana", *PLACES]), *words]
            words += [chance.choice([*[""] * 14, "power", *(f">{place}" for place in PLACES)])]
        if ask.allows(order := " ".join(filter(None, words))):
            return order
    return ask.default
