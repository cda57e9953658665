"""A story round a draft in paste mode, where the GM copies it a post at a time."""

import pytest

from pbp.host import outbox
from pbp.host.outbox import story
from pbp.post import Limits
from pbp.render.layout import Passage

FIGURE = "　 ∧＿∧\n　( ´∀`)\n　(　　　)\n　｜ ｜ |\n　(＿_)＿)"


def scene(number):
    return "\n".join(f"第{number}場の{line}行目" for line in range(15)) + f"\n\n{FIGURE}"


def previews(war):
    with war.gm() as opened:
        return story.preview(opened, outbox.waiting(opened)[0])


def scraps(war):
    with war.gm() as opened:
        return opened.store.scraps()


async def paste(war, retouch=lambda body: body):
    first = previews(war)[0]
    await war.answer(retouch(first.body), who="gm", name=first.name)


@pytest.fixture
async def war(table):
    return await table(posting="paste", limits=Limits(lines=24, interval=0))


async def test_a_story_is_cut_at_empty_lines_and_each_part_is_offered_once(war):
    await war.do(story.write, before="\n\n".join(map(scene, (1, 2, 3))))
    promised = [each.body for each in previews(war)]
    assert [body.strip("\n") for body in promised[:3]] == [scene(1), scene(2), scene(3)]
    for done in (1, 2, 3):
        await paste(war)
        assert [each.body.strip("\n") for each in previews(war)[: 3 - done]] == [
            scene(number) for number in range(done + 1, 4)
        ]
    assert scraps(war)["before"] == ""


async def test_a_word_mended_in_the_boards_form_does_not_bring_the_story_back(war):
    await war.do(story.write, before="夜が明けて、街は静かだった。")
    await paste(war, lambda body: body.replace("街", "町"))
    assert scraps(war)["before"] == ""


async def test_another_post_with_the_same_figure_takes_nothing_away(war):
    await war.do(story.write, before=f"{FIGURE}\n「行くぞ」")
    await paste(war, lambda body: f"{FIGURE}\n「まだ寝ていたい」")
    assert scraps(war)["before"] == f"{FIGURE}\n「行くぞ」"


async def test_what_spills_below_a_draft_comes_before_the_next(war):
    await war.do(story.write, after=scene(1))
    await paste(war)
    assert scraps(war) == {"before": scene(1), "between": "", "after": ""}


async def test_taking_a_passage_out_of_a_draft_keeps_the_drafts_in_order(table):
    war = await table(posting="paste")
    with war.gm() as session:
        outbox.withdraw(session, *session.store.unsent())
        for texts in (["result", "other"], ["later"]):
            outbox.queue(session, [Passage(text) for text in texts])
        assert outbox.retract(session, ["result"])
        assert [row.text for row in session.store.unsent()] == ["other", "later"]
