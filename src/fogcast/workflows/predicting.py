"""Beliefs at chosen moments of a recorded game, for tables and pictures."""

from collections.abc import Iterable, Iterator, Sequence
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

STRIP_PANELS = 9


@dataclass(frozen=True)
class Moment:
    frame: int
    belief: Belief
    truth: dict[str, Hex]  # for each living enemy


@dataclass(frozen=True)
class OpenGame:
    scenario: Scenario
    game: Game
    model: Model
    histories: dict[Side, list[Game]]  # for each side, its player's earlier games

    @property
    def note(self) -> str | None:
        learnt = self.model.learnt_from([self.game.id])
        return (
            f"{self.model.name} learnt from this game, so it does better here than on a new one."
            if learnt
            else self.model.note
        )


def open_game(dataset: Dataset | str, reference: str, model: str | None, history: str | None = None) -> OpenGame:
    dataset = Dataset.of(dataset)
    game, chosen = dataset.game(dataset.find(reference)), load_model(model, dataset.scenario, dataset)
    if history and not chosen.remembers:
        raise FogcastError(f"{chosen.name} cannot use a history; `belief` can")
    known = History(history, dataset.scenario) if history else None
    return OpenGame(dataset.scenario, game, chosen, {side: known.before(game, side) if known else [] for side in SIDES})


class Predicting:
    """One side's beliefs in an open game, about one enemy `piece` or all."""

    def __init__(self, opened: OpenGame, side: Side, sight: str, piece: str | None = None) -> None:
        self.scenario, self.game, self.model, self.side, self.sight = (
            opened.scenario,
            opened.game,
            opened.model,
            side,
            sight,
        )
        self.history, self.enemy = opened.histories[other(side)], opened.scenario.rosters[other(side)]
        if piece is not None and piece not in self.enemy.index:
            raise unknown("enemy piece", piece, self.enemy.names)
        self.names = self.enemy.names if piece is None else (piece,)
        self.label = f"{Path(self.model.name).name}, {sight} sight"

    def _hexes(self, name: str) -> np.ndarray:
        """[frames]"""
        return self.game.hexes[:, self.enemy.columns[self.enemy.index[name]]]

    def moments(self, frames: Sequence[int]) -> Iterator[Moment]:
        """`frames` ascend."""
        for frame in frames:
            if not 0 <= frame < len(self.game):
                raise FogcastError(f"frame {frame} is not in this game, whose frames are 0 to {len(self.game) - 1}")
        view, predictor = observe(self.scenario, self.game, self.side, self.sight), self.model.predictor
        state = predictor.start(self.side, sight=self.sight, history=self.history)
        for frame, belief in zip(
            frames, beliefs_at(predictor, state, view.observations, view.at_frame[list(frames)].tolist())
        ):
            yield Moment(frame, belief, {name: self.scenario.board.unflat(self._hexes(name)[frame]) for name in belief})

    def title(self, moment: Moment) -> str:
        stage = moment.belief.observation.stage
        return f"What {self.side} believes at frame {moment.frame}, stage {stage} ({self.label})"

    def table(self, moments: Iterable[Moment], top: int) -> pl.DataFrame:
        """A row for each moment, living enemy and likely hex."""
        rows = [
            (
                self.game.id,
                self.side,
                moment.frame,
                moment.belief.observation.stage,
                name,
                piece.seen,
                rank,
                *guess,
                guess[:2] == moment.truth[name],
            )
            for moment in moments
            for name, piece in moment.belief.items()
            if name in self.names
            for rank, guess in enumerate(piece.top(top), 1)
        ]
        schema = {
            "game": str,
            "side": str,
            "frame": int,
            "stage": int,
            "piece": str,
            "seen": bool,
            "rank": int,
            "row": int,
            "col": int,
        }
        return pl.DataFrame(rows, schema | {"probability": float, "is_true": bool}, orient="row")

    def draw(self, moment: Moment, path: Path) -> None:
        """A heat map for each living piece."""
        from fogcast.render.pictures import heat_maps, save

        save(
            heat_maps(
                [(moment.belief, name, moment.truth[name], name) for name in self.names if name in moment.belief],
                self.title(moment),
            ),
            path,
        )

    def draw_strip(self, until: int, path: Path) -> None:
        """The first piece's heat map as each of up to nine of our stages begins, while it lives."""
        from fogcast.render.pictures import heat_maps, save

        name, stage = self.names[0], self.game.stage
        shown = self.game.opening() & self.game.own_stage(self.scenario, self.side) & (self._hexes(name) != DESTROYED)
        frames = [frame for frame in np.flatnonzero(shown).tolist() if frame <= until] or [0]
        chosen = sorted({frames[round(place)] for place in np.linspace(0, len(frames) - 1, STRIP_PANELS)})
        panels = [
            (each.belief, name, each.truth[name], f"stage {stage[each.frame]}")
            for each in self.moments(chosen)
            if name in each.belief
        ]
        save(heat_maps(panels, f"Where {self.side} believes {name} is, over time ({self.label})"), path)


def export_table(table: pl.DataFrame, path: Path) -> None:
    if path.suffix.lower() not in (".csv", ".parquet"):
        raise FogcastError(f"{path}: the name must end in .csv or .parquet")
    with atomic(path) as scratch:
        if path.suffix.lower() == ".parquet":
            table.write_parquet(scratch)
        else:
            # A spreadsheet would run text that begins like a formula; the mark lets Excel read Chinese.
            table.with_columns(pl.col(pl.String).str.replace(r"^(\s*[=+\-@]|[\t\r])", "'${1}")).write_csv(
                scratch, include_bom=True
            )
