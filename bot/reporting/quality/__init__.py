"""How well the bot does, as figures, charts and a report."""
