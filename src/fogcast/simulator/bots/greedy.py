"""A bot that looks no further than its own move."""

import numpy as np

from fogcast.belief import Belief, Predictor
from fogcast.game import Observation, Piece, Scenario, Side
from fogcast.simulator.bots.options import Options
from fogcast.simulator.dice import seed_from
from fogcast.simulator.orders import Order

RIDE_BEYOND = 4.5  # movement points from the nearest objective, beyond which a passenger rides


class Greedy:
    """Makes for objectives, by the hexes with the best damage less danger. `predictor` defaults to `belief`."""

    def __init__(self, scenario: Scenario, side: Side, seed: int | str = 0, predictor: Predictor | None = None) -> None:
        if predictor is None:
            from fogcast.registry import load_model

            predictor = load_model(None, scenario).predictor
        self.scenario, self.side, self.predictor = scenario, side, predictor
        self.rng = np.random.default_rng(seed_from((side, seed)))
        self._knowledge = predictor.start(side)

    def watch(self, observation: Observation) -> None:
        self._knowledge = self.predictor.update(self._knowledge, observation)

    def order(self, observation: Observation, piece: str) -> Order:
        roster = self.scenario.rosters[self.side]
        mover = roster.pieces[roster.index[piece]]
        if not mover.movement or (observation.own[piece].suppressed and mover.travel == "foot"):
            return Order(conceal=True)
        if ride := self._ride(observation, mover):
            return ride
        belief = self.predictor.belief(self._knowledge)
        return self.choose(belief, mover, Options(belief, mover, self.rng))

    def choose(self, belief: Belief, piece: Piece, options: Options) -> Order:
        return options.order(int(options.merit.argmax()))

    def _ride(self, observation: Observation, piece: Piece) -> Order | None:
        """The order to board, or to stay aboard, while every objective is far off and the carrier is unharmed."""
        own, state = observation.own, observation.own[piece.name]
        at_hand = [name for name in piece.carriers if name in own and own[name].hex == state.hex]
        if not at_hand or own[state.carrier or at_hand[0]].suppressed:
            return None
        if self.scenario.objectives:
            costs = self.scenario.movement(piece.travel).costs_to(*self.scenario.objective_hexes)
            if costs[self.scenario.board.flat(state.hex)] <= RIDE_BEYOND:
                return None
        return Order() if state.carrier else Order(board=at_hand[0])
