"""Format 3 keeps a free campaign's order as one answer, and a war's characters apart."""

import json
from typing import Any

from sqlite_utils import Database


def migrate_orders(db: Database) -> None:
    answers = {place: json.loads(value) for place, value in db.execute("select * from answer")}
    for place, what in answers.items():
        step, _, ask = place.partition("/")
        if not step.startswith("roll") or ask != "what" or what == "end":
            continue
        purpose = answers.get(f"{step}/for", "")
        if what == "dice":
            rolled = {"dice": answers.get(f"{step}/dice", "1d100")}
        else:
            rolled = {"check": what.removeprefix("table:")}
        typed = " ".join([*rolled.values(), purpose]).strip()
        order = {"do": "roll", **rolled, "purpose": purpose, "typed": typed, "of_format_1": True}
        db.execute(
            "update answer set value = ? where place = ?", [json.dumps(json.dumps(order)), place]
        )
        db.execute("delete from answer where place in (?, ?)", [f"{step}/dice", f"{step}/for"])


def _with_members(camp: dict[str, Any], seals: int) -> dict[str, Any]:
    sheet, members = camp["sheet"], []
    was_told = sheet["known"] in ("stats", "all")  # a battle may have shown only the servant
    for role in ("servant", "master"):
        own = sheet[role]
        skills = [skill["name"] for skill in (*own["skills"], *filter(None, [own.get("phantasm")]))]
        members.append(
            {
                "sheet": own,
                "role": role,
                "origin": sheet["name"],
                "mana": camp["mana"] if role == "servant" else 0,
                "used": {name: times for name, times in camp["used"].items() if name in skills},
                "own": {"secret": not sheet["player"]},
                "fought": camp["fought"],
                "stats_known": camp["stats_known"] and (role == "servant" or was_told),
                "skills_known": [name for name in camp["skills_known"] if name in skills],
                "true_name_known": camp["true_name_known"],
            }
        )
    return {
        **{key: sheet[key] for key in ("name", "player", "temperament")},
        **{key: camp[key] for key in ("seals", "items", "knows", "out")},
        # The format did not count them, and this is right unless some have changed hands.
        "seals_spent": max(
            0, (seals if sheet["seals"] is None else sheet["seals"]) - camp["seals"]
        ),
        "members": members,
    }


def migrate_wars(db: Database) -> None:
    wars = "select id, state from checkpoint where json_type(state, '$.camps') = 'array'"
    for number, state in db.execute(wars).fetchall():
        war = json.loads(state)
        camps = [_with_members(camp, war["setup"]["house"]["seals"]) for camp in war["camps"]]
        war |= {"camps": camps, "of_format_1": True}
        text = json.dumps(war, ensure_ascii=False)
        db.execute("update checkpoint set state = ? where id = ?", [text, number])
