"""From a situation to the arrays that the network reads."""

import re
from functools import partial

import numpy as np

from ..belief.arrays import TINY, row_sums
from ..errors import unknown
from . import sightings  # noqa: F401 (it files its facts in FACTS)
from .facts import FACTS
from .ground import GROUND
from .guesses import GUESSES, USUAL_GUESSES, Guesses
from .hints import HINTS
from .network import Design, Inputs
from .particular import RINGS, identity
from .shortlist import Shortlist
from .situation import NONE, Situation, likeliest

LEAST_PROPOSAL = np.float32(0.02)  # of the rules' walk, so that every hex in reach is proposed


def check_names(design: Design) -> None:
    """Refuse a design that names an input which this release lacks."""
    for name in design.facts:
        if re.fullmatch(r"(stage|piece) \d{1,4}", name):
            FACTS[name] = partial(identity, name)
    for names, known in (
        (list(design.guesses), [*GUESSES, *USUAL_GUESSES]),
        (list(design.rings), list(RINGS)),
        (list(design.ground), list(GROUND)),
        (list(design.hints), list(HINTS)),
        (list(design.facts), list(FACTS)),
    ):
        for name in set(names).difference(known):
            raise unknown("input", name, known)


def inputs_of(situation: Situation) -> tuple[Inputs, np.ndarray]:
    """The inputs, and [rows, hexes] how to share out what the network leaves for the hexes that are not candidates."""
    design, miss, walked = situation.design, situation.miss, situation.walked.places
    guesses, proposal = Guesses(situation), LEAST_PROPOSAL * walked
    guesses.add_to(proposal)
    proposal *= walked > 0  # whatever the counts say, it is within reach

    unseen = proposal * miss
    candidates, filled = likeliest(unseen, min(design.candidates, situation.board.size))
    shortlist = Shortlist(situation, candidates)
    chosen = shortlist.cells[filled]
    among = row_sums(unseen.take(shortlist.cells) * filled)
    proposal.put(chosen, 0)
    unseen.put(chosen, 0)
    beyond = row_sums(unseen)
    odds = beyond / np.maximum(among, np.float32(1e-9)) if design.elsewhere is None else design.elsewhere * (beyond > 0)
    proposal /= np.maximum(beyond, TINY)[:, None]

    components = np.zeros((len(design.guesses) + len(design.rings), *candidates.shape), np.float32)
    guesses.fill(components, shortlist)
    RINGS.fill(components[len(design.guesses) :], design.rings, shortlist)
    hints, facts = _hints_and_facts(shortlist)

    mates, twins = situation.row_of(situation.mates), situation.row_of(situation.twins)
    cell_of = np.full((len(miss) + 1, situation.board.size), NONE, np.int32)  # the last row is for NONE
    cell_of.put(chosen, filled.ravel().nonzero()[0])
    mate_cells, twin_cells = cell_of.take(np.array([mates, twins])[:, :, None] * situation.board.size + candidates)
    its_miss = miss.take(shortlist.cells) * filled
    odds = odds.astype(np.float32)
    return Inputs(candidates, components, hints, its_miss, facts, odds, mates, mate_cells, twin_cells), proposal


def _hints_and_facts(shortlist: Shortlist) -> tuple[np.ndarray, np.ndarray]:
    """[ground + hints, rows, candidates] and [ground + facts, rows]"""
    situation, design = shortlist.situation, shortlist.situation.design
    fixed = len(design.ground)
    hints = np.zeros((fixed + len(design.hints), *shortlist.hexes.shape), np.float32)
    facts = np.zeros((fixed + len(design.facts), len(shortlist.hexes)), np.float32)
    hints[:fixed] = shortlist.ground[:fixed]
    facts[:fixed] = situation.mean_ground[:fixed]
    HINTS.fill(hints[fixed:], design.hints, shortlist)
    FACTS.fill(facts[fixed:], design.facts, situation)
    return hints, facts
