"""The engine: one JSON request a line in, one reply a line out."""

from typing import Any, BinaryIO

import pydantic_core
from pydantic import ValidationError

from fogcast import __version__
from fogcast.belief import Belief
from fogcast.engine import protocol
from fogcast.errors import FogcastError, unknown
from fogcast.tracker import Tracker
from fogcast.validation import invalid

MAX_LINE = 4 * 2**20  # bytes
MAX_GAMES = 2000
Reply = dict[str, Any]


class Engine:
    """`template` gives every game its scenario, model, sight and history."""

    def __init__(self, template: Tracker) -> None:
        self.template = template
        self.games: dict[str | int, Tracker] = {}

    def serve(self, requests: BinaryIO, replies: BinaryIO) -> None:
        while line := requests.readline(MAX_LINE + 1):
            if len(line) > MAX_LINE:
                while line and not line.endswith(b"\n"):
                    line = requests.readline(MAX_LINE)
                reply: Reply = {"error": f"request: longer than the limit of {MAX_LINE} bytes", "field": "request"}
            elif line.isspace():
                continue
            else:
                reply = self.answer(line)
            replies.write(pydantic_core.to_json(reply, inf_nan_mode="null") + b"\n")
            replies.flush()

    def answer(self, line: bytes) -> Reply:
        try:
            content = pydantic_core.from_json(line.removeprefix(b"\xef\xbb\xbf"), allow_inf_nan=False)
        except ValueError as error:
            return {"error": f"request: not valid JSON: {error}", "field": "request"}
        if not isinstance(content, dict):
            return {"error": "request: expected a JSON object", "field": "request"}
        echo = {"id": content["id"]} if "id" in content else {}
        try:
            return echo | self._perform(self._request(content))
        except FogcastError as error:
            return echo | {"error": str(error), "field": error.field or "request"}

    @staticmethod
    def _request(content: dict[str, Any]) -> protocol.Request:
        op = content.get("op")
        if not isinstance(op, str) or op not in protocol.OPERATIONS:
            raise FogcastError(f"op: {unknown('op', op, protocol.OPERATIONS)}", "op")
        kind = protocol.ObserveMiaosuan if op == "observe" and "miaosuan" in content else protocol.OPERATIONS[op]
        try:
            return kind.model_validate(content)
        except ValidationError as error:
            raise invalid(error) from None

    def _perform(self, request: protocol.Request) -> Reply:
        if isinstance(request, protocol.Version):
            return {"version": __version__, "protocol": protocol.PROTOCOL_VERSION} | self._about()
        if isinstance(request, protocol.New):
            if len(self.games) >= MAX_GAMES and request.game not in self.games:
                raise FogcastError(f"game: {MAX_GAMES} games are open, which is the limit; `end` some", "game")
            tracker = self.games[request.game] = self.template.new_game(request.side, request.opponent)
            return {"ok": True, "remembered": tracker.remembered}
        if request.game not in self.games:
            raise FogcastError(f"game: no game {request.game!r}; send `new` first", "game")
        tracker = self.games[request.game]
        if isinstance(request, protocol.Observe):
            return _report(tracker.update(request.observation()), request)
        if isinstance(request, protocol.ObserveMiaosuan):
            if "operators" not in request.miaosuan:
                raise FogcastError("miaosuan.operators: Field required", "miaosuan.operators")
            return _report(tracker.update(request.miaosuan), request)
        if isinstance(request, protocol.Forecast):
            return _report(tracker.forecast(), request)
        if isinstance(request, protocol.Sample):
            return {"worlds": tracker.belief.sample(request.count, request.seed)}
        del self.games[request.game]
        return {"ok": True}

    def _about(self) -> Reply:
        scenario = self.template.scenario
        pieces = {side: roster.names for side, roster in scenario.rosters.items()}
        sizes = {"rows": scenario.board.rows, "cols": scenario.board.cols, "stages": scenario.stages}
        return {
            "model": self.template.model.name,
            "scenario": scenario.name,
            **sizes,
            "pieces": pieces,
            "classes": scenario.classes,
        }


def _report(belief: Belief, request: protocol.Reporting) -> Reply:
    pieces: dict[str, Reply] = {
        name: {"seen": piece.seen, "top": piece.top(request.top)} for name, piece in belief.items()
    }
    if request.grid:
        for name, piece in belief.items():
            pieces[name]["grid"] = piece.flat.tolist()
    return {"pieces": pieces}
