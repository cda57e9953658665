"""Communication: the thread says what it wants, and the GM rules on what comes of it."""

from pbp_engine.asks import Choice, Option, Text, Who, options
from pbp_engine.grail.battle import battle
from pbp_engine.grail.camps import Camp
from pbp_engine.grail.directing import directions
from pbp_engine.grail.events import Spoke, StanceChanged, TalkEnded
from pbp_engine.grail.knowledge import change_stance, learn_anything, stance_on_meeting
from pbp_engine.grail.spending import can_pass_seal, pass_seal
from pbp_engine.grail.standing import barred, settle_rules
from pbp_engine.grail.war import PACTS, War
from pbp_engine.scenes import Scene, Sealed, if_given


def talk_step(war: War, place: str) -> Scene[None]:
    yield from directions(war, place)
    camp, servant, phase = war.player, war.player.lead, war.phase.name
    known = (r for r in war.known_to(camp) if not barred(war, camp, "negotiate", r.lead))
    partners = {f"camp:{rival.name}": rival for rival in known}
    can_talk = len(camp.members) > 1 and not barred(war, camp, "talk")
    words = Text(f"{place}/servant/words", "words")
    offered = (
        Option("own_servant", (words,), can_talk, servant.name),
        *(
            Option(key, then=openers(war, place, rival), about=war.stance(camp, rival))
            for key, rival in partners.items()
        ),
        Option("nobody"),
    )
    wary = [k for k, rival in partners.items() if war.stance(camp, rival) not in PACTS]
    default = (yield from Sealed(place)).pick(["nobody", *wary])
    key = yield from Choice(
        place, "talk", offered, default=default, about={"day": war.day, "phase": phase}
    )
    if key in partners:
        yield from talk(war, place, partners[key])
    elif key == "nobody":
        yield Spoke(war.day, None, phase=phase)
    else:
        text = (yield from if_given(words)) or ""
        yield Spoke(war.day, servant.name, text=text, phase=phase)
        yield from directions(war, f"{place}/outcome")
        outcomes = ["chat", "information", *(["loyalty"] if servant.sheet.unruly else [])]
        outcome = yield from _ruling(place, servant.name, None, text, outcomes, "chat")
        yield TalkEnded(servant.name, outcome)
        if outcome == "information":
            yield from learn_anything(war, f"{place}/learn", camp)
        elif outcome == "loyalty":
            servant.sheet = servant.sheet.changed(unruly=False)
            settle_rules(war)


def openers(war: War, place: str, rival: Camp) -> tuple[Choice, Text]:
    """The post that picks a camp to talk to may add a topic, and words of its own."""
    camp, stance = war.player, war.stance(war.player, rival)
    topics = (
        Option("information"),
        Option("truce", offered=stance != "allied"),
        Option("alliance", offered=stance != "allied"),
        Option("break", offered=stance in PACTS),
        Option("give_seal", offered=camp.seals > 0),
        Option("ask_seal", offered=camp.seals < camp.most_seals),
    )
    place = f"{place}/{rival.name}"
    return Choice(f"{place}/topic", "topic", topics), Text(f"{place}/words", "words")


def talk(war: War, place: str, rival: Camp, *, face_to_face: bool = False) -> Scene[None]:
    camp = war.player
    topics, words = openers(war, place, rival)
    topic = (yield from if_given(topics)) or "information"
    text = (yield from if_given(words)) or ""
    yield Spoke(war.day, rival.name, topic, text, face_to_face, war.phase.name)
    if (stance := war.stance(camp, rival)) is None:
        stance = yield from stance_on_meeting(war, f"{place}/stance", camp, rival)
        yield StanceChanged((rival.name,), stance)
    yield from directions(war, f"{place}/outcome")
    if rival.out:
        return

    outcomes = ["declined", "information", "truce", "alliance", "break"]
    if topic == "give_seal" and can_pass_seal(camp, rival):
        outcomes.append("give_seal")
    if can_pass_seal(rival, camp):
        outcomes.append("ask_seal")
    if face_to_face:
        outcomes.append("fight")
    willing = war.house.consent.get(topic, {}).get(stance, 100)
    if topic in outcomes and (yield from Sealed(f"{place}/consent")).chance(willing):
        default = topic
    else:
        default = "fight" if face_to_face and stance == "hostile" else "declined"
    outcome = yield from _ruling(place, rival.name, topic, text, outcomes, default)

    yield TalkEnded(rival.name, outcome)
    match outcome:
        case "information":
            yield from learn_anything(war, f"{place}/learn", camp)
        case "truce":
            yield from change_stance(war, camp, rival, "truce")
        case "alliance":
            yield from change_stance(war, camp, rival, "allied")
        case "break":
            yield from change_stance(war, camp, rival, "hostile")
        case "give_seal":
            yield pass_seal(camp, rival, seen=True)
        case "ask_seal":
            yield pass_seal(rival, camp, seen=True)
        case "fight":
            yield from battle(war, place, rival, camp)


def _ruling(
    place: str, to: str, topic: str | None, text: str, outcomes: list[str], default: str
) -> Choice:
    about = {"to": to, "topic": topic, "text": text}
    keys = options(*outcomes)
    return Choice(f"{place}/outcome", "outcome", keys, who=Who.GM, default=default, about=about)
