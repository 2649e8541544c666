"""What a player likes to do, from their recorded games."""

from fogcast.workflows.scouting.report import scouting_report

__all__ = ["scouting_report"]
