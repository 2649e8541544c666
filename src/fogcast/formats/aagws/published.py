"""The published feature files as a source of games."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path

import numpy as np

from fogcast.errors import FogcastError
from fogcast.formats.aagws.feature_files import PublishedView, read_view
from fogcast.formats.aagws.rebuild import Rebuilder
from fogcast.formats.aagws.scenario import PAPERS_SIZE, SIGHTS, make_scenario, read_board
from fogcast.formats.aagws.tables import Tables
from fogcast.formats.source import Source
from fogcast.game import Game
from fogcast.game.game import winner_of

FILE_NAME = re.compile(r"(?P<id>.+)_(?P<result>redwin|bluewin)_(?:red2blue|blue2red)@[SG]\.npz")
USED_TABLES = ("end", "aboard", "shots", "city", "room")


class RecordedSight(Mapping[int, np.ndarray]):
    """Observer's hex -> [2, hexes] bool: what is in every mask recorded while it is occupied, by a ghost too."""

    def __init__(self) -> None:
        self._size = PAPERS_SIZE[0] * PAPERS_SIZE[1]
        self._occupied = np.zeros(self._size, bool)
        self._bits = np.full((self._size, -(-2 * self._size // 64)), ~np.uint64(0))  # 64 flags to a word

    def narrow(self, view: PublishedView) -> None:
        packed = np.zeros((len(view.masks), self._bits.shape[1]), np.uint64)
        flags = np.packbits(view.masks.reshape(len(view.masks), -1), axis=1)
        packed.view(np.uint8)[:, : flags.shape[1]] = flags
        # A piece sees at least its own hex, outside the blind rows; so there an empty mask is one that is missing.
        can_see = (view.hexes >= SIGHTS["published"].blind_rows * PAPERS_SIZE[1]).any(axis=1)
        is_recorded = np.logical_or(packed.any(axis=1), ~can_see)
        frame, piece = np.nonzero((view.hexes >= 0) & is_recorded[:, None])
        if len(frame):
            order = np.argsort(view.hexes[frame, piece])
            hexes, firsts = np.unique(view.hexes[frame, piece][order], return_index=True)
            self._bits[hexes] &= np.bitwise_and.reduceat(packed[frame[order]], firsts)
            self._occupied[hexes] = True

    def __getitem__(self, hex: int) -> np.ndarray:
        if not self._occupied[hex]:
            raise KeyError(hex)
        return np.unpackbits(self._bits[hex].view(np.uint8), count=2 * self._size).view(bool).reshape(2, -1)

    def __iter__(self) -> Iterator[int]:
        return iter(np.flatnonzero(self._occupied).tolist())

    def __len__(self) -> int:
        return int(self._occupied.sum())


def open_published(files: Sequence[Path], exports: Sequence[Tables], board_path: Path) -> Source:
    """`exports` are the folders of raw tables. Each game is mended from the nearest that knows it."""
    board = read_board(board_path)
    if (board.rows, board.cols) != PAPERS_SIZE:
        raise FogcastError(f"{board_path}: a {board.rows} x {board.cols} map, but the feature files need map 83")
    scenario = make_scenario(board).replace(recorded={"published": RecordedSight()})
    readers: dict = {}
    source = Source("AAGWS feature files", scenario, readers)
    game_ids = set()
    for path in files:
        if name := FILE_NAME.fullmatch(path.name):
            stem = path.with_name(f"{name['id']}_{name['result']}")
            readers[str(stem)] = partial(_read_game, source, exports, name["id"], stem)
            game_ids.add(name["id"])
    for export in exports:
        export.load(*USED_TABLES)  # a table that cannot be read at all is a fault of the import, not of each game
        source.notes += export.notes + export.unmatched(game_ids)
    return source


def _tables_for(exports: Sequence[Tables], game_id: str, stem: Path) -> Tables:
    if len(exports) == 1:
        return exports[0]

    def fitness(export: Tables) -> tuple[bool, int, int]:
        nearness = len({export.folder, *export.folder.parents} & set(stem.absolute().parents))
        return export.knows(game_id), nearness, len(export.paths)

    return max(exports, key=fitness, default=Tables([]))


def _read_game(source: Source, exports: Sequence[Tables], game_id: str, stem: Path) -> Game:
    views = []
    for index, direction in enumerate(("red2blue", "blue2red")):
        planes, values = (Path(f"{stem}_{direction}@{kind}.npz") for kind in "SG")
        views.append(read_view(planes, values, source.scenario.board.size))
        if ((views[-1].stage - 1) % 2 != index).any():
            raise FogcastError(f"{values}, stage: has frames in the other side's stage")
    tables = _tables_for(exports, game_id, stem)
    mended: Counter[str] = Counter()
    record = Rebuilder(source.scenario, views, tables, game_id, mended).run()
    filed, score = {1: "red", 0: "draw", -1: "blue"}[views[0].result], tables.score(game_id, source.scenario)
    winner = winner_of(score) if score else filed
    game = record.game(game_id, winner=winner, **tables.about(game_id))
    if score and winner != filed:
        source.gaps.append(
            f"{game_id}: the feature files say {filed}, but the end tables give red {score['red']:g} and "
            f"blue {score['blue']:g}; took the tables' result"
        )
    if not score and tables.pieces_at_end(game_id):
        mended["games whose end tables lack a piece or an objective: the feature files' result kept"] += 1
    source.mended.update(mended)
    for view in views:
        source.scenario.recorded["published"].narrow(view)
    return game
