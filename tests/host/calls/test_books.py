"""A GM's own game in a real thread."""

import hmac
import random
import re
import tomllib
from contextlib import suppress

import pytest

from pbp.dice.trips import trip
from pbp.errors import BadInput
from pbp.host.gm import drafted, operations, revisions, views
from pbp.host.gm.operation import Upload
from pbp.post import Limits
from tests.host.calls.test_written import KEY, write
from tests.support.books import MANUAL, blocks_in, values_of
from tests.support.process import json_lines, pbp_async

ROOMY = Limits(interval=0, posts=9999, lines=60, size=8192)


@pytest.fixture
def own(table):
    def start(text=MANUAL, limits=ROOMY, **settings):
        return table(tomllib.loads(text), limits, gm_trip=trip(KEY), **settings)

    return start


def values(story):
    return values_of(story.war.books)


async def do(story, operation, **given):
    blank = {argument.name: None for argument in operation.arguments}
    done = await story.perform(operation, **blank | given)
    await story.tick()
    return done


async def post(story, body):
    number = write(story, body)
    await story.tick()
    return number


def drafts(story):
    return [re.sub(r"\n\[#.*", "", draft.body) for draft in story.drafts]


async def test_a_change_comes_from_a_post_or_the_command_line_and_is_undone(own):
    story = await own()
    await post(story, "罠だ！\n@pbp やる夫.HP-=5\n＠ｐｂｐ　所持品＋＝縄")
    assert story.last.startswith("【やる夫】HP 20→15\n【やる夫】所持品 ＋縄\n[#")
    done = await pbp_async("gm", "war", "set", "やる夫.HP+=2", "ゴブリン.HP=筋力", cwd=story.folder)
    assert (done.returncode, "HP 15→17" in done.stdout) == (0, True)
    listed = json_lines(await pbp_async("gm", "war", "values", "--json", cwd=story.folder))
    assert {"sheet": "ゴブリン", "name": "HP", "value": 6} in listed
    await story.tick()
    await do(story, operations.UNDO)
    assert (values(story)["やる夫.HP"], values(story)["ゴブリン.HP"]) == (15, 8)
    assert "巻き戻します" in story.last and "【やる夫】HP 17→15" in story.last
    with story.gm() as war:
        assert any("HP 20→15" in line.text.facts.get("text", "") for line in views.log(war, 50))


async def test_changes_share_a_draft_and_one_that_is_undone_unposted_leaves_no_trace(own):
    story = await own(posting="paste")
    await story.paste()
    for change in ("やる夫.HP-=1", "ゴブリン.HP-=2", "経験値+=3"):
        await do(story, operations.SET, settings=[change])
    await do(story, operations.UNDO)
    assert drafts(story) == ["【やる夫】HP 20→19\n【ゴブリン】HP 8→6"]


async def test_a_change_holds_at_once_while_a_roll_is_open(own):
    story = await own()
    await do(story, operations.ROLL, typed="1d100+やる夫.筋力")
    call = story.status.call
    await do(story, operations.SET, settings=["やる夫.HP=9"])
    assert (values(story)["やる夫.HP"], story.status.call) == (9, call)
    await do(story, operations.SET, settings=["やる夫.筋力=15"])
    assert story.status.call > call
    await story.roll(40)
    assert "1d100+やる夫.筋力(15)　［40］　→　55" in story.last
    assert [roll.verdict for roll in story.rolls()] == ["withdrawn", "ok"]


async def test_the_orders_of_one_post_keep_their_sequence(own):
    story = await own()
    lines = ["やる夫.筋力+=20", "1d100+やる夫.筋力", "やる夫.筋力-=20", "やる夫.運=3", "1d100+運"]
    await post(story, "\n".join(f"@pbp {line}" for line in lines))
    await story.roll(40)
    assert "やる夫.筋力(32)　［40］　→　72\n【やる夫】筋力 32→12" in story.last
    assert "1d100+運(3) を振ります" in story.last


async def test_an_undo_names_its_roll_and_repeats_no_other(own):
    story = await own()
    await do(story, operations.ROLL, typed="1d100 罠")
    await do(story, operations.SET, settings=["経験値=1"])
    await story.roll(40)
    await do(story, operations.UNDO)
    assert ("経験値 1→0" in story.last, "罠" in story.last) == (True, False)
    await do(story, operations.UNDO)
    assert "※取り消し：【罠】1d100" in story.last


async def test_a_contest_keeps_its_die_in_a_number_and_its_words_in_a_text(own):
    story = await own()
    for target in ("ゴブリン.筋力", "やる夫.職業"):
        call = await post(story, f"↓1～2 コンマ最大 →{target}")
        story.say("「騎士」で", who="a")
        await story.answer("「騎士」で", who="b")
        commas = [int(each.stamp[-2:]) or 100 for each in story.posts[call : call + 2]]
        assert values(story)[target] == (max(commas) if target.endswith("筋力") else "騎士")


async def test_an_order_that_waits_is_the_first_to_be_undone(own):
    story = await own()
    await post(story, "@pbp 1d100\n@pbp 次へ")
    assert (await do(story, operations.UNDO)).changes == ["- 次へ"]
    await story.roll(40)
    assert values(story)["暦.日"] == 1


async def test_an_order_that_cannot_be_read_is_told_to_both_and_the_rest_hold(own):
    story = await own()
    number = await post(story, "@pbp やる尾.HP-=5\n@pbp 経験値+=1")
    assert f">>{number} には読み取れない値の変更があり" in story.last
    assert (
        "「やる夫」の間違いではありませんか" in story.alerts,
        values(story)["やる夫.経験値"],
    ) == (True, 1)


FORMS = ["4d6kh3", "d66s", "5b6>=4", "3r6>=3", "2u6[4]+1>=7", "2r6+2r4>=4", "choice[剣,盾,杖]", "choice2[A-F]", "x12 1d6+1d8", "1d100<=45", "コンマ+1", "d20+5", "(やる夫.筋力/4)d"]  # fmt: skip


async def test_every_form_of_dice_is_a_public_roll_that_verifies(own):
    story = await own()
    for number, form in enumerate(FORMS, 10):
        await do(story, operations.ROLL, typed=form)
        await story.answer(str(number), who=f"reader{number}")
    rolls = story.rolls()
    assert [roll.ok for roll in rolls] == [True] * len(FORMS)
    again, [faces] = rolls[3], rolls[3].faces
    drawn = (
        hmac.digest(again.key.encode(), f"13#{n}".encode(), "sha256") for n in range(len(faces))
    )
    assert faces == [int.from_bytes(each) % 6 + 1 for each in drawn]
    successes = sum(face >= 3 for face in faces)
    assert len(faces) == 3 + successes > 3
    assert f"［{'、'.join(map(str, faces))}］　→　{successes}" in story.posts[again.reveal - 1].body
    story.dat.write_bytes(story.dat.read_bytes().replace(b" 3d6r3-6]", b" 3d6]"))
    assert story.rolls()[3].ok is False


async def test_a_character_is_created_by_anchors(own):
    story = await own()
    call = await post(story, blocks_in("sheets.md", "")[3] + "得物 ↓3 →やる夫.所持品")
    for who, body in enumerate(["「灯[壱]&」", "えい", "物干し竿"]):
        story.say(body, who=str(who))
    await story.tick()
    comma = int(story.posts[call + 1].stamp[-2:]) or 100
    assert f"コンマ：{comma}" in story.last and f" +12（やる夫.筋力） → {comma + 12}" in story.last
    kept = [values(story)[name] for name in ("主人公.名前", "主人公.腕力", "やる夫.所持品")]
    assert kept == ["灯〔壱〕＆", comma + 12, ("薬草", "薬草", "短剣", "物干し竿")]


@pytest.mark.parametrize(
    ("call", "understood"),
    [
        ("↓1 コンマ+やる夫.筋力×2-経験値+3", "補正 やる夫.筋力×2+24、経験値+0、+3"),
        ("↓１　コンマ－ゴブリン．ＨＰで判定", "補正 ゴブリン.ＨＰ-8"),
        ("↓1 コンマ\nやる夫.筋力*5以下で成功", "表 60以下：成功　それ以外：失敗"),
        ("@pbp やる夫.筋力+=1\n↓1 コンマ+やる夫.筋力", "補正 やる夫.筋力+13"),
        ("転職先は？ ↓1 →職業", "結果を やる夫.職業 に記録"),
        ("↓1 コンマ+やる夫.筋カ", "読み取れないところがある「やる夫.筋カ」"),
        ("↓1 コンマ →HP", "読み取れないところがある「→HP」"),
        ("↓1 コンマ+【やる夫.筋力】", "補正 やる夫.筋力+12"),
        ("↓1 コンマに筋力を足す", "読み取れないところがある「筋力を足す」"),
        ("↓1 コンマ →やる夫.HP-", "結果を やる夫.HP-= に記録"),
        ("↓1 コンマ →やる夫の経験値に加算", "結果を やる夫.経験値+= に記録"),
        ("名前 ↓1 →やる尾.名前", "読み取れないところがある「→やる尾.名前」"),
    ],
)
async def test_a_call_uses_the_values_of_its_moment(own, call, understood):
    story = await own()
    await post(story, call)
    await do(story, operations.SET, settings=["やる夫.筋力=11"])
    with story.gm() as war:
        assert understood in views.overview(war).question


async def test_a_ruling_replaces_the_answer_that_was_kept(own):
    story = await own(posting="paste")
    await story.paste()
    await post(story, "何を拾った？ ↓1 →やる夫.所持品")
    await story.answer("石", who="a")
    second = await story.answer("鍵", who="b")
    await do(story, operations.RULE, number=second)
    assert values(story)["やる夫.所持品"] == ("薬草", "薬草", "短剣", "鍵")
    assert "石" not in "".join(drafts(story))


async def test_a_later_ruling_changes_only_the_answer_that_it_is_about(own):
    story = await own()
    call = await post(story, "腕 ↓1 →やる夫.筋力\n傷 ↓2 →やる夫.HP-=")
    for who, body in enumerate(["14", "5", "2"]):
        story.say(body, who=str(who))
    await story.tick()
    await do(story, operations.SET, settings=["やる夫.筋力+=2"])
    await do(story, operations.PASS, number=call + 2)
    assert (values(story)["やる夫.筋力"], values(story)["やる夫.HP"]) == (16, 18)


async def test_the_file_may_name_a_sheet_that_was_pasted_in_play(own):
    story = await own()
    await do(story, operations.SHEET, file=Upload("block", "【灯】\n霊力 7".encode()))
    with (story.folder / "war.toml").open("a", encoding="utf-8") as file:
        file.write('\n[[check]]\nname = "祓い"\nby = "灯"\ndice = "1d6+霊力"\n')
    await do(story, operations.RELOAD)
    await do(story, operations.ROLL, typed="祓い")
    assert "1d6+霊力(7)" in story.last
    assert (await pbp_async("check", cwd=story.folder)).returncode == 0


async def test_answers_and_orders_that_came_while_the_bot_was_away_hold_in_their_order(own):
    story = await own()
    write(story, "経験値は？ ↓1 →やる夫.経験値")
    story.say("４")
    await post(story, "@pbp 経験値*=2")
    assert values(story)["やる夫.経験値"] == 8


async def test_an_answer_that_does_not_fit_its_value_is_told_to_the_gm(own):
    story = await own()
    await post(story, "どうぞ ↓1 →やる夫.経験値")
    await story.answer("たくさん")
    assert "「たくさん」は整数ではありません" in story.alerts


async def test_the_chance_of_each_row_is_shown_before_a_call_is_posted(own):
    story = await own(posting="paste")
    words = "↓1 コンマ+やる夫.筋力\n01-50 失敗\n51-00 成功\n@pbp 攻撃 ゴブリン"
    await story.perform(operations.WRITE, before=words, after=None)
    with story.gm() as war:
        [call], [order] = drafted.drafted_calls(war), drafted.drafted_orders(war)
    assert call.chances == [("失敗", pytest.approx(38)), ("成功", pytest.approx(62))]
    assert dict(order.chances) == {
        "会心の一撃": 10,
        "大失敗": 5,
        "外れた": 25,
        "ゴブリンに命中": 60,
    }


async def test_the_status_opens_the_next_thread_in_the_gms_own_words(own):
    story = await own()
    template = blocks_in("sheets.md", "")[4].split('"""')[1].strip()
    await do(story, operations.RESTYLE, template=template)
    with pytest.raises(BadInput, match="did you mean '所持品'"):
        await do(story, operations.RESTYLE, template="{所持金}")
    await post(story, "@pbp やる夫.HP-=5")
    story.dat.rename(story.dat.with_suffix(".dropped"))
    await story.tick()
    await story.tick()
    story.follow()
    assert "━━ 1日目 ━━\nやる夫　HP 15/20　持ち物：薬草×2、短剣" in story.posts[0].body


async def test_the_archive_has_the_sheets_as_far_as_the_thread_was_told(own):
    story = await own()
    await post(story, "@pbp やる夫.HP=13")
    told = len(story.posts)
    await story.restart(posting="paste")
    await do(story, operations.SET, settings=["やる夫.HP=7"])
    assert (await pbp_async("archive", "war", "--out", "site", cwd=story.folder)).returncode == 0
    page = (story.folder / "site" / "sheets.html").read_text("utf-8")
    assert f'href="001.html#p{told}"' in page and "HP 20→13" in page and "HP 13/20" in page
    assert "<span>やる夫</span>" in page.partition("<figcaption>HP<")[2].partition("</figure>")[0]
    assert "HP 7" not in page and "→7" not in page


SECRETS = (
    MANUAL.replace(
        'counter = "暦.日"', 'counter = "暦.日"\nstatus = "{やる夫.HP} {正体} {魔力} {倍}"'
    ).replace('"王子"', '"XQZ王子"')
    + """
[[sheet]]
name = "黒幕"
secret = true
values = { "魔力" = 7770000, "切札" = ["XQZ杖"], HP = 7770050 }
[[sheet]]
name = "街"
values = { "倍" = "=黒幕.魔力+5", "治安" = { value = 5, max = "黒幕.魔力" } }
[[check]]
name = "呪い"
dice = "2d6+魔力"
modifiers = { "XQZ補正" = "倍-魔力" }
rows = { "<=魔力+9" = { text = "{合計} {正体}", set = "魔力+=1d6" }, otherwise = { text = "{切札}", set = "切札+=XQZ剣" } }
[[trigger]]
when = "魔力>7770003"
text = "XQZが目覚めた {魔力}"
"""
)
DEEDS = [
    "魔力+=2", "正体=XQZ勇者", "黒幕.新=7770123", "黒幕.HP=7770000+3d6", "黒幕.毒=2", "治安+=1", "呪い", "1d100+魔力", "1d100<=倍",
    "2d6>1d6+黒幕.HP", "攻撃 黒幕", "次へ", "ステータス",
]  # fmt: skip


@pytest.mark.parametrize("seed", range(3))
async def test_no_secret_value_shows_in_a_post_or_the_archive(own, seed):
    story, chance = await own(SECRETS), random.Random(seed)
    block = Upload(
        "block", "【裏】（秘密）\n数：7770777\n【表】\n鍵：XQZ鍵（秘密）\n数：1".encode()
    )
    steps = [(operations.ROLL, {"typed": deed}) for deed in DEEDS] + [
        (operations.UNDO, {}),
        (operations.UNDO, {}),
        (operations.SHEET, {"file": block}),
        (operations.RESTYLE, {}),
        (operations.CALL, {"target": "↓1", "rule": "コンマ", "modifier": "+黒幕.魔力"}),
    ]
    for operation, given in chance.sample(steps, len(steps)):
        with suppress(BadInput):  # there may be nothing to undo yet
            await do(story, operation, **given)
        while story.status.call:
            await story.answer(str(chance.randint(1, 100)), who=f"reader{len(story.posts)}")
    await do(story, operations.END)
    assert (await pbp_async("archive", "war", "--out", "site", cwd=story.folder)).returncode == 0
    site = (
        p for p in (story.folder / "site").rglob("*") if p.suffix in (".html", ".js", ".md", ".csv")
    )
    public = "\n".join([*(p.body for p in story.posts), *(p.read_text("utf-8") for p in site)])
    assert re.findall(r"XQZ(?![0-9A-Za-z]).{0,20}|.{0,20}\b7770[0-9]{3}\b", public) == []
    assert public.count("???") > 10


async def test_a_wars_values_are_listed_and_set_to_the_number_now(table):
    war = await table()
    listed = json_lines(await pbp_async("gm", "war", "values", "--json", cwd=war.folder))
    ours, theirs = war.war.camps[:2]
    own = [each["name"] for each in listed if each["sheet"] == ours.master.name]
    assert own == ["level", "str", "end", "agi", "mag", "luk", "np", "seals"]
    await do(war, operations.SET, settings=[f"{{{ours.master.name}}}.令呪-=1"])
    assert (war.war.camps[0].seals, "令呪 3→2" in war.last) == (2, True)
    posts = len(war.posts)
    await do(war, operations.SET, settings=[f"{{{theirs.servant.name}}}.mana=77"])
    assert (war.war.camps[1].mana, len(war.posts)) == (77, posts)
    await war.revise(revisions.undo)
    assert war.war.camps[1].mana != 77
    await do(war, operations.SET, settings=[f"{{{ours.master.name}}}.charm=1"])
    assert war.war.camps[0].master.own.values["charm"].value == 1
