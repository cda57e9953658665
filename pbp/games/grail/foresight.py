"""Playing a war ahead to see what its rivals mean to do."""

from pbp_engine.asks import Answer, Ask, Choice, Question, Roll, Text
from pbp_engine.grail.war import War

_RESTFUL = ("rest", "nobody", "leave", "watch", "stay")
_MIDDLE = 50


def has_plans(war: War) -> bool:
    """Rivals have plans until they have all acted for the day."""
    later = war.house.steps[war.phase_index :]
    return war.begun and any(phase.step == "action" for phase in later)


def _quiet_roll(war: War, roll: Roll) -> Answer:
    if roll.handfuls:
        return [_MIDDLE, *(face for each in roll.handfuls for face in each.throw(lambda _: 1))]
    if roll.topic != "tables":
        return _MIDDLE
    tens, units = (
        rows.index("nothing") if "nothing" in rows else 0
        for rows in (war.setup.tables.own, war.setup.tables.others)
    )
    return tens * 10 + units


def _quietly(war: War, ask: Ask[object]) -> Answer:
    if isinstance(ask, Roll):
        return _quiet_roll(war, ask)
    if isinstance(ask, Choice):
        calm = (key for key in _RESTFUL if key in ask.offered)
        return next(calm, None) or ask.default or ask.offered[0]
    if isinstance(ask, Text):
        return "-"
    return {} if ask.default is None or isinstance(ask.default, dict) else ask.default


def quiet_answers(war: War, question: Question) -> dict[str, Answer]:
    """Answer as a thread would that changes as little as it can."""
    return {ask.place: _quietly(war, ask) for ask in question.asks}
