"""The quality page and `triagist status` tell how often the bot speaks and is right."""
