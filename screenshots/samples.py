"""What the GM and the readers type in each language. The guides use the same examples."""

from dataclasses import dataclass

_CAT = "　 ∧＿∧\n　（　´∀｀）　{}\n　（　　　　）\n\n"


@dataclass(frozen=True)
class Row:
    numbers: str
    text: str
    changes: str = ""


@dataclass(frozen=True)
class Samples:
    title: str
    scene: str
    vote: str
    ballots: tuple[str, str, str]
    next_scene: str
    unclear_call: str
    status_block: str
    hero: str
    check: str
    dice: str
    rows: tuple[Row, Row]
    skill: str
    master: str


SAMPLES = {
    "en": Samples(
        title="The Long Road",
        scene=_CAT.format("The road forks here.")
        + "The sun is setting, and it is starting to rain.\n"
        "Smoke rises from an inn down the hill.\n\n"
        "To the left, a path runs into a dark forest.\n"
        "Far ahead, the harbour lights are coming on.\n"
        "Our purse is light, and our boots are wet.",
        vote="Where do we go?\n1. Forest\n2. Inn\n3. Harbour\n↓1-3 vote",
        ballots=("2", "Forest!", "the inn, please"),
        next_scene="A fire is burning at the inn.\nWhat do we order? ↓1",
        unclear_call="Attack ↓1 comma (if armed, +10)",
        status_block="[Hero]\nHP: 20/20  strength: 12\nitems: herb×2, dagger",
        hero="Hero",
        check="climb",
        dice="1d100+strength",
        rows=(Row("~50", "A fall", "HP-=3"), Row("51~", "Up and over")),
        skill="Flash Step",
        master="Rin",
    ),
    "ja": Samples(
        title="安価で旅",
        scene=_CAT.format("分かれ道に出たぞ")
        + "日は傾き、雨も降り出した。\n丘の下では、宿屋の煙が上がっている。\n"
        "左手には暗い森。\n遠くには港の灯りが見える。",
        vote="どこへ行く？\n1. 森\n2. 宿屋\n3. 港\n↓1～3 多数決",
        ballots=("2", "森へ行こう", "宿屋で"),
        next_scene="宿屋では暖炉が燃えている。\n何を注文する？ ↓1",
        unclear_call="攻撃 ↓1 コンマ（剣なら+10）",
        status_block="【主人公】\nHP：20/20　筋力：12\n所持品：薬草×2、短剣",
        hero="主人公",
        check="崖登り",
        dice="1d100+筋力",
        rows=(Row("~50", "転落した", "HP-=3"), Row("51~", "登り切った")),
        skill="縮地",
        master="凛",
    ),
    "ko": Samples(
        title="앵커로 여행",
        scene=_CAT.format("갈림길이 나왔다")
        + "해는 기울고 비까지 내리기 시작했다.\n언덕 아래 여관에서 연기가 오른다.\n"
        "왼쪽에는 어두운 숲이 있다.\n멀리 항구의 불빛이 보인다.",
        vote="어디로 갈까?\n1. 숲\n2. 여관\n3. 항구\n↓1~3 다수결",
        ballots=("2", "숲으로 가자", "여관으로"),
        next_scene="여관에는 난롯불이 타고 있다.\n무엇을 주문할까? ↓1",
        unclear_call="공격 ↓1 콤마 (검이면 +10)",
        status_block="【주인공】\nHP: 20/20　근력: 12\n소지품: 약초×2, 단검",
        hero="주인공",
        check="등반",
        dice="1d100+근력",
        rows=(Row("~50", "떨어졌다", "HP-=3"), Row("51~", "끝까지 올랐다")),
        skill="축지",
        master="린",
    ),
}
