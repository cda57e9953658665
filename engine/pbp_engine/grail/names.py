"""The names that a war's expressions can use, each with its Japanese and Korean spelling."""

from pbp_engine.books.sheets import key_of
from pbp_engine.expressions.syntax import parse
from pbp_engine.grail.ledger import DAY
from pbp_engine.grail.picks import by_key
from pbp_engine.grail.roster import SPELLINGS

SIDES = {"any_enemy": ("敵の誰か", "적중누구"), "any_ally": ("味方の誰か", "아군중누구")}
"""A side's number is the highest of its fighters', and its list has all that any of them has."""
OF_A_PERSON = {
    "mana_cap": ("魔力上限", "마력상한"),
    "seals_spent": ("使用済み令呪", "사용한령주"),
    "victories": ("勝利数", "승리수"),
    "name": ("名前", "이름"),
    "traits": ("特性", "특성"),
    "items": ("礼装", "예장"),
    "is_servant": ("サーヴァントか", "서번트인가"),
    "has_master": ("マスターあり", "마스터있음"),
    "allies": ("同盟数", "동맹수"),
    "true_name_known": ("真名判明", "진명판명"),
    "stats_known": ("ステータス判明", "스테이터스판명"),
    "is_main": ("メインか", "메인인가"),
    "is_sub": ("サブか", "서브인가"),
    "fighters": ("参戦人数", "참전인원"),
    "side_level": ("戦力レベル", "전력레벨"),
    "at_home": ("自拠点", "자기거점"),
    "attacking": ("攻撃側", "공격측"),
    "phantasm_used": ("宝具使用", "보구사용"),
    "declared": ("宣言", "선언"),
    "seals_used": ("この戦闘の令呪", "이번전투령주"),
    "has_won": ("勝利したか", "승리했는가"),
    "has_lost": ("敗北したか", "패배했는가"),
    "retreated": ("撤退したか", "철수했는가"),
    "skills": ("スキル", "스킬"),
    "locked": ("封印中", "봉인중"),
    "out": ("脱落済み", "탈락함"),
    "defeats": ("敗北数", "패배수"),
    "battles": ("戦闘数", "전투수"),
    "times_fought": ("対戦回数", "대전횟수"),
    "fought_today": ("今日戦ったか", "오늘싸웠는가"),
    "exposed": ("魂喰い露見", "영혼포식발각"),
    "is_hostile": ("敵対か", "적대인가"),
    "is_friendly": ("友好か", "우호인가"),
    "is_allied": ("同盟か", "동맹인가"),
}
OF_THE_MOMENT = {
    "day": DAY[1:],
    "camps_left": ("残り陣営", "남은진영"),
    "rank": ("ランク", "랭크"),
    "times_used": ("使用回数", "사용횟수"),
    "in_battle": ("戦闘中", "전투중"),
    "die": ("出目", "눈"),
    "doubles": ("ゾロ目", "더블"),
    "success": ("成功", "성공"),
    "critical": ("クリティカル", "크리티컬"),
    "fumble": ("ファンブル", "펌블"),
    "rolled_against": ("目標値", "목표치"),
    "answered": ("防いだ数", "막은수"),
}
OF_A_ROLL = ("die", "doubles", "success", "critical", "fumble", "rolled_against")
OF_A_MOVE = {
    "name": ("名前", "이름"),
    "tags": ("タグ", "태그"),
    "rank": ("ランク", "랭크"),
    "mana": ("消費魔力", "소비마력"),
    "is_phantasm": ("宝具か", "보구인가"),
    "is_item": ("礼装か", "예장인가"),
    "is_declared": ("宣言か", "선언인가"),
    "is_support": ("援護か", "엄호인가"),
    "uses": ("回数制限", "횟수제한"),
}
MOVE, ACTION = ("move", "技", "기술"), ("action", "行動", "행동")
RANK_OF = ("rank", *OF_THE_MOMENT["rank"])
_ACTIONS = {
    "scout": ("情報収集", "정보수집"),
    "craft": ("礼装作成", "예장작성"),
    "rest": ("休息", "휴식"),
    "soul_eating": ("魂喰い", "영혼포식"),
    "raid": ("襲撃", "습격"),
    "other": ("その他", "기타"),
}
SIDE_NAMED, ACTION_NAMED = by_key(SIDES), by_key(_ACTIONS)
PERSONS_FACT, MOMENTS_FACT, MOVES_FACT = map(by_key, (OF_A_PERSON, OF_THE_MOMENT, OF_A_MOVE))
SUGGESTED = [w for name, words in (OF_A_PERSON | OF_THE_MOMENT).items() for w in (name, *words)]
SUGGESTED += SPELLINGS


def uses_the_move(source: str | None) -> bool:
    names = parse(source).spelt_names if source else ()
    return any(key_of(name).partition(".")[0] in MOVE for _, name in names)
