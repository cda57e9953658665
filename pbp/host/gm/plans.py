"""What play is about to choose for the GM. The GM can choose first, which posts nothing."""

from contextlib import suppress
from dataclasses import dataclass

from pbp.games.calls import OpenQuestion
from pbp.games.game import Plan
from pbp.host.gm.decisions import label_of
from pbp.host.session import Session
from pbp.messages import Message
from pbp_engine.asks import Answer, Choice, Question
from pbp_engine.message import Illegal
from pbp_engine.schema import suggest


@dataclass(frozen=True)
class PlanView:
    place: str
    label: Message
    answer: str
    fixed: bool
    choices: list[str]


def _plans(session: Session) -> list[tuple[Plan, OpenQuestion]]:
    session.require_thread()
    game, progress = session.file.game, session.progress()
    return [
        (plan, OpenQuestion(game, session.file.wording, progress.state, Question((plan.ask,))))
        for plan in (game.plans(progress, session.record) if progress.question else ())
    ]


def _choices(asking: OpenQuestion, ask: Choice) -> dict[str, dict[str, Answer]]:
    """Give each way to answer by its name, an option once with each of its targets."""
    choices: dict[str, dict[str, Answer]] = {}
    for option in (each for each in ask.options if each.offered):
        name, own = asking.names(ask, option.key)[0], {ask.place: option.key}
        then = next((each for each in option.then if isinstance(each, Choice)), None)
        targets = (
            {f"{name} {asking.names(then, k)[0]}": {then.place: k} for k in then.offered}
            if then
            else {name: {}}
        )
        choices |= {label: {**own, **target} for label, target in targets.items()}
    return choices


def _view(session: Session, plan: Plan, asking: OpenQuestion) -> PlanView:
    choices, ask = _choices(asking, plan.ask), plan.ask
    answer = next((n for n, each in choices.items() if each == plan.answers), None)
    if plan.depending:
        named = ((asking.names(ask, key)[0] for key in pair) for pair in plan.depending.items())
        answer = "　".join(map("→".join, named))
    answer = answer or asking.describe(plan.answers[ask.place])
    return PlanView(ask.place, label_of(session, ask), answer, plan.fixed, [*choices])


def planned(session: Session) -> list[PlanView]:
    return [_view(session, *each) for each in _plans(session)]


def change_plan(session: Session, subject: str, answer: str) -> Message:
    """`subject` is whose plan it is, or its place. Of several, the first that fits changes."""
    game, wording, plans = session.file.game, session.file.wording, _plans(session)
    if not plans:
        raise Illegal("gm.no_plans")
    owners = {plan.ask.place: game.whose(plan.ask, wording) or "" for plan, _ in plans}
    meant = [
        (plan, asking)
        for plan, asking in plans
        if subject in (plan.ask.place, *asking.names(plan.ask, f"camp:{owners[plan.ask.place]}"))
    ]
    if not meant:
        raise Illegal("gm.no_plan_of", name=subject, mend=suggest(subject, owners.values()))
    for plan, asking in meant:
        choices = _choices(asking, plan.ask)
        with suppress(Illegal):
            answers = choices.get(answer) or asking.ruling(answer)
            earlier = (place for each in choices.values() for place in each)
            session.store.put_answers({**dict.fromkeys(earlier), **answers})
            session.journal("ruling", place=plan.ask.place, answers=answers)
            now = next((v for v in planned(session) if v.place == plan.ask.place), None)
            return Message(
                "gm.planned", what=label_of(session, plan.ask), answer=now.answer if now else answer
            )
    known = [name for plan, asking in meant for name in _choices(asking, plan.ask)]
    raise Illegal("gm.cannot_plan", typed=answer, mend=suggest(answer, known))
