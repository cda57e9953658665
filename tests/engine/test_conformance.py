"""What the kernel promises of every ruleset."""

import json
import random
import subprocess
import sys
from dataclasses import dataclass
from functools import cache
from itertools import pairwise

import pytest

from pbp_engine import play
from pbp_engine.asks import Roll
from pbp_engine.chance import Draw
from pbp_engine.play import Record, advance, first_checkpoint, play_out
from pbp_engine.revise import undo
from tests.support.process import ENVIRONMENT, ROOT
from tests.support.rulesets import NAMES, resume, ruleset
from tests.support.wars import random_answers

pytestmark = pytest.mark.parametrize("name", NAMES)


@dataclass
class Stop:
    checkpoints: list
    answers: dict
    progress: object


@cache
def stepped(name, seed):
    """Play a random game as the host does: each step starts again from the last checkpoint."""
    rules, state = ruleset(name)
    chance, answers, checkpoints = random.Random(seed), {}, [first_checkpoint(rules, state)]
    stops, told = [], {}
    while True:
        progress = advance(rules, checkpoints[-1], Record(seed, answers.get))
        checkpoints += progress.checkpoints[1:]
        for checkpoint in progress.checkpoints:
            told[checkpoint.scene] = [t.event for t in progress.told if t.scene == checkpoint.scene]
        stops.append(Stop(list(checkpoints), dict(answers), progress))
        if progress.question is None:
            return stops, [event for events in told.values() for event in events]
        answers.update(random_answers(progress.question, chance))


def straight(name, seed):
    rules, state = ruleset(name)
    chance, asked = random.Random(seed), []

    def player(question):
        asked.append(question.place)
        assert len(asked) < 5000, "the game does not end"
        return random_answers(question, chance)

    return list(play_out(rules, state, seed, player)), rules.scene_name(state)


def test_random_play_always_ends(name):
    for seed in range(8 if name == "domination" else 60):
        events, next_scene = straight(name, str(seed))
        assert events
        assert next_scene is None


@pytest.mark.parametrize("seed", "abcd")
def test_stopping_at_every_ask_and_restoring_changes_nothing(name, seed):
    assert stepped(name, seed)[1] == straight(name, seed)[0]


@pytest.mark.parametrize("hash_seed", ["1", "4242"])
def test_another_process_with_another_hash_seed_restores_the_same(name, hash_seed):
    games = [
        [name, stop.checkpoints[-1].scene, stop.checkpoints[-1].state, seed, following.answers]
        for seed in "ab"
        for stop, following in pairwise(stepped(name, seed)[0])
    ]
    there = subprocess.run(
        [sys.executable, "-m", "tests.support.rulesets"],
        input=json.dumps(games),
        env=ENVIRONMENT | {"PYTHONHASHSEED": hash_seed},
        cwd=ROOT,
        capture_output=True,
        text=True,
        check=True,
    )
    assert json.loads(there.stdout) == [resume(*game) for game in games]


@pytest.mark.parametrize("seed", "abc")
def test_undo_and_the_same_answer_give_the_same_result(name, seed):
    rules, undone = ruleset(name)[0], 0
    stops = stepped(name, seed)[0]
    for before, stop in pairwise(stops):
        if isinstance(before.progress.question.asks[0], Roll):
            continue
        place, record = before.progress.question.place, Record(seed, stop.answers.get)
        revision = undo(rules, reversed(stop.checkpoints), record, place)
        assert revision.after.question.place == place
        same = {forgotten: stop.answers.get(forgotten) for forgotten in revision.answers}
        again = record.with_answers(revision.answers).with_answers(same)
        redone = advance(rules, revision.after.checkpoints[-1], again)
        assert redone.question == stop.progress.question
        assert redone.checkpoints[-1] == stop.checkpoints[-1]
        undone += 1
    assert undone


@pytest.mark.parametrize("seed", "abc")
def test_undoing_the_whole_game_gives_no_fresh_chance(name, seed, monkeypatch):
    rules, stops = ruleset(name)[0], stepped(name, seed)[0]
    questions = [stop.progress.question for stop in stops[:-1]]
    rolls = {ask.place for q in questions for ask in q.reach if isinstance(ask, Roll)}
    first = next(q.place for q in questions if not isinstance(q.asks[0], Roll))
    record = Record(seed, stops[-1].answers.get)
    revision = undo(rules, reversed(stops[-1].checkpoints), record, first)
    assert first in revision.answers
    assert not rolls & set(revision.answers)

    drawn = {}

    def noted(seed, place):
        drawn[place] = Draw(seed, place).below(2**64)
        return Draw(seed, place)

    monkeypatch.setattr(play, "Draw", noted)
    checkpoint = revision.after.checkpoints[-1]
    advance(rules, checkpoint, record)
    before, drawn = drawn, {}
    record, otherwise = record.with_answers(revision.answers), random.Random("in hindsight")
    while question := (progress := advance(rules, checkpoint, record)).question:
        checkpoint = progress.checkpoints[-1]
        record = record.with_answers(random_answers(question, otherwise))
    again = [place for place in before if place in drawn]
    assert [drawn[place] for place in again] == [before[place] for place in again]
    # A game whose chance is all sealed must meet most of its draws again, whatever is answered.
    assert rolls or len(again) > len(before) / 2


@pytest.mark.parametrize("seed", "abcd")
def test_no_place_is_used_twice(name, seed):
    last = stepped(name, seed)[0][-1]
    whole = advance(ruleset(name)[0], last.checkpoints[0], Record(seed, last.answers.get))
    places = [
        ask.place
        for taken in whole.taken
        for ask in taken.question.asks
        if ask.place in taken.given
    ]
    assert [place for place in places if places.count(place) > 1] == []
    assert len({c.scene for c in whole.checkpoints}) == len(whole.checkpoints)
