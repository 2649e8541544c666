"""A Miaosuan bot that takes objectives by routes that stay out of sight, and shells where the enemy is likeliest.

Save it as `ai/agent.py`, beside the folder that `fogcast bundle --out ai/fogcast` writes.
"""

from .fogcast import FogcastError, NumberedBelief, Tracker

try:
    from .base_agent import BaseAgent
except ImportError:  # the SDK's own file, which a replay does not need
    BaseAgent = object

# The platform's numbers for actions, and for the phase before the clock starts.
MOVE, SHOOT, OCCUPY, SHELL, END_DEPLOYMENT = 1, 2, 5, 8, 333
DEPLOYING = 1
WORTH_A_SHELL = 0.2  # the chance of an enemy on the hex
REPLAN = 150  # ticks before a piece that is still idle is given a route again


class Agent(BaseAgent):
    def __init__(self) -> None:
        self.reset()

    def setup(self, setup_info: dict) -> None:
        self.tracker = Tracker.from_miaosuan(setup_info)
        self.seat, self.faction = setup_info.get("seat"), setup_info["faction"]

    def reset(self) -> None:
        self.tracker = self.seat = self.faction = None
        self.next_plan: dict[int, int] = {}  # by piece, the tick from which it may be given a route

    def step(self, observation: dict) -> list[dict]:
        belief = self.tracker.update(observation).numbered()  # hexes as 4035, pieces by their ids
        if observation["time"].get("stage") == DEPLOYING:
            return [{"actor": self.seat, "type": END_DEPLOYMENT}]

        actions, idle, tick = {}, [], observation["time"]["cur_step"]
        for piece, allowed in self.choices(observation).items():
            if OCCUPY in allowed:
                actions[piece] = {"type": OCCUPY}
            elif allowed.get(SHOOT):
                actions[piece] = self.shoot(allowed[SHOOT])
            elif allowed.get(SHELL):
                actions[piece] = self.shell(belief, allowed[SHELL])
            elif MOVE in allowed and tick >= self.next_plan.get(piece, 0):
                idle.append(piece)
        if idle:
            # One route a tick: it is the dearest question, and the platform does not wait for a slow bot.
            piece = idle[0]
            self.next_plan[piece] = tick + REPLAN
            actions[piece] = self.advance(belief, piece, observation.get("cities", []))
        return [{"actor": self.seat, "obj_id": piece, **action} for piece, action in actions.items() if action]

    def choices(self, observation: dict) -> dict[int, dict]:
        """What each piece of our seat may do now. Keys are strings where an observation has been through JSON."""
        seats = {int(seat): about for seat, about in observation.get("role_and_grouping_info", {}).items()}
        ours = seats.get(self.seat, {}).get("operators")
        choices = {}
        for piece, allowed in observation.get("valid_actions", {}).items():
            if allowed and (ours is None or int(piece) in ours):
                choices[int(piece)] = {int(action): options for action, options in allowed.items()}
        return choices

    def shoot(self, options: list[dict]) -> dict:
        best = max(options, key=lambda option: option["attack_level"])
        return {"type": SHOOT, "target_obj_id": best["target_obj_id"], "weapon_id": best["weapon_id"]}

    def shell(self, belief: NumberedBelief, options: list[dict]) -> dict | None:
        for hex, chance in belief.targets(1):
            if chance >= WORTH_A_SHELL:
                return {"type": SHELL, "jm_pos": hex, "weapon_id": options[0]["weapon_id"]}
        return None

    def advance(self, belief: NumberedBelief, piece: int, cities: list[dict]) -> dict | None:
        """To the richest objective that is not ours."""
        wanted = [city for city in cities if city.get("flag") != self.faction]
        if not wanted:
            return None
        goal = max(wanted, key=lambda city: city["value"])["coord"]
        try:
            path = belief.route(piece, goal).path[1:]  # the first hex is where it stands
        except FogcastError:  # there is no way there
            return None
        return {"type": MOVE, "move_path": path} if path else None
