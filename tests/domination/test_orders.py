"""Posts read as orders, the source's example, and what the public text may depend on."""

import random
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pbp.anchors.model.form import Kind
from pbp.catalogue import LANGUAGES
from pbp.games.orders import OpenOrder
from pbp.games.registry import GAMES
from pbp.messages import ENGLISH, Audience
from pbp.post import Post
from pbp.render.wording import stock_wording
from pbp_engine.domination.events import Fought, Played, PowerAnnounced, SealSpent
from pbp_engine.message import Illegal
from pbp_engine.play import Checkpoint, Record, advance, first_checkpoint
from tests.support.seats import Key, Round, seat

GAME = GAMES["domination"]
CODES = {"a0": "K7", "a1": "Q2", "a2": "B3", "s0": "Z9", "s1": "Z8", "s2": "Z7"}


def asking(progress, language="en"):
    return OpenOrder(
        GAME, stock_wording("domination", language), progress.state, progress.question, dice=None
    )


@pytest.fixture(scope="module")
def turns():
    rin = seat("strength4 luck strength4", master="rin", order="?", codes=CODES)
    return {
        "action": asking(Round(rin).progress),
        "outpost": asking(Round({**rin, "at": "?"}, flat=False).progress),
    }


@pytest.mark.parametrize(
    ("body", "meant"),
    [
        ("령주 마나, K7 Q2, 령주 파워", "mana a0 a1 power"),
        ("令呪で魔力、Ｋ７とＱ２を出します。令呪パワー", "mana a0 a1 power"),
        ("Seal for mana, then play k7 and q2, seal power", "mana a0 a1 power"),
        ("K7Q2", "a0 a1"),
        ("신토로 이동 후 K7 Q2 냅니다", "shinto a0 a1"),
        ("K7 Q2 新都へ移動", "a0 a1 >shinto"),
        ("K7 Q2 뒷면", "-a0 -a1"),
        ("K7, Q2, face down", "-a0 -a1"),
        ("裏でK7とQ2", "-a0 -a1"),
        ("K7 down Q2 up", "-a0 a1"),
        ("K7만 뒷면, Q2", "-a0 a1"),
        ("K7 Q2 낼게요! 보석탄도 같이요", "a0 a1 m1"),
        ("K7 Q2 낼게요! 보석탄은 어떨지", "unclear"),
        ("K7 Q2 ㅋㅋ 보석도 충전할게요", "half_a_name"),
        ("K7 表, Q2 裏", "a0 -a1"),
        ("K7, Q2 둘 다 뒷면으로", "-a0 -a1"),
        ("face down: K7, Q2", "-a0 -a1"),
        ("K7、Q2 2枚とも裏", "-a0 -a1"),
        ("K7 Q2, 령주 파워 +2", "a0 a1 power"),
        ("령주로 마나 4, K7 Q2, seal power x2", "mana a0 a1 power power"),
        ("K7 Q2, 령주 파워 +4", "unclear"),
        ("린: 이동 없이 근력4(0/4), 행운(0/4) 내겠습니다", "a0 a1"),
        ("K7 Q2\nGood luck everyone\n마나가 없네", "a0 a1"),
        ("Luck + Strength 4", "a1 a0"),
        ("筋力4 K7", "a2 a0"),
        ("근력 4 x2", "a0 a2"),
        ("K7 Q2 宝石弾×3", "a0 a1 m1 m1 m1"),
        ("K7 Q2 령주 2획 파워", "a0 a1 power power"),
        ("seal mana 2 seals power K7 Q2", "mana power power a0 a1"),
        ("パワーに令呪2画 K7 Q2", "power power a0 a1"),
        (">>12\n「新都は私がもらうわ！」\nK7 Q2\n頑張るぞ", "a0 a1"),
        ("> K7 Q2\nB3 Q2", "a2 a1"),
        ("「K7 Q2」", "a0 a1"),
        ("おまかせ", "default"),
        ("K7 W5", "no_such_code"),
        ("K7 k7", "code_twice"),
        ("K7 Q2 령주", "seal_for_what"),
        ("K7 Q2 마나", "unclear"),
        ("K7 Q2\n新都に突撃だ", "a0 a1 >shinto"),
        ("K7 Q2\n新都は怖いな", "unclear"),
        ("저는 K7이랑 Q2 낼게요 잘 부탁드려요", "a0 a1"),
        ("Z9는 아껴두고 K7 Q2", "a0 a1"),
        ("K7 Q2 말고 B3 Z9 냅니다", "a2 s0"),
        ("K7 Q2 ㅋㅋ 령주 두 획 파워", "a0 a1 power power"),
        ("K7 Q2 령주 전부 파워", "a0 a1 power power power"),
        ("令呪温存でK7とB3", "a0 a2"),
        ("정찰, K7 Q2 몰래", "which_face"),
        ("K7 Q2 내면 파워 몇 나옴?", None),
        ("K7 Q2 7", "unclear"),
        ("K7かQ2か迷う", None),
        ("K7 Q2?", None),
        ("新都には行かない", None),
        ("支援", None),
    ],
)
def test_an_action(turns, body, meant):
    reading = turns["action"].read(body)
    assert (None if reading.kind is Kind.NOT_AN_ANSWER else reading.text or reading.reason) == meant


@pytest.mark.parametrize(
    ("body", "meant"),
    [
        ("深山町で", "miyama"),
        ("마술공방에 배치합니다", "workshop"),
        ("I'll go to Shinto", "shinto"),
        ("新都、深山", "unclear"),
        ("신토 좋아 보이네", None),
        ('"미야마로 간다"고 했던 사람 누구냐', None),
        ("신토! 거긴 절대 안 가", None),
        ("신토로 가겠습니다", "shinto"),
        ("공방 ㄱㄱ", "workshop"),
        ("저는 미야마에 배치하겠습니다", "miyama"),
        ("공방 가자", "workshop"),
        ("아 아니다 신토로 바꿀게요", "shinto"),
        ("工房はやめて新都にします", "shinto"),
        ("미야마, 자리 없으면 신토", "miyama shinto"),
        ("工房、埋まってたら新都で", "workshop shinto"),
        ("Shinto, else Workshop", "shinto workshop"),
        ("자리 없으면 신토", "unclear"),
        ("미야마 자리 없으면 신토 가야 되나?", None),
        ("아까 미야마 갈걸 그랬다", None),
        ("凛はどうせ新都に来るんだろうなあ", None),
        ("미야마 지형 보너스 몇이었죠", None),
        ("新都の目標って何点だろ", None),
        ("誰か深山町のイリヤ止めてくれｗ", None),
        ("싸우기 싫어요 공방에 넣어주세요 ㅠㅠ", "workshop"),
        ("신토, K7 Q2", "not_yet"),
    ],
)
def test_an_outpost(turns, body, meant):
    reading = turns["outpost"].read(body)
    assert (None if reading.kind is Kind.NOT_AN_ANSWER else reading.text or reading.reason) == meant


@pytest.mark.parametrize(
    ("body", "meant"),
    [
        ("네", "m0"),
        ("使います", "m0"),
        ("use Shadow", "m0"),
        ("no", "default"),
        ("패스", "default"),
    ],
)
def test_a_yes_or_a_no(body, meant):
    sakura = Round(seat(master="sakura"), seat(vp=1), phase="preparation", flat=False)
    assert asking(sakura.progress).read(body).text == meant


@given(
    st.lists(
        st.sampled_from(
            [
                *[
                    "K7",
                    "Q2",
                    "B3",
                    "Z9",
                    "W5",
                    "령주",
                    "mana",
                    "power",
                    "2",
                    "x3",
                    "裏",
                    "up",
                    "新都",
                    "recon",
                    "宝石弾",
                    "宝石充填",
                    "default",
                    ",",
                    "\n",
                    "「",
                    "」",
                    "luck",
                    "あ",
                ]
            ]
        ),
        max_size=9,
    )
)
def test_any_words_give_an_order_or_a_reason(turns, words):
    for turn in turns.values():
        try:
            assert turn.ruling(" ".join(words))
        except Illegal as error:
            assert ENGLISH.say(error.message)


@pytest.mark.parametrize(
    ("objective", "first", "second"), [("high_ground", 18, 20), ("stronghold", 19, 21)]
)
def test_the_sources_example(objective, first, second):
    """After the deal, every step is a post as a player would write it."""
    seats = [
        seat(at="?", master="illya", servant="heracles"),
        seat(at="?", master="kirei", servant="hassan"),
        seat(at="?", master="rin"),
        seat(at="?", master="shirou", servant="kojiro"),
    ]
    dealt = Round(*seats, event="gale", phase="preparation", flat=False).table
    assert [player.mana for player in dealt.players[:2]] == [8, 6]
    dealt.objectives = {"miyama": ("cemetery",), "shinto": (objective,)}
    for player, hand in zip(
        dealt.players,
        ["luck strength9", "agility5 magic2", "strength4 strength4", "strength2 strength3"],
        strict=True,
    ):
        player.cards |= dict(zip(player.hand, hand.split(), strict=False))
    kirei = dealt.players[1]
    codes = f"{kirei.codes[kirei.hand[0]]} {kirei.codes['s2']}"
    posts = [
        "신토",
        "新都に配置",
        "Miyama",
        "미야마",
        "행운, 근력9",
        f"령주 마나, {codes}, 령주 파워",
        "Strength 4 x2, seal power",
        "筋力2 筋力3",
    ]
    start, answers = first_checkpoint(GAME.rules, dealt), {}
    progress = advance(GAME.rules, start, Record("seed"))
    for post in posts:
        answers |= asking(progress).ruling(post)
        progress = advance(GAME.rules, start, Record("seed", answers.get))

    def told(kind):
        return [each.event for each in progress.told if isinstance(each.event, kind)]

    assert [played.mana_now for played in told(Played)[:2]] == [3, 2]
    assert [(spent.use, spent.now) for spent in told(SealSpent)[:2]] == [
        ("mana", 10),
        ("power", second),
    ]
    illya, kirei = (announced.power for announced in told(PowerAnnounced)[:2])
    assert ([term.amounts for term in illya.terms], illya.total) == ([(3,), (3,), (4,), (9,)], 19)
    assert ([term.amounts for term in kirei.terms][-3:], kirei.total) == (
        [(5, 2), (6, 2), (2,)],
        first,
    )
    assert [power.total for power in told(Fought)[1].powers] == [19, second]
    assert [player.vp for player in progress.state.players] == [0, 16, 6, 0]


def public_text(progress, language):
    wording = stock_wording("domination", language)
    told = "\n".join(wording.tell(told.event) for told in progress.told if told.public)
    events = [re.sub(r"(?<=\[sealed )[^\]]*", lambda box: "x" * len(box[0]), told)]
    call = [asking(progress, language).text()] if progress.question else []
    briefing = [t for t in GAME.seats.briefing(progress.state, wording) if "[sealed " not in t]
    return [*events, GAME.public_view(progress.state, wording), *briefing, *call]


@settings(max_examples=12)
@given(st.integers(0, 10**6), st.sampled_from(LANGUAGES))
def test_nothing_public_depends_on_one_seats_hidden_cards(seed, language):
    """That seat has another servant in the second game, and in both keeps its cards face down."""
    chance, answers = (
        random.Random(seed),
        {"joining/1": f"1 rin a {Key().posted}", "joining/2": "2 illya b", "joining/3": "default"},
    )
    table = GAME.start({"title": "t", "seats": 4, "rounds": 4, "climax": 0})
    record = Record(str(seed), answers.get)
    joining = advance(GAME.rules, first_checkpoint(GAME.rules, table), record).checkpoints[1]
    other = GAME.rules.load(joining.state)
    unused = sorted(set(other.campaign.servant_keys) - {player.servant for player in other.players})
    other.player(1).servant = chance.choice(unused)
    starts = [joining, Checkpoint(joining.scene, GAME.rules.dump(other))]
    while True:
        games = [advance(GAME.rules, start, record) for start in starts]
        if games[0].question is None:  # the end shows every servant
            return
        assert public_text(games[0], language) == public_text(games[1], language)
        starts = [game.checkpoints[-1] for game in games]
        ask, order = games[0].question.asks[0], "default"
        if ask.about["seat"] == 1 and ask.topic == "action":
            cards = [ask.about["codes"][slot] for slot in ask.words if slot[0] != "m"]
            for wrong in (
                f"{cards[0]} Excalibur Zabaniya Luck",
                f"Miyama, Shinto, Luck {cards[0]}",
                "Luck",
                f"Luck {cards[3]}, seal power x4",
                " ".join(cards),
            ):
                assert len({refusal(game, wrong, language) for game in games}) == 1
            order = chance.choice([" ".join(chance.sample(cards, 2)) + " down", "default"])
        elif ask.about["seat"] == 2 and ask.topic == "outpost":
            order = chance.choice(ask.words)
        [given_first, given_second] = (asking(game).ruling(order) for game in games)
        assert given_first == given_second
        answers |= given_first


def refusal(game, order, language):
    with pytest.raises(Illegal) as refused:
        asking(game, language).ruling(order)
    return Audience(language).say(refused.value.message)


@pytest.mark.parametrize(
    ("body", "meant"),
    [
        ("사쿠라로 할게요 잘 부탁드려요", "sakura"),
        ("마토 사쿠라", "sakura"),
        ("린이랑 고민했는데 그냥 시로 할래요", "shirou"),
        ("ノ　イリヤもらうね", "illya"),
        ("I'll take Kuzuki", "kuzuki"),
        ("참가 린 신지", "which_master"),
        ("이리야 시작 마나 6인 거 사기 아님?", None),
        ("綺礼取られてて草", None),
        ("참가 린 key:ABCDEFG", "bad_key"),
    ],
)
def test_a_join(body, meant):
    start = first_checkpoint(GAME.rules, GAME.start({"title": "t", "hands": "open"}))
    game = advance(GAME.rules, start, Record("seed"))
    reading = GAME.seats.read(game.state, game.question.asks[0], Post(5, body, trip="a"), list)
    assert (reading.text.split()[1] if reading.text else reading.reason or None) == meant


@pytest.mark.parametrize(
    ("order", "cause"),
    [
        ("K7 Q2, seal power x4", "too few seals"),
        ("K7 Q2 down", "face up on a battlefield"),
        ("K7 Z9", "would show your hand"),
    ],
)
def test_a_refusal_names_its_cause_unless_that_is_a_hidden_card(order, cause):
    assert cause in refusal(Round(seat("luck luck", order="?", codes=CODES)).progress, order, "en")
