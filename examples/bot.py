"""A bot that chooses its moves with a `Tracker`, against itself with `last-seen`: python examples/bot.py [GAMES]"""

import sys

import numpy as np
from scipy.stats import binomtest

from fogcast import Observation, Tracker
from fogcast.simulator import Order, Scripted, play

LIKELY = 12  # hexes of each enemy's belief to take into account


class Bot:
    """Vehicles make for unguarded objectives, by hexes where they can expect a shot and few shots in return."""

    def __init__(self, tracker: Tracker, seed: int) -> None:
        self.tracker, self.scenario, self.rng = tracker, tracker.scenario, np.random.default_rng(seed)
        self.roster = self.scenario.rosters[tracker.side]
        self.script = Scripted(self.scenario, tracker.side, style=seed, seed=seed)

    def watch(self, observation: Observation) -> None:
        self.tracker.update(observation)

    def _goal(self, observation: Observation, here: int) -> int | None:
        """Of the objectives that we lack, a near one that few enemies are likely to guard."""
        scenario, crowd, merits = self.scenario, self.tracker.belief.probabilities.sum(axis=0), {}
        for hex, holder in zip(scenario.objective_hexes, observation.objectives):
            if holder != self.tracker.side:
                guards = crowd[scenario.board.distances_from(hex) <= 5].sum()
                merits[hex] = -8 * guards - scenario.movement("vehicle").unhurried.costs_to(hex)[here]
        return max(merits, key=merits.get, default=None)

    def order(self, observation: Observation, piece: str) -> Order:
        scripted, board = self.script.order(observation, piece), self.scenario.board
        spec, here = self.roster.pieces[self.roster.index[piece]], observation.own[piece].hex
        if (
            spec.travel != "vehicle"
            or any(each.carrier == piece for each in observation.own.values())
            or observation.stage < 3
        ):
            return scripted
        movement = self.scenario.movement("vehicle").unhurried
        reachable = np.flatnonzero(np.isfinite(movement.costs_from(board.flat(here), spec.movement)))
        views = np.stack(
            [self.scenario.watched_by(spec, int(hex), "game") > 0 for hex in reachable]
        )  # [reachable, classes, hexes]
        belief, chances = self.tracker.belief, []
        for name, enemy in belief.items():
            likely = enemy.best(LIKELY)
            chances.append(views[:, belief.roster.sight_class[belief.roster.index[name]], likely] @ enemy.flat[likely])
        shot, exposure = 1 - np.prod(1 - np.array(chances), axis=0), np.sum(chances, axis=0)
        goal = self._goal(observation, board.flat(here))
        detour = movement.costs_to(board.flat(scripted.to or here) if goal is None else goal)[reachable]
        value = 3 * shot - exposure * (1 - 0.4 * board.cover[reachable]) - 0.3 * detour + 3 * (reachable == goal)
        value += 0.01 * self.rng.random(len(reachable))
        best = board.unflat(reachable[value.argmax()])
        return Order(conceal=True) if best == here else Order(best)


def main(games: int) -> None:
    informed = Tracker()
    naive = Tracker(informed.scenario, model="last-seen")
    outcomes = []
    for number in range(games):
        # Each seed is played twice, with the sides swapped.
        seed, (ours, theirs) = number // 2, (("red", "blue"), ("blue", "red"))[number % 2]
        bots = {ours: Bot(informed.new_game(ours), seed), theirs: Bot(naive.new_game(theirs), seed)}
        winner = play(informed.scenario, bots["red"], bots["blue"], seed).winner
        outcomes.append("won" if winner == ours else "lost" if winner == theirs else "drawn")
    wins = outcomes.count("won")
    low, high = binomtest(wins, games).proportion_ci(method="wilson")
    print(f"against last-seen: won {wins}, drew {outcomes.count('drawn')}, lost {outcomes.count('lost')}")
    print(f"win rate {wins / games:.3f}, 95% interval {low:.3f} to {high:.3f}")


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 400)
