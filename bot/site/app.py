from importlib.resources import files

from flask import Flask, jsonify, request
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import HTTPException, InternalServerError

from bot.backlog import pages as backlog
from bot.common.errors import UserError
from bot.history import pages as history
from bot.inbox import deciding
from bot.inbox import pages as inbox
from bot.people import pages as people
from bot.quality import pages as quality
from bot.site import health
from bot.site.guard import API, Guard
from bot.suggestions import pages as trying
from bot.web.checking import checked_on_reading
from bot.web.environment import page_environment
from bot.web.view import View

LARGEST_REQUEST = 1 << 20


def create_app(view: View) -> Flask:
    app = Flask(__name__, static_folder=str(files("templates") / "static"))
    app.config.update(MAX_CONTENT_LENGTH=LARGEST_REQUEST, MAX_FORM_MEMORY_SIZE=LARGEST_REQUEST)
    app.extensions["triagist"] = view
    guard = Guard(view.settings)
    app.before_request(guard.admit)
    app.after_request(guard.add_headers)
    app.register_error_handler(HTTPException, _error_page)
    app.register_error_handler(UserError, lambda error: _error_page(InternalServerError(str(error))))
    for module in (inbox, deciding, backlog, people, history, quality, trying, health):
        app.register_blueprint(module.pages)
    for endpoint, function in app.view_functions.items():
        if endpoint != "static" and not endpoint.startswith(f"{health.pages.name}."):
            app.view_functions[endpoint] = checked_on_reading(function)  # type: ignore[arg-type]
    return app


def _error_page(error: HTTPException) -> ResponseReturnValue:
    """The answer names no tracker, since the visitor may not be signed in."""
    headers = [header for header in error.get_headers() if header[0] != "Content-Type"]
    if request.endpoint == API:
        return jsonify(error=error.description), error.code or 500, headers
    template = page_environment().get_template("pages/error.html")
    return template.render(error=error, root=request.script_root), error.code or 500, headers
