"""From the outcomes of location predictions to figures."""

import numpy as np

from fogcast.evaluation.export import place_columns, rank_columns
from fogcast.evaluation.intervals import Figures, estimate, totals
from fogcast.evaluation.outcomes import covered, hits, log_loss
from fogcast.game import Scenario

TOP_K = (1, 3, 5, 10, 15, 50)
REGIONS = (50, 90)  # per cent
BINS = 10


def _bin(chances: np.ndarray) -> np.ndarray:
    return np.minimum(chances * BINS, BINS - 1).astype(np.intp)


def measure(outcomes: np.ndarray, scenario: Scenario, weights: np.ndarray, protocol: str = "papers") -> Figures:
    """Each metric's draws, on the outcomes that `protocol` ("papers" or "per_move") scores.

    `weights` [draws, games] says how often each draw takes each game.
    """
    if not outcomes[protocol].all():
        outcomes = outcomes[outcomes[protocol]]
    # The papers average top-k over pieces, and both sides' tank1 are one piece to them. `per_move` pools its targets.
    present = np.flatnonzero(np.bincount(outcomes["piece"]))
    names = [scenario.pieces[piece].name if protocol == "papers" else "" for piece in present]
    groups, group_of = np.unique(names, return_inverse=True)
    group = group_of[np.searchsorted(present, outcomes["piece"])]
    found = [hits(outcomes, k) for k in TOP_K]
    count, *top = totals(outcomes, weights, group, len(groups), None, *found)

    overconfidence = outcomes["confidence"] - found[0]
    inside = [covered(outcomes, region / 100) for region in REGIONS]
    values = (overconfidence, log_loss(outcomes), outcomes["distance"], *inside)
    gap, nll, distance, *coverage = totals(outcomes, weights, _bin(outcomes["confidence"]), BINS, *values)
    with np.errstate(invalid="ignore"):  # a draw may hold no target
        total, pieces = count.sum(axis=1), (count > 0).sum(axis=1)
        return {
            "top": {str(k): (right / np.maximum(count, 1)).sum(axis=1) / pieces for k, right in zip(TOP_K, top)},
            "nll": nll.sum(axis=1) / total,
            "distance": distance.sum(axis=1) / total,
            "calibration_error": np.abs(gap).sum(axis=1) / total,
            "coverage": {str(region): held.sum(axis=1) / total for region, held in zip(REGIONS, coverage)},
        }


def figures(
    outcomes: np.ndarray,
    scenario: Scenario,
    weights: np.ndarray,
    against: np.ndarray | None = None,
    protocol: str = "papers",
    where: np.ndarray | bool = True,
) -> Figures | None:
    """As `estimate` gives them, on the targets that `protocol` scores and `where` [targets] marks."""
    chosen = np.flatnonzero(np.atleast_2d(outcomes)[0][protocol] & where)
    return estimate(
        lambda rows: measure(rows, scenario, weights, protocol),
        outcomes.take(chosen, axis=-1),
        None if against is None else against.take(chosen, axis=-1),
    )


def reliability(chances: np.ndarray, happened: np.ndarray) -> list[Figures]:
    """For each bin of `chances` [outcomes]: their mean, and how often the thing happened."""
    bins, rows = _bin(chances), []
    for index in np.unique(bins):
        inside = bins == index
        confidence, hit_rate = float(chances[inside].mean()), float(happened[inside].mean())
        rows.append({"confidence": confidence, "hit_rate": hit_rate, "targets": int(inside.sum())})
    return rows


def location_columns(outcomes: np.ndarray, scenario: Scenario) -> dict[str, np.ndarray]:
    return {
        **place_columns(outcomes, scenario),
        **rank_columns(outcomes),
        "distance": outcomes["distance"],
        "confidence": outcomes["confidence"],
    }


def location_result(
    outcomes: np.ndarray, scenario: Scenario, weights: np.ndarray, against: np.ndarray | None
) -> Figures:
    """One model's figures, whole and in parts; given `against`, the differences from that model instead."""
    about = np.atleast_2d(outcomes)[0]  # every seed has the same targets

    def part(where: np.ndarray | bool = True, protocol: str = "papers") -> Figures | None:
        return figures(outcomes, scenario, weights, against, protocol, where)

    result = part() or {}
    result["contact"] = part(about["stage"] >= scenario.contact)
    result["per_move"] = part(protocol="per_move")
    if about["remembered"].any():
        result["with_earlier_games"] = part(about["remembered"])
        result["without_earlier_games"] = part(~about["remembered"])
    if against is not None:
        return result

    names, name_of = np.unique([piece.name for piece in scenario.pieces], return_inverse=True)
    named = name_of[about["piece"]]
    by_piece = {str(names[name]): part(named == name) for name in dict.fromkeys(name_of.tolist())}
    result["by_piece"] = {name: found for name, found in by_piece.items() if found}
    stages = np.unique(about["stage"][about["papers"]])
    result["by_stage"] = {str(stage): part(about["stage"] == stage) for stage in stages}
    scored = outcomes[outcomes["papers"]]
    result["reliability"] = reliability(scored["confidence"], hits(scored, 1))
    return result
