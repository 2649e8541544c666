"""A bot that tries its orders in worlds drawn from its belief."""

import numpy as np

from fogcast.belief import Belief, Predictor
from fogcast.errors import require_within
from fogcast.game import SIDES, Observation, Piece, Scenario, Side, other
from fogcast.simulator.bots.greedy import Greedy
from fogcast.simulator.bots.options import Options
from fogcast.simulator.bots.replies import play_on
from fogcast.simulator.dice import mixed
from fogcast.simulator.orders import Order, command_for
from fogcast.simulator.resuming import guessed_world, known_world
from fogcast.simulator.turns import act
from fogcast.simulator.world import Command, World

BUDGET = 900  # orders played in rollouts, for each order given
ROUNDS = (10, 5, 3)  # how many candidates are left in each; the rounds share the budget evenly
TRUST = 0.8  # in the rollouts, against the greedy estimate
# Holding an objective counts in full only at the end: each stage before that multiplies its value, down to a floor.
OBJECTIVE_DISCOUNT, OBJECTIVE_FLOOR = 0.8, 0.2
# Ways to want a hex, each of which names one candidate: the weights of damage, danger, progress and cover.
AIMS = np.array([(1, -0.2, 1, 0.2), (1, -4, 1, 1), (1, -1, 0.3, 0.3), (0, -1, -0.3, 0.3)])
ALL_ROUND = np.array([1, -0.5, 1, 0.3])  # for the rest, which are also kept apart from each other
APART = 0.2  # the weight of each hex, up to three, between a candidate and the nearest other


class Search(Greedy):
    """Plays its most promising orders, and the enemy's reply, in sampled worlds; and takes the best score.

    `budget` is how many orders it plays in rollouts for each that it gives, so its play does not depend on the clock.
    """

    def __init__(
        self,
        scenario: Scenario,
        side: Side,
        seed: int | str = 0,
        predictor: Predictor | None = None,
        budget: int = BUDGET,
    ) -> None:
        require_within("budget", budget, 1, 10**7)
        super().__init__(scenario, side, seed, predictor)
        self.budget, self._ours = budget, SIDES.index(side)
        self._ordered_in: dict[str, int] = {}  # piece -> the latest stage in which it had an order

    def order(self, observation: Observation, piece: str) -> Order:
        self._ordered_in[piece] = observation.stage
        return super().order(observation, piece)

    def choose(self, belief: Belief, piece: Piece, options: Options) -> Order:
        stage, stages = belief.observation.stage, self.scenario.stages
        last_stage = self._horizon(stage)
        pieces = [piece.name, *self._waiting(belief.observation, piece)]
        rollouts = self.budget / self._rollout_length(belief, len(pieces), last_stage) / len(ROUNDS)  # a round
        shortlist = self._shortlist(piece, options)
        counts = [max(int(rollouts / size), 1) for size in ROUNDS]  # worlds
        worlds = self._worlds(belief, pieces, sum(counts))
        commands = [command_for(worlds[0], worlds[0].acting, options.order(option)) for option in shortlist]

        objectives = max(OBJECTIVE_DISCOUNT ** (stages - last_stage), OBJECTIVE_FLOOR)
        estimate = options.damage - options.danger + objectives * options.capture
        # Rollouts stop short of showing what it is worth to be nearer an objective.
        prior = ((1 - TRUST) * estimate + options.progress * (last_stage < stages))[shortlist]
        totals, tried, standing = np.zeros(len(shortlist)), 0, np.arange(len(shortlist))
        for size, count in zip(ROUNDS, counts):
            # All candidates meet the same worlds and the same dice, so that luck cancels between them.
            for candidate in standing[:size]:
                for world in worlds[tried : tried + count]:
                    totals[candidate] += self._try(world, commands[candidate], last_stage).margin(
                        self._ours, objectives
                    )
            tried += count
            merit = TRUST * totals / tried + prior
            standing = standing[:size][np.argsort(-merit[standing[:size]], kind="stable")]
        return options.order(shortlist[standing[0]])

    def _horizon(self, stage: int) -> int:
        """The enemy's next stage, or the last of the game if that is near."""
        stages, enemy = self.scenario.stages, other(self.side)
        return next((later for later in range(stage + 1, stages - 1) if self.scenario.moves(enemy, later)), stages)

    def _waiting(self, observation: Observation, piece: Piece) -> list[str]:
        """Our other pieces that have yet to act in this stage, as all have in real time."""
        if self.scenario.ticks_per_stage:
            return [name for name in observation.own if name != piece.name]
        return [name for name in observation.own if self._ordered_in.get(name) != observation.stage]

    def _rollout_length(self, belief: Belief, waiting: int, last_stage: int) -> int:
        """In orders, if nobody is destroyed."""
        stage, moves = belief.observation.stage, self.scenario.moves
        ours = sum(moves(self.side, later) for later in range(stage + 1, last_stage + 1))
        theirs = sum(moves(other(self.side), later) for later in range(stage, last_stage + 1))
        return 1 + waiting + ours * len(belief.observation.own) + theirs * len(belief)

    def _shortlist(self, piece: Piece, options: Options) -> list[int]:
        """Options that differ in what they are good for: the greedy one, to stay, to capture, and one for each aim."""
        board, one_hit = self.scenario.board, 2 * piece.value
        traits = np.stack([options.damage, options.danger, options.progress, one_hit * board.cover[options.hexes]])
        picks = [
            options.merit.argmax(),
            options.staying,
            *np.flatnonzero(options.capture),
            *(AIMS @ traits).argmax(axis=1),
        ]
        shortlist = list(dict.fromkeys(map(int, picks)))[: ROUNDS[0]]
        while len(shortlist) < min(ROUNDS[0], len(options.hexes)):
            apart = board.distance(options.hexes[:, None], options.hexes[shortlist]).min(axis=1)
            merit = ALL_ROUND @ traits + APART * one_hit * np.minimum(apart, 3)
            shortlist.append(int(np.where(apart > 0, merit, -np.inf).argmax()))
        return shortlist

    def _worlds(self, belief: Belief, pieces: list[str], count: int) -> list[World]:
        strength = dict(zip(belief.roster.names, belief.strength.tolist()))
        known, seed = known_world(self.scenario, self.side, belief.observation, strength), int(self.rng.integers(2**63))
        samples = enumerate(belief.sample(count, self.rng))
        return [guessed_world(known, self.side, places, mixed(seed, index), pieces) for index, places in samples]

    def _try(self, start: World, command: Command, last_stage: int) -> World:
        world = start.copy()
        act(world, command)
        play_on(world, self._ours, last_stage)
        return world
