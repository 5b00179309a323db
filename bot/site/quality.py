"""The quality page."""

from flask import Blueprint

from bot.site.rendering import render
from bot.site.view import section

pages = Blueprint("quality", __name__)


@pages.get("/quality")
def show() -> str:
    return render("quality", quality=section().quality())
