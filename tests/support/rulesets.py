"""Every ruleset, for the conformance suite. Run as a module, it resumes a game from stdin."""

import json
import sys
import tomllib
from functools import cache

from pbp.games.catalog import GAMES
from pbp.games.starter import starter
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


def resume(name, scene, state, seed, answers):
    progress = advance(ruleset(name)[0], Checkpoint(scene, state), Record(seed, answers.get))
    return [repr(progress.told), repr(progress.question), progress.checkpoints[-1].state]


if __name__ == "__main__":
    print(json.dumps([resume(*game) for game in json.load(sys.stdin)]))
