"""Replays from Miaosuan, the real-time successor of AAGWS. The core reads its maps, scenarios and observations."""
