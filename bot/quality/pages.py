from functools import lru_cache

from flask import Blueprint

from bot.app import Bot
from bot.quality.answers import Answers, answers_of
from bot.quality.summary import Quality, quality_of
from bot.web.rendering import render
from bot.web.view import section

pages = Blueprint("quality", __name__)


@pages.get("/quality")
def show() -> str:
    """The figures are worked out again only after an event or a judgement, or after ten minutes of polling."""
    state = (bot := section().bot).store.state
    version = state.log_length, state.judged_through, state.standing, (state.synced_at or 0) // 600
    quality, answers = _figures(bot, version)
    return render("quality", quality=quality, answers=answers)


@lru_cache(8)
def _figures(bot: Bot, version: object) -> tuple[Quality, Answers]:
    return quality_of(bot.store), answers_of(bot.store, bot.roster())
