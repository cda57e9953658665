"""An open question that is a seat's turn."""

from pbp.anchors.model.form import Kind, Reading
from pbp.games.calls import OpenQuestion
from pbp.games.seating import Seats
from pbp.post import Post
from pbp_engine.asks import Answer, Order, Question
from pbp_engine.message import Illegal


class OpenOrder(OpenQuestion):
    @property
    def _seats(self) -> Seats[object]:
        assert self.game.seats
        return self.game.seats

    @property
    def _order(self) -> Order:
        ask = self.question.asks[0]
        assert isinstance(ask, Order)
        return ask

    def text(self) -> str:
        view = self._seats.call_view(self.state, self.wording, self.question)
        text = self.wording.say(f"call.{self._order.topic}", **vars(view))
        return f"{text}\n{self._seats.page_mark(self.state, self.question)}".rstrip("\n")

    def read(self, body: str) -> Reading:
        return self._seats.read(self.state, self._order, Post(0, body), list)

    def describe(self, answer: Answer) -> str:
        return self._seats.describe(self.state, self.wording, self._order, str(answer))

    def alternatives(self, answer: Answer) -> tuple[str, ...]:
        return tuple(self.describe(word) for word in self._order.words if word != answer)

    def ruling(self, typed: str) -> dict[str, Answer]:
        reading = self.read(typed)
        if reading.kind is Kind.ANSWER and reading.text:
            reason = self._order.objection(reading.text)
            if reason is None:
                return {self._order.place: reading.text}
        else:
            reason = reading.reason or "unclear"
        raise Illegal("game.order_refused", typed=typed, reason=self._seats.refusal(reason))


def kind_for(question: Question) -> type[OpenQuestion]:
    return OpenOrder if isinstance(question.asks[0], Order) else OpenQuestion
