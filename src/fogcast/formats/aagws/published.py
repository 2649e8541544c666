"""The published feature files as a source of games."""

import re
from collections import Counter
from functools import partial
from pathlib import Path

import numpy as np

from fogcast.errors import FogcastError
from fogcast.formats.aagws.feature_files import PublishedView, read_view
from fogcast.formats.aagws.rebuild import Rebuilder
from fogcast.formats.aagws.scenario import PAPERS_SIZE, make_scenario, read_board
from fogcast.formats.aagws.tables import Tables
from fogcast.formats.source import Source
from fogcast.game import Game
from fogcast.game.game import winner_of

FILE_NAME = re.compile(r"(?P<id>.+)_(?P<result>redwin|bluewin)_(?:red2blue|blue2red)@[SG]\.npz")


def open_published(files: list[Path], tables: Tables, board_path: Path) -> Source:
    board = read_board(board_path)
    if (board.rows, board.cols) != PAPERS_SIZE:
        raise FogcastError(f"{board_path}: a {board.rows} x {board.cols} map, but the feature files need map 83")
    scenario = make_scenario(board).replace(recorded={"published": {}})
    tables.load("end", "aboard", "shots", "city", "room")  # a bad table is a fault of the import, not of each game
    readers: dict = {}
    source = Source("AAGWS feature files", scenario, readers)
    for path in files:
        if name := FILE_NAME.fullmatch(path.name):
            stem = path.with_name(f"{name['id']}_{name['result']}")
            readers[name["id"]] = partial(_read_game, source, tables, name["id"], stem)
    return source


def _read_game(source: Source, tables: Tables, game_id: str, stem: Path) -> Game:
    views = []
    for index, direction in enumerate(("red2blue", "blue2red")):
        planes, values = (Path(f"{stem}_{direction}@{kind}.npz") for kind in "SG")
        views.append(read_view(planes, values, source.scenario.board.size))
        if ((views[-1].stage - 1) % 2 != index).any():
            raise FogcastError(f"{values}, stage: has frames in the other side's stage")
    mended: Counter[str] = Counter()
    record = Rebuilder(source.scenario, views, tables, game_id, mended).run()
    filed, score = {1: "red", 0: "draw", -1: "blue"}[views[0].result], tables.score(game_id)
    winner = winner_of(score) if score else filed
    if score and winner != filed:
        source.gaps.append(
            f"{game_id}: the feature files say {filed}, but the end tables give red {score['red']:g} and "
            f"blue {score['blue']:g}; took the tables' result"
        )
    game = record.game(game_id, winner=winner, **tables.about(game_id))
    source.mended.update(mended)
    for view in views:
        _narrow_sight(source.scenario.recorded["published"], view)
    return game


def _narrow_sight(recorded: dict[int, np.ndarray], view: PublishedView) -> None:
    """What a hex sees is in every mask recorded while it is occupied, by a ghost passenger too."""
    for hex in np.unique(view.hexes[view.hexes >= 0]).tolist():
        shared = view.masks[(view.hexes == hex).any(axis=1)].all(axis=0)
        recorded[hex] = recorded[hex] & shared if hex in recorded else shared
