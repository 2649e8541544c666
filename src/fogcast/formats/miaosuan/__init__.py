"""Miaosuan, AAGWS's real-time successor: maps, scenarios, replays and a bot's observations."""
