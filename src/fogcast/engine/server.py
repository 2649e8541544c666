"""The engine: one JSON request a line in, one reply a line out."""

import hashlib
from collections.abc import Hashable
from pathlib import Path
from typing import Any, BinaryIO

import pydantic_core
from pydantic import ValidationError

from fogcast import __version__
from fogcast.dataset import locate
from fogcast.engine import protocol, replies
from fogcast.engine.games import DEFAULT_BUDGET, Games
from fogcast.engine.replies import Reply
from fogcast.errors import FogcastError, fault, unknown
from fogcast.game import SIDES, Side
from fogcast.live.miaosuan import read_setup
from fogcast.sources import open_scenario
from fogcast.tracker import Tracker
from fogcast.validation import invalid

MAX_LINE = 4 * 2**20  # bytes


class Engine:
    """`template` gives every game its model, sight and history, and its scenario unless it brings its own.

    `budget` is the megabytes that open games may take.
    """

    def __init__(self, template: Tracker, budget: int = DEFAULT_BUDGET) -> None:
        self.template = template
        self.games = Games(budget)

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
            return echo | self._perform(_request(content))
        except FogcastError as error:
            return echo | {"error": str(error), "field": error.field or "request"}

    def _perform(self, request: Any) -> Reply:
        if request.op == "version":
            tracker = self.games[request.game].tracker if request.game in self.games else self.template
            return {"version": __version__, "protocol": protocol.PROTOCOL_VERSION} | replies.about(tracker)
        if request.op == "new":
            return self._new(request)
        game = self.games[request.game]
        replies.check_form(game.tracker, request)
        if request.op == "observe":
            return self._observe(game.tracker, request)
        if request.op == "copy":
            self.games.put(request.to, game.tracker.copy(), game.source, "to")
        elif request.op == "end":
            self.games.end(request.game)
        else:
            return replies.QUESTIONS[request.op](game.tracker, request)
        return {"ok": True}

    def _observe(self, tracker: Tracker, request: protocol.Observe | protocol.ObserveMiaosuan) -> Reply:
        if isinstance(request, protocol.Observe):
            observation = request.observation()
        elif "operators" in request.miaosuan:
            observation = request.miaosuan
        else:
            raise fault("miaosuan.operators", "it is required")
        # On a copy, since pieces that join may take the game past the budget.
        tracker = tracker.copy()
        belief = tracker.update(observation)
        self.games.advance(request.game, tracker)
        return replies.report(belief, request)

    def _new(self, request: protocol.New) -> Reply:
        source, template, side = self._scenario_of(request)
        if side is None:
            raise fault("side", "it is required")
        tracker = template.new_game(side, request.opponent)
        self.games.put(request.game, tracker, source)
        if request.miaosuan is not None:
            tracker.warm_up()
        return {"ok": True, "remembered": tracker.remembered} | ({"note": tracker.note} if tracker.note else {})

    def _scenario_of(self, request: protocol.New) -> tuple[Hashable, Tracker, Side | None]:
        """What tells the game's scenario from others, a tracker on it, and the game's side."""
        if request.board is not None and request.scenario is None:
            raise fault("board", "it goes with `scenario`")
        if request.miaosuan is not None:
            if request.scenario is not None:
                raise fault("scenario", "give `scenario` or `miaosuan`, not both")
            return self._miaosuan_scenario(request.miaosuan, request.side)
        if request.scenario is None:
            return None, self.template, request.side
        board = None if request.board is None else Path(request.board)
        try:
            path = locate(request.scenario)
            source = _stamp(path), board and _stamp(board)
            return source, self.games.template(source, lambda: self._open(path, board)), request.side
        except (FogcastError, OSError) as error:
            raise fault("scenario", str(error).removeprefix("scenario: ")) from None

    def _open(self, path: Path, board: Path | None) -> Tracker:
        scenario, dataset = open_scenario(path, board)
        return self.template.on(scenario if dataset is None else dataset)

    def _miaosuan_scenario(self, setup: dict[str, Any], side: Side | None) -> tuple[Hashable, Tracker, Side]:
        if side is not None:
            setup = {"faction": SIDES.index(side)} | setup
        try:
            scenario, faction = read_setup(setup)
        except FogcastError as error:
            field = (error.field or "setup_info").replace("setup_info", "miaosuan", 1)
            raise fault(field, str(error).removeprefix(f"{error.field}: ")) from None
        if side not in (None, faction):
            raise fault("side", f"it is {side}, but `miaosuan.faction` says {faction}")
        content = pydantic_core.to_json([setup.get(key) for key in ("scenario", "basic_data", "see_data")])
        source = hashlib.sha256(content).digest()
        return source, self.games.template(source, lambda: self.template.on(scenario)), faction


def _stamp(path: Path) -> Hashable:
    """It changes when the file does, or when a dataset gains games."""
    status = path.stat()
    return path.resolve(), status.st_mtime_ns, status.st_size


def _request(content: dict[str, Any]) -> protocol.Request:
    op = content.get("op")
    if not isinstance(op, str) or op not in protocol.OPERATIONS:
        raise fault("op", unknown("op", op, protocol.OPERATIONS))
    kind = protocol.ObserveMiaosuan if op == "observe" and "miaosuan" in content else protocol.OPERATIONS[op]
    try:
        return kind.model_validate(content)
    except ValidationError as error:
        raise invalid(error) from None
