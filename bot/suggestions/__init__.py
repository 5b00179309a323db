"""These pages and commands show what the bot would say on one report or text."""
