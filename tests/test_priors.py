"""What the belief model counts in its training games."""

import numpy as np

from fogcast.belief.walk import Constants, Walk
from fogcast.model.habits import REST, STEP, WHOLE, Habits, moves_in
from fogcast.model.plans import COUNT, STAGE
from fogcast.model.priors import Priors
from fogcast.registry.choice import SHIPPED
from support import corridor, game_of

BLUE_WALKS_THEN_STAYS = [(1, 0, 11), (2, 0, 10), (2, 0, 9), (3, 0, 9), (4, 0, 9)]


def test_moves_are_counted_whole_from_each_hex_on_the_way_and_step_by_step():
    scenario = corridor()
    moves = moves_in(scenario, game_of(scenario, BLUE_WALKS_THEN_STAYS), "blue")
    assert sorted(map(tuple, moves[:, 1:].tolist())) == [
        (WHOLE, 9, 9, 4),
        (WHOLE, 11, 9, 2),
        (REST, 9, 9, 2),
        (REST, 10, 9, 2),
        (STEP, 10, 9, 0),
        (STEP, 11, 10, 0),
    ]


def test_a_gait_follows_the_games_where_they_went_and_the_rules_elsewhere():
    scenario = corridor()
    moves = moves_in(scenario, game_of(scenario, BLUE_WALKS_THEN_STAYS), "blue")
    rules = Walk(scenario, Constants(stay=0, halt=0))  # even odds of each, and of either direction
    gait = rules.taught(Habits.of(np.tile(moves, (12, 1)), 12), scenario.rosters["blue"]).gaits["vehicle"]
    # Twelve games against the rules' four: (12 + 2) / 16 for what they did, and 2 / 16 for what they did not.
    np.testing.assert_allclose(gait.step.toarray()[[9, 11], 10], [0.875, 0.125])
    np.testing.assert_allclose(gait.stay[[9, 11, 5]], [0.875, 0.125, 0.5])
    np.testing.assert_allclose(gait.halt[[9, 10, 5]], [0.875, 0.125, 0.5])
    np.testing.assert_allclose(gait.step.toarray()[[4, 6], 5], 0.5)
    np.testing.assert_allclose(gait.step.sum(axis=0), 1)
    assert rules.gaits["vehicle"].stay[9] == 0.5


def test_the_shipped_plans_hold_each_real_game_once_among_two_others_or_more(aagws):
    """A game in several clusters could be read back as what they have in common."""
    for priors in Priors.load(SHIPPED / "aagws" / "priors.npz", aagws.scenario).values():
        entries = priors.plans.entries
        assert entries[entries[:, STAGE] == 1, COUNT].sum() == 350 * 6
        assert priors.plans.weight.sum() == 350 and priors.plans.weight.min() >= 3
