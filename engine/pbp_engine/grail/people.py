"""The words by which an expression or an effect's `target` names somebody in a scene."""

from pbp_engine.books.scope import OTHER, OWN
from pbp_engine.books.sheets import key_of
from pbp_engine.grail.picks import by_key

PEOPLE = {
    "self": OWN[1:],
    "enemy": (*OTHER[1:], "敵", "적"),
    "master": ("マスター", "마스터"),
    "servant": ("サーヴァント", "서번트"),
    "main": ("メイン", "메인"),
    "enemy_master": ("相手マスター", "상대마스터"),
}
PERSON_NAMED = by_key(PEOPLE)


def is_on_the_enemys_side(word: str) -> bool:
    return PERSON_NAMED.get(key_of(word)) in ("enemy", "enemy_master")
