"""Every ruleset, for the conformance suite. Run as a module, it resumes a game from stdin."""

import json
import re
import sys
import tomllib
from contextlib import contextmanager
from functools import cache

import pytest

from pbp.games.registry import GAMES
from pbp.games.starter import starter
from pbp.messages import ENGLISH
from pbp_engine.message import Explained
from pbp_engine.play import Checkpoint, Record, advance
from tests.support.toy import HighCard

NAMES = ["toy", *GAMES]


@cache
def starter_data(name, language="ja"):
    data = tomllib.loads(starter(name, language))
    return {key: value for key, value in data.items() if key not in ("rules", "language")}


def ruleset(name):
    """Give the rules and a fresh first state."""
    if name == "toy":
        return HighCard(), HighCard().start()
    return GAMES[name].rules, GAMES[name].start(starter_data(name))


@contextmanager
def refused_with(pattern):
    """Expect bad input, whose message in English matches the pattern."""
    with pytest.raises(Explained) as raised:
        yield
    assert isinstance(raised.value, ValueError)
    assert re.search(pattern, ENGLISH.say(raised.value.message))


def resume(name, scene, state, seed, answers):
    progress = advance(ruleset(name)[0], Checkpoint(scene, state), Record(seed, answers.get))
    return [repr(progress.told), repr(progress.question), progress.checkpoints[-1].state]


if __name__ == "__main__":
    print(json.dumps([resume(*game) for game in json.load(sys.stdin)]))
