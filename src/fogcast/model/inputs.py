"""From a situation to the arrays that the network reads."""

import re
from functools import partial

import numpy as np

from ..errors import unknown
from .facts import FACTS
from .ground import GROUND
from .guesses import GUESSES
from .hints import HINTS
from .naming import Catalogue
from .network import Design, Inputs
from .particular import RINGS, identity
from .situation import NONE, Shortlist, Situation, likeliest

LEAST_PROPOSAL = np.float32(0.02)  # of the rules' walk, so that every hex in reach is proposed


def check_names(design: Design) -> None:
    """Refuse a design that names an input which this release lacks."""
    for name in design.facts:
        if re.fullmatch(r"(stage|piece) \d{1,4}", name):
            FACTS[name] = partial(identity, name)
    lists: list[tuple[Catalogue, object]] = [(GUESSES, design.guesses), (RINGS, design.rings), (GROUND, design.ground)]
    for catalogue, names in (*lists, (HINTS, design.hints), (FACTS, design.facts)):
        for name in set(names) - catalogue.keys():  # type: ignore[call-overload]
            raise unknown("input", name, catalogue)


def inputs_of(situation: Situation, ground: list[np.ndarray]) -> tuple[Inputs, np.ndarray]:
    """The inputs, and [rows, hexes] how to share out what the network leaves for the hexes that are not candidates.

    `ground` is each row's table [ground, hexes].
    """
    design, miss = situation.design, situation.miss
    rows, size = miss.shape
    guesses = [GUESSES[name](situation) for name in design.guesses]
    walked = situation.walked.places
    proposal = LEAST_PROPOSAL * walked
    for guess, weight in zip(guesses, design.guesses.values()):
        if guess is not None and weight:
            proposal += np.float32(weight) * guess
    proposal *= walked > 0  # whatever the counts say, it is within reach

    candidates, filled = likeliest(proposal * miss, min(design.candidates, size))
    shortlist = Shortlist(situation, candidates)
    its_miss = miss.take(shortlist.cells) * filled
    among = np.einsum("rc,rc->r", proposal.take(shortlist.cells), its_miss)
    proposal.put(shortlist.cells[filled], 0)
    beyond = np.einsum("rh,rh->r", proposal, miss)
    odds = beyond / np.maximum(among, np.float32(1e-9)) if design.elsewhere is None else design.elsewhere * (beyond > 0)

    components = np.zeros((len(guesses) + len(design.rings), *candidates.shape), np.float32)
    for component, guess in zip(components, guesses):
        if guess is not None:
            component[:] = guess[situation.rows[:, None], candidates]  # type: ignore[index]
    RINGS.fill(components[len(guesses) :], design.rings, shortlist)

    fixed = len(design.ground)
    hints = np.zeros((fixed + len(design.hints), *candidates.shape), np.float32)
    facts = np.zeros((fixed + len(design.facts), rows), np.float32)
    for row, table in enumerate(ground):
        hints[:fixed, row] = table.take(candidates[row], axis=1)
        facts[:fixed, row] = table @ situation.sources[row]
    HINTS.fill(hints[fixed:], design.hints, shortlist)
    FACTS.fill(facts[fixed:], design.facts, situation)

    mates, twins = situation.row_of(situation.mates), situation.row_of(situation.twins)
    cell_of = np.full((rows + 1, size), NONE, np.int32)  # the last row is for NONE
    cell_of.put(shortlist.cells[filled], np.flatnonzero(filled))
    mate_cells, twin_cells = cell_of[mates[:, None], candidates], cell_of[twins[:, None], candidates]
    inputs = Inputs(
        candidates, components, hints, its_miss, facts, odds.astype(np.float32), mates, mate_cells, twin_cells
    )
    return inputs, proposal / np.maximum(beyond, np.float32(1e-30))[:, None]
