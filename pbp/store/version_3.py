"""A free campaign's order was three answers until format 3, and is one from then on."""

import json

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
