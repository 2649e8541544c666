"""Beliefs at chosen moments of a recorded game, for tables and pictures."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl

from fogcast.belief import Belief, beliefs_at
from fogcast.board import Hex
from fogcast.dataset import Dataset
from fogcast.dataset.history import History
from fogcast.errors import FogcastError, unknown
from fogcast.files import atomic
from fogcast.game import DESTROYED, SIDES, Game, Scenario, Side, observe, other
from fogcast.registry import Model, load_model
from fogcast.registry.choice import counted_ids

STRIP_PANELS = 9
COLUMNS = {
    "game": str, "side": str, "frame": int, "stage": int, "piece": str, "seen": bool, "rank": int, "row": int,
    "col": int, "probability": float, "is_true": bool, "alive": float,
}  # fmt: skip


@dataclass(frozen=True)
class Moment:
    frame: int
    belief: Belief
    truth: dict[str, Hex | None]  # for each enemy that the belief has; None where it is not on the map


@dataclass(frozen=True)
class OpenGame:
    scenario: Scenario
    game: Game
    model: Model
    histories: dict[Side, list[Game]]  # for each side, its player's earlier games
    counted_games: Callable[[int], list[Game]] = lambda most: []  # reads at most so many, evenly spread

    @property
    def model_name(self) -> str:
        """Pages and pictures are passed around, so a run goes by its folder's name alone."""
        return Path(self.model.name).name

    @property
    def warning(self) -> str | None:
        if self.model.learnt_from([self.game.id]):
            return f"{self.model_name} learnt from this game, so it does better here than on a new one."
        return None


def open_game(
    dataset: Dataset | str,
    reference: str,
    model: str | None,
    history: str | None = None,
    counted: int | None = None,
    trust_code: bool = False,
) -> OpenGame:
    """The model counts the dataset's other games, or `counted` of them."""
    dataset = Dataset.of(dataset)
    game = dataset.game(dataset.find(reference))
    others = [each for each in dataset.ids() if each != game.id]
    chosen = load_model(model, dataset.scenario, dataset, counted, others, trust_code)
    if history and not chosen.remembers:
        raise FogcastError(f"{chosen.name} cannot use a history; `belief` can")
    known = History(history, dataset.scenario) if history else None
    histories = {side: known.before(game, side) if known else [] for side in SIDES}
    ids = counted_ids(dataset, counted, others) if chosen.counted else []

    def counted_games(most: int) -> list[Game]:
        return list(dataset.read(counted_ids(dataset, most, ids)))

    return OpenGame(dataset.scenario, game, chosen, histories, counted_games)


class Predicting:
    """One side's beliefs in an open game, about one enemy `piece` or all."""

    def __init__(self, opened: OpenGame, side: Side, sight: str, piece: str | None = None) -> None:
        self.scenario, self.game, self.predictor = opened.scenario, opened.game, opened.model.predictor
        self.side, self.sight = side, sight
        self.history, self.enemy = opened.histories[other(side)], opened.scenario.rosters[other(side)]
        if piece is not None and piece not in self.enemy.index:
            raise unknown("enemy piece", piece, self.enemy.names)
        self.names = self.enemy.names if piece is None else (piece,)
        self.label = f"{opened.model_name}, {sight} sight"
        self.view = observe(self.scenario, self.game, side, sight)

    def _hexes(self, name: str) -> np.ndarray:
        """[frames]"""
        return self.game.hexes[:, self.enemy.columns[self.enemy.index[name]]]

    def _true_hex(self, name: str, frame: int) -> Hex | None:
        hex = self._hexes(name)[frame]
        return self.scenario.board.unflat(hex) if hex >= 0 else None

    def moments(self, frames: Sequence[int]) -> Iterator[Moment]:
        """`frames` ascend."""
        for frame in frames:
            if not 0 <= frame < len(self.game):
                raise FogcastError(f"frame {frame} is not in this game, whose frames are 0 to {len(self.game) - 1}")
        state = self.predictor.start(self.side, sight=self.sight, history=self.history)
        steps = self.view.at_frame[list(frames)].tolist()
        for frame, belief in zip(frames, beliefs_at(self.predictor, state, self.view.observations, steps)):
            yield Moment(frame, belief, {name: self._true_hex(name, frame) for name in self.names if name in belief})

    def title(self, moment: Moment) -> str:
        stage = moment.belief.observation.stage
        return f"What {self.side} believes at frame {moment.frame}, stage {stage} ({self.label})"

    def table(self, moments: Iterable[Moment], top: int) -> pl.DataFrame:
        """A row for each moment, enemy and likely hex."""
        rows = []
        for moment in moments:
            when = self.game.id, self.side, moment.frame, moment.belief.observation.stage
            for name, truth in moment.truth.items():
                piece = moment.belief[name]
                for rank, (row, col, chance) in enumerate(piece.top(top), 1):
                    rows.append((*when, name, piece.seen, rank, row, col, chance, (row, col) == truth, piece.alive))
        return pl.DataFrame(rows, COLUMNS, orient="row")

    def draw(self, moment: Moment, path: Path) -> None:
        """A heat map for each piece."""
        from fogcast.render.pictures import heat_maps, piece_panel, save

        panels = [piece_panel(moment.belief, name, truth) for name, truth in moment.truth.items()]
        save(heat_maps(panels, self.title(moment)), path)

    def draw_strip(self, until: int, path: Path) -> None:
        """The first piece's heat map as each of up to nine of our stages begins, while it lives."""
        from fogcast.render.pictures import heat_maps, save

        name, stage = self.names[0], self.game.stage
        shown = self.game.opening() & self.game.own_stage(self.scenario, self.side) & (self._hexes(name) != DESTROYED)
        frames = [frame for frame in np.flatnonzero(shown).tolist() if frame <= until] or [0]
        chosen = sorted({frames[round(place)] for place in np.linspace(0, len(frames) - 1, STRIP_PANELS)})
        moments = [moment for moment in self.moments(chosen) if name in moment.truth]
        panels = [(each.belief, name, each.truth[name], f"stage {stage[each.frame]}") for each in moments]
        save(heat_maps(panels, f"Where {self.side} believes {name} is, over time ({self.label})"), path)


def export_table(table: pl.DataFrame, path: Path) -> None:
    if path.suffix.lower() not in (".csv", ".parquet"):
        raise FogcastError(f"{path}: the name must end in .csv or .parquet")
    with atomic(path) as scratch:
        if path.suffix.lower() == ".parquet":
            table.write_parquet(scratch)
        else:
            # A spreadsheet would run text that begins like a formula; the mark lets Excel read Chinese.
            harmless = table.with_columns(pl.col(pl.String).str.replace(r"^(\s*[=+\-@]|[\t\r])", "'${1}"))
            harmless.write_csv(scratch, include_bom=True)
