"""Every number that shapes the scripted players. A pair is a range, from which a value is drawn evenly."""

from typing import NamedTuple

Range = tuple[float, float]

STYLES = 24  # the named players of a scenario

# Drawn once for each scenario: what its players have in common. Tastes are in log-odds.
CROWD: dict[str, Range] = {
    "fashion": (1.0, 2.4),  # how much some hexes are favoured, for no reason that the map shows
    "cover": (0.3, 2.2),
    "beside_cover": (0.0, 0.8),
    "height": (0.0, 1.2),  # for ground that stands above its surroundings
    "road": (-0.2, 0.8),
    "overlook": (0.0, 1.5),  # for a post with a view of its objective
    "stand_off": (0.4, 1.4),  # moves from an objective at which vehicles like to wait
    "post_spread": (0.3, 0.7),  # moves over which their posts thin out, nearer and farther
    "book": (1.5, 8.0),  # the power by which the most popular opening moves gain on the others
    "haste": (0.4, 1.4),  # against each movement point that a stop wastes
    "march": (-1.0, 1.0),  # what each player's chance of marching is multiplied by
    "conformity": (0.0, 0.5),  # the share of plans that are copied from a few that everybody knows
    "regulars": (0.3, 1.1),  # how much more often the first players play than the last: the exponent of Zipf's law
    "unusual": (-0.5, 0.45),  # the share of players who are not like people; none if below 0
}
WELL_KNOWN_PLANS = 3
UNUSUAL_KINDS = ("camper", "wanderer", "script")
HELD_OUT_KINDS = ("hunter", "flanker")  # never in `simulate` unless asked for, so no shipped model has met them


class Temper(NamedTuple):
    """Drawn once for each player. All but the last two are chances, for a piece in one of its stages."""

    whim: float  # that a habit gives way to a fresh choice
    together: float  # that a vehicle shares the plan of the one before it
    detour: float  # that a plan goes by a waypoint
    direct: float  # that a plan's post is the objective itself
    march: float  # that it marches, where that gains ground and no enemy is in sight
    dawdle: float  # that it waits on its way
    restless: float  # that a vehicle leaves its post; it falls as the piece stays
    roam: float  # that one which leaves goes to another post, and not just a short way
    peek: float  # that a vehicle which stays looks out and comes back
    hide: float  # that a piece which stays conceals itself
    grab: float  # that it takes an objective within its reach
    react: float  # that it changes its plan for an enemy in sight, or a shot
    bold: float  # that the change is an advance, and not a halt or a retreat
    odd: float  # that it goes anywhere at all
    advance: float  # the share of the way to the objectives that its posts lie at
    rush: float  # how many moves it leaves to spare for the last rush at the objectives; none is made if below 0


PERSON: dict[str, Range] = {
    "whim": (0.08, 0.4),
    "together": (0.0, 0.6),
    "detour": (0.05, 0.45),
    "direct": (0.0, 0.08),
    "march": (0.5, 1.0),
    "dawdle": (0.0, 0.08),
    "restless": (0.2, 0.7),
    "roam": (0.15, 0.5),
    "peek": (0.1, 0.8),
    "hide": (0.2, 0.9),
    "grab": (0.0, 0.25),
    "react": (0.1, 0.5),
    "bold": (0.2, 0.7),
    "odd": (0.0, 0.04),
    "advance": (1.0, 1.0),
    "rush": (-1.0, 1.2),
}
NEVER, ALWAYS = (0.0, 0.0), (1.0, 1.0)
STEADY = dict.fromkeys(("dawdle", "restless", "peek", "react", "odd"), NEVER)
KINDS: dict[str, dict[str, Range]] = {
    "person": PERSON,
    "camper": PERSON | STEADY | {"advance": (0.0, 0.5), "restless": (0.0, 0.1), "grab": NEVER, "rush": (-3.0, 1.0)},
    "wanderer": PERSON | {"whim": ALWAYS, "together": NEVER, "odd": (0.4, 0.9), "dawdle": (0.0, 0.4)},
    "script": PERSON | STEADY | {"whim": (0.0, 0.1), "detour": NEVER, "direct": ALWAYS, "march": (0.0, 1.0)},
    "hunter": PERSON | {"react": ALWAYS, "bold": ALWAYS, "restless": ALWAYS, "roam": ALWAYS, "march": NEVER},
    "flanker": PERSON | {"detour": ALWAYS, "together": NEVER, "dawdle": (0.2, 0.4), "grab": ALWAYS, "bold": NEVER},
}
WIDEST_DETOUR = {"flanker": 1.0}  # as a share of the direct way
USUAL_DETOUR = 0.2
WAYPOINT_AT = 0.6  # of the way to the objective
TOGETHER_WITH_OTHER_KINDS = 0.4  # beside the chance of going with a twin

OPENING_MOVES = 2
POINTS_A_HEX = 1.3  # by which a piece reckons how far off an objective is
CHANGE_OBJECTIVE = 0.4  # the chance that a piece which roams goes to a post of any objective
DISTANT_CONCERN = 0.3  # how much it reacts to an enemy more than two moves away, beside a near one
HALT = 0.4  # the chance that a cautious reaction is to stand still
SHARES_POST = 0.3  # the chance that a vehicle settles for a post where another is
FOOT_DIRECT = 0.2  # the least chance that infantry which gets out near its objective goes onto it
FOOT_RESTLESS = 0.15  # how restless infantry is, beside a vehicle
SETTLING = 0.75  # what each stage of staying multiplies restlessness by
UNLOAD_WITHIN: Range = (1, 6)  # hexes from its objective at which a passenger gets out
UNLOAD_EARLY = 0.15  # the chance that it does so during the opening
UNLOAD_ON_ARRIVAL = 0.55  # and in each later stage
UNLOAD_UNDER_FIRE = 0.5
UNLOAD_WHILE_WAITING = 0.35
