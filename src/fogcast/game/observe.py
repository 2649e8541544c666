"""The only way from the truth to what a predictor may read."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from .game import CARRIER, CONCEALED, DESTROYED, UNKNOWN, WAITING, Game
from .observation import Hit, Observation, PieceState, Shot
from .pieces import SIDES, Piece, Roster, Side, other
from .scenario import Scenario

Row = tuple[int, ...]  # one piece: its flat hex, then its ATTRIBUTES
HOLDERS: dict[int, Side | None] = {UNKNOWN: None, **dict(enumerate(SIDES))}


@dataclass(frozen=True, eq=False)
class View:
    """One game from one side. Predictors get `observations`; the two arrays are truth, for scoring and drawing."""

    observations: list[Observation]
    at_frame: np.ndarray  # [frames] index of the observation in force
    seen: np.ndarray  # [frames, enemy pieces] bool

    def bare(self) -> "View":
        return View([observation.bare() for observation in self.observations], self.at_frame, self.seen)


def observe(scenario: Scenario, game: Game, side: Side, sight: str = "game") -> View:
    """One observation when a stage begins, and one whenever anything that `side` knows changes."""
    observer = Observer(scenario, side, sight)
    seen = observer.seen_in(game)
    known = _known(observer.enemy, game, seen)
    is_ours = np.isin(game.shots[:, 1:3], observer.own.columns)  # [shots, 2] the shooter, and the target
    shots = game.shots[is_ours[:, 0] != is_ours[:, 1]]
    fired = np.searchsorted(shots[:, 0], np.arange(len(game)), side="right")  # [frames] shots so far
    fired_earlier = np.searchsorted(game.stage[shots[:, 0]], game.stage)  # [frames] shots in earlier stages

    changed = np.ones(known.shape[:2], bool)  # [frames, pieces] since the frame before
    changed[1:] = (known[1:] != known[:-1]).any(axis=2)
    news = np.asarray(changed.any(axis=1))
    news[0] = True
    news[1:] |= np.diff(np.column_stack([game.stage, fired, game.holders]), axis=0).any(axis=1)

    # Most frames change one piece, so only the changes are taken out of the array.
    changes: list[list[tuple[int, Row]]] = [[] for _ in range(len(game))]
    for (frame, column), values in zip(np.argwhere(changed).tolist(), known[changed].tolist()):
        changes[frame].append((column, tuple(values)))
    stages, holders, logged = game.stage.tolist(), game.holders.tolist(), shots[:, 1:].tolist()
    ticks = [None] * len(game) if game.tick is None else game.tick.tolist()
    rows: list[Row] = [()] * known.shape[1]
    observations = []
    for frame in np.flatnonzero(news).tolist():
        for column, row in changes[frame]:
            rows[column] = row
        in_stage = logged[fired_earlier[frame] : fired[frame]]
        observations.append(observer._report(stages[frame], rows, holders[frame], in_stage, ticks[frame]))
    return View(observations, np.cumsum(news) - 1, seen)


def observe_frame(
    scenario: Scenario,
    side: Side,
    stage: int,
    hexes: np.ndarray,
    attributes: np.ndarray,
    holders: np.ndarray,
    shots: Sequence[Sequence[int]] = (),
    tick: int | None = None,
) -> Observation:
    """The same door for a game in progress, under `game` sight; the arrays are one frame of a `Game`'s.

    `shots` are both sides' so far in this stage, each as shooter, target and strength lost.
    """
    rows = [(hex, *values) for hex, values in zip(hexes.tolist(), attributes.tolist())]
    return Observer(scenario, side).observe(stage, rows, holders.tolist(), shots, tick)


def _known(enemy: Roster, game: Game, seen: np.ndarray) -> np.ndarray:
    """[frames, pieces, 1 + ATTRIBUTES] each piece's row, with all that is hidden wiped out."""
    known = np.concatenate([game.hexes[..., None], game.attributes], axis=-1)
    hidden = np.zeros(game.hexes.shape, bool)
    hidden[:, enemy.columns] = ~seen
    # A hidden enemy must look just like one that is off the map.
    known[hidden & (game.hexes != DESTROYED), 0] = WAITING
    known[known[..., 0] < 0, 1:] = UNKNOWN
    return known


class Observer:
    """One side's eyes. Keep one for a game in progress, since it remembers what each piece watches."""

    def __init__(self, scenario: Scenario, side: Side, sight: str = "game") -> None:
        self.scenario, self.side, self.sight = scenario, side, sight
        self.own, self.enemy = scenario.rosters[side], scenario.rosters[other(side)]
        self.hides_passengers = scenario.vision(sight).sight.hides_passengers
        self._ours = list(zip(self.own.columns.tolist(), self.own.pieces))
        self._theirs = list(zip(self.enemy.columns.tolist(), self.enemy.pieces))
        # Each enemy's column, and where its class begins in a view.
        self._seen_at = np.column_stack([self.enemy.columns, self.enemy.sight_class * scenario.board.size]).tolist()
        self._fire: tuple[Sequence[Sequence[int]], tuple[Shot, ...], tuple[Hit, ...]] = [], (), ()  # the latest
        self._views: dict[
            int, tuple[int, memoryview]
        ] = {}  # column -> its latest hex, and [classes * hexes] from there
        self._latest: list[tuple[Row, PieceState]] = [((), PieceState((0, 0)))] * len(scenario.pieces)

    def seen_in(self, game: Game) -> np.ndarray:
        """[frames, enemy pieces] bool"""
        enemy = self.enemy
        on_view = np.where(self.hides_passengers & (game.attributes[..., CARRIER] >= 0), WAITING, game.hexes)
        targets = on_view[:, enemy.columns]
        cells = enemy.sight_class * self.scenario.board.size + np.maximum(targets, 0)
        level = np.zeros(targets.shape, np.uint8)
        for piece, track in zip(self.own.pieces, on_view[:, self.own.columns].T):
            # A piece stands still for most frames, so look once for each run of them.
            starts = [0, *(np.flatnonzero(track[1:] != track[:-1]) + 1).tolist()]
            watched = np.zeros_like(level)
            for hex, start, stop in zip(track[starts].tolist(), starts, [*starts[1:], len(track)]):
                if hex >= 0:
                    watched[start:stop] = self.scenario.watched_by(piece, hex, self.sight).take(cells[start:stop])
            np.maximum(level, watched, out=level)
        return (level > (game.attributes[:, enemy.columns, CONCEALED] > 0)) & (targets >= 0)

    def observe(
        self, stage: int, rows: Sequence[Row], holders: Sequence[int], shots: Sequence[Sequence[int]], tick: int | None
    ) -> Observation:
        """Of one moment's truth: a row for each of the scenario's pieces, and the shots as for `observe_frame`."""
        hides_passengers, views = self.hides_passengers, []
        for column, piece in self._ours:
            row = rows[column]
            if row[0] >= 0 and not (hides_passengers and row[1 + CARRIER] >= 0):
                latest = self._views.get(column)
                if latest is None or latest[0] != row[0]:
                    watched = self.scenario.watched_by(piece, row[0], self.sight)
                    latest = self._views[column] = row[0], watched.ravel().data
                views.append(latest[1])
        known = list(rows)
        for column, seen_at in self._seen_at:
            row = rows[column]
            if row[0] < 0:
                continue
            known[column] = (WAITING,)
            if not (hides_passengers and row[1 + CARRIER] >= 0):
                cell, concealed = seen_at + row[0], row[1 + CONCEALED] > 0
                for view in views:
                    if view[cell] > concealed:
                        known[column] = row
                        break
        return self._report(stage, known, holders, shots, tick)

    def _report(
        self,
        stage: int,
        known: Sequence[Row],
        holders: Sequence[int],
        logged: Sequence[Sequence[int]],
        tick: int | None,
    ) -> Observation:
        """From rows in which nothing hidden is left."""
        if (logged := list(map(tuple, logged))) != self._fire[0]:
            self._fire = logged, *self._shots_and_hits(logged)
        _, shots, hits = self._fire
        own, seen = self._states(self.own, self._ours, known), self._states(self.enemy, self._theirs, known)
        destroyed = tuple([piece.name for column, piece in self._theirs if known[column][0] == DESTROYED])
        return Observation(stage, own, seen, destroyed, _objectives(*holders), None, shots, tick, (), hits)

    def _shots_and_hits(self, logged: Sequence[Sequence[int]]) -> tuple[tuple[Shot, ...], tuple[Hit, ...]]:
        side, pieces, shots, hits = self.side, self.scenario.pieces, [], []
        for shooter_column, target_column, loss in logged:
            shooter, target = pieces[shooter_column], pieces[target_column]
            if shooter.side == side != target.side:
                hits.append(Hit(shooter.name, target.name, int(loss)))
            elif target.side == side != shooter.side:
                shots.append(Shot(shooter.name, target.name))
        return tuple(shots), tuple(hits)

    def _states(self, roster: Roster, pieces: list[tuple[int, Piece]], known: Sequence[Row]) -> dict[str, PieceState]:
        """The pieces that are known to be on a hex."""
        states, latest = {}, self._latest
        for column, piece in pieces:
            row = known[column]
            if row[0] < 0:
                continue
            if latest[column][0] is not row:
                carrier = roster.names[row[1 + CARRIER]] if row[1 + CARRIER] >= 0 else None
                kind = None if piece.listed else piece.kind
                latest[column] = row, _piece_state(self.scenario.board.cols, row, carrier, kind)
            states[piece.name] = latest[column][1]
        return states


@lru_cache(256)
def _objectives(*holders: int) -> tuple[Side | None, ...]:
    return tuple(HOLDERS[holder] for holder in holders)


@lru_cache(2**14)
def _piece_state(cols: int, row: Row, carrier: str | None, kind: str | None) -> PieceState:
    hex, strength, points, marching, concealed, suppressed, fatigue, moved, fired, _ = row
    return PieceState(
        hex=divmod(hex, cols),
        strength=None if strength == UNKNOWN else strength,
        points=None if points == UNKNOWN else points,
        marching=None if marching == UNKNOWN else bool(marching),
        concealed=None if concealed == UNKNOWN else bool(concealed),
        suppressed=None if suppressed == UNKNOWN else bool(suppressed),
        fatigue=None if fatigue == UNKNOWN else fatigue,
        moved=None if moved == UNKNOWN else bool(moved),
        fired=None if fired == UNKNOWN else bool(fired),
        carrier=carrier,
        kind=kind,
    )
