"""The history page lists what the bot said on each report, and what came of it."""
