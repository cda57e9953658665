"""A skill's form, the chart of fairness, and what the rivals mean to do."""

from screenshots.console import Console
from screenshots.samples import Samples

_SKILLS = "field-camp-0-servant-skills"


def tour(console: Console, samples: Samples) -> None:
    page = console.page
    console.prepare("grail")
    console.follow("#field-camp-0 a")
    console.follow("#field-camp-0-servant a")
    skill = f"{_SKILLS}-{page.locator(f'#{_SKILLS} .entry').count()}"
    console.follow(f"#add-{_SKILLS}")
    page.fill(f"#{skill}-name", samples.skill)
    page.click(f"#add-{skill}-effects")
    page.select_option(f"#{skill}-effects-0-kind", "rate")
    page.wait_for_selector(f"#{skill}-effects-0-stat", state="detached")
    page.fill(f"#{skill}-effects-0-amount", "15")
    page.fill(f"#{skill}-mana", "20")
    console.wait_for("#verdict", "20")
    console.photograph("skill-form", ".trail", "#verdict")

    console.follow(".trail a")
    page.select_option("[name=games]", "100")
    page.click("#fairness")
    console.wait_for(".shares li")
    console.photograph_dialog("fairness")

    console.follow("#practise")
    console.wait_for("#plans")
    console.photograph("plans", "#plans")
