"""The Armored Assault Group Wargame System: its maps, raw tables and published feature files."""
