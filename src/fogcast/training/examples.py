"""What the belief network learns from: the questions that the filter asks it in a game, with their answers."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from fogcast.belief.positions import stage_starts
from fogcast.evaluation.targets import scored_frames
from fogcast.files import atomic
from fogcast.game import Game, Side, observe
from fogcast.model.learnt import Learnt, Question
from fogcast.model.network import Inputs
from fogcast.registry.settings import BeliefSettings

LOOK_AHEAD_SHARE = 0.08  # of the enemy's stages, in which the network is also asked before anything is seen of them
COMPONENT_SCALE = 1024  # examples are kept in 16 bits, which would otherwise lose the small probabilities
ROW_AXIS = {"components": 1, "hints": 1, "facts": 1}  # of each field of `Inputs`, where it is not the first


class Example(NamedTuple):
    inputs: Inputs
    answers: np.ndarray  # [rows] the true hex's place among the candidates; their count if it is none of them
    weights: np.ndarray  # [rows]


def _example(question: Question, truth: np.ndarray, weight: float) -> Example:
    """`truth` [enemy pieces] is where they really ended."""
    inputs, hexes = question.inputs, truth[question.pieces]
    found = (inputs.candidates == hexes[:, None]) & (inputs.miss > 0)
    is_candidate = found.any(axis=1)
    answers = np.where(is_candidate, found.argmax(axis=1), found.shape[1])
    # A piece that broke a rule is the floor's business, not the network's.
    teaches = (hexes >= 0) & (is_candidate | (inputs.elsewhere > 0))
    compact = inputs._replace(
        candidates=inputs.candidates.astype(np.uint16),
        components=(inputs.components * COMPONENT_SCALE).astype(np.float16),
        hints=inputs.hints.astype(np.float16),
    )
    return Example(compact, answers, teaches * np.float32(weight))


def play_through(
    predictor: Learnt,
    game: Game,
    side: Side,
    sight: str,
    history: Sequence[Game],
    settings: BeliefSettings,
    rng: np.random.Generator,
) -> list[Example]:
    """One view. At random it is as poor as a simple client's, so that the network learns to do without."""
    scenario, predictor.paces = predictor.scenario, False  # each move is asked about whole
    view = observe(scenario, game, side, sight)
    if rng.random() < settings.bare_share:
        view = view.bare()
    skips = rng.random() < settings.skip_share
    state, examples = predictor.start(side, sight, history), []
    truth = stage_starts(scenario, game)[:, state.now.perspective.enemy.columns]
    scored = scored_frames(scenario, game, side)
    for index, observation in enumerate(view.observations):
        if skips and not scenario.moves(side, observation.stage):
            continue
        before, state = state, predictor.update(state, observation)
        stage, number = state.stage, state.now.stage
        if stage is before.stage:
            continue
        if stage.inputs:
            # A move counts for more the more frames are scored on it; a second look at it counts half.
            frames = int((scored & (game.stage == number) & (view.at_frame >= index)).sum())
            weight = (0.5 + min(frames, 30) / 10) / (1 + (before.now.stage == number))
            examples.append(_example(stage.inputs, truth[number], weight))
        if stage.ahead and rng.random() < LOOK_AHEAD_SHARE and (question := stage.ahead()[1]):
            examples.append(_example(question, truth[number + 1], 0.5))
    return examples


def _fields(example: Example) -> dict[str, np.ndarray]:
    return example.inputs._asdict() | {"answers": example.answers, "weights": example.weights}


def _from_fields(fields: Mapping[str, np.ndarray]) -> Example:
    return Example(Inputs(*(fields[name] for name in Inputs._fields)), fields["answers"], fields["weights"])


def _stacked(examples: Sequence[Example]) -> dict[str, np.ndarray]:
    fields = [_fields(example) for example in examples]
    return {name: np.concatenate([each[name] for each in fields], ROW_AXIS.get(name, 0)) for name in fields[0]}


def joined(examples: Sequence[Example]) -> Example:
    """One batch. Rows and cells that refer to other rows are renumbered."""
    batch, sizes = _stacked(examples), [len(example.answers) for example in examples]
    first_row = np.repeat(np.cumsum(sizes) - sizes, sizes)  # [rows] of the example that each belongs to
    first_cell = first_row[:, None] * batch["miss"].shape[1]
    for name, offset in (("mate_row", first_row), ("mate_cell", first_cell), ("twin_cell", first_cell)):
        batch[name] = np.where(batch[name] >= 0, batch[name] + offset, -1)
    return _from_fields(batch)


def save_examples(path: Path, examples: Sequence[Example]) -> None:
    arrays: Any = _stacked(examples) if examples else {}
    with atomic(path) as scratch:
        np.savez(scratch, sizes=[len(example.answers) for example in examples], **arrays)


def load_examples(path: Path) -> list[Example]:
    with np.load(path, allow_pickle=False) as saved:
        ends = saved["sizes"].cumsum()[:-1]
        parts = {name: np.split(saved[name], ends, ROW_AXIS.get(name, 0)) for name in saved if name != "sizes"}
    return [_from_fields(dict(zip(parts, arrays))) for arrays in zip(*parts.values())]
