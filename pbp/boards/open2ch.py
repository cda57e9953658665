"""おーぷん2ch: the usual dat, with a form and replies of its own, in UTF-8."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime

from pbp.boards.address import Address
from pbp.boards.dialect import FormPost, Page, Submission
from pbp.boards.nichan import Nichan, form_fields
from pbp.boards.pages import soup_of, text_of
from pbp.boards.replies import Outcome, Reply, hidden_fields, refusal
from pbp.boards.text import encode_form

_CONFIRMATION_SECONDS = 6


@dataclass
class Open2ch(Nichan):
    def submission(
        self, address: Address, message: FormPost, now: datetime, confirming: Mapping[str, str]
    ) -> Submission:
        fields = form_fields(address, message, now, confirming)
        fields |= {} if message.title else {"submit": "書"}
        return Submission(f"{address.root}/test/bbs.cgi", encode_form(fields, str.encode))

    def classify(self, page: Page) -> Reply:
        """The result is in the title, or else in the first `font`."""
        if page.status >= 500:
            return Reply(Outcome.UNCLEAR, f"HTTP {page.status}")
        soup = soup_of(page.raw.decode(errors="replace"))
        title, font = text_of(soup.title), text_of(soup.find("font"))
        for said in (title, font):
            if re.search("ＥＲＲＯＲ|ERROR|エラー", said):
                return refusal(font or title)
            if page.status == 200 and "確認" in said:
                return Reply(Outcome.CONFIRM, said, _CONFIRMATION_SECONDS, form=hidden_fields(soup))
            if page.status == 200 and re.search("書き[こ込]み(?:ました|完了)", said):
                return Reply(Outcome.POSTED, said)
        return Reply(Outcome.UNKNOWN, f"HTTP {page.status} {(font or title)[:80]}".strip())
