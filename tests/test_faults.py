"""An error that pbp did not expect."""

import pytest
from pydantic import TypeAdapter

from pbp import faults
from pbp.dice import keys
from pbp.host.service import runner
from pbp.messages import Audience
from pbp.store.rows import CampaignRow


@pytest.fixture(autouse=True)
def log(tmp_path, monkeypatch):
    monkeypatch.setattr(faults, "_folder", tmp_path)
    return tmp_path / "pbp.log"


async def test_it_pauses_the_campaign_and_logs_the_whole_traceback_without_secrets(
    table, log, monkeypatch
):
    war = await table()
    with war.gm() as session:
        row, key = session.row, session.key
    secrets = [row.seed, row.secret, key, keys.usual_key(row.secret)]

    def stumble(session, *_, **__):
        try:
            TypeAdapter(CampaignRow).validate_python({"seed": row.seed, "secret": row.secret})
        except ValueError as error:
            raise KeyError(f"GM#{key} {secrets}") from error

    monkeypatch.setattr(runner, "step", stumble)
    await war.tick()
    logged = log.read_text("utf-8")
    assert (war.status.state, str(log) in war.status.reason) == ("paused", True)
    expected = ("in _guarded", "in _take_step", "in stumble", "KeyError: ", ".ValidationError: ")
    assert [part for part in expected if part not in logged] == []
    pieces = [secret[at : at + 8] for secret in secrets for at in range(len(secret) - 7)]
    assert [piece for piece in pieces if piece in logged] == []


def test_the_user_is_told_where_to_look_and_no_class(log):
    try:
        {}["x"]
    except KeyError as error:
        said = Audience("ja", console=True).say(faults.explanation(error))
    assert (str(log) in said, "KeyError" in said) == (True, False)
