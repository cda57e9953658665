"""A remembered replay is given only while the record would make the same one."""

from pbp.games.registry import GAMES
from pbp_engine.play import Edit, Record, advance, first_checkpoint
from pbp_engine.remembering import remembered_advance
from tests.support.wars import campaign


def test_a_replay_is_shared_until_an_answer_an_edit_or_the_seed_differs():
    game = GAMES["grail"]
    rules, first = game.rules, first_checkpoint(game.rules, game.start(campaign()))
    asked = advance(rules, first, record := Record("seed"))
    place, player = asked.question.asks[0].place, asked.state.player.name
    [poorer] = game.edits(asked.state, player, [("mana", 1)])
    others = [
        record.with_answers({place: 41}),
        record.with_answers({place: 42}),
        record.with_edits({first.scene: [poorer]}),
        record.with_edits({first.scene: [Edit(poorer.path, 2)]}),
        Record("another seed"),
    ]
    for each in (record, *others, record):
        fresh, kept = advance(rules, first, each), remembered_advance(rules, first, each)
        assert (kept.told, rules.dump(kept.state)) == (fresh.told, rules.dump(fresh.state))
        assert remembered_advance(rules, first, each.with_answers({"day9/x": 1})) is kept
