"""Waitress serves the site in background threads."""

import errno
import logging
import socket
import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from waitress import wasyncore
from waitress.server import create_server

from bot.common.errors import UserError
from bot.config.schema import Site
from bot.site.app import LARGEST_REQUEST, create_app
from bot.web.view import Section, View

if TYPE_CHECKING:
    from bot.daemon.daemon import Daemon

log = logging.getLogger(__name__)

USUAL_PORT = 8765


@contextmanager
def serving(view: View) -> Iterator[str]:
    settings, app = view.settings, create_app(view)
    listener, channels = _listen(settings), dict[int, Any]()
    server: Any = create_server(
        app,
        channels,
        sockets=[listener],
        threads=6,
        ident="Triagist",
        url_prefix=urlsplit(settings.url or "").path.rstrip("/"),
        max_request_body_size=4 * LARGEST_REQUEST,  # Flask refuses sooner, with a better message.
        max_request_header_size=1 << 16,
    )
    host = f"[{settings.host}]" if ":" in settings.host else settings.host
    address = f"http://{host}:{listener.getsockname()[1]}/"
    thread = threading.Thread(target=server.run, name="site", daemon=True)
    thread.start()
    log.info("The site is at %s", address)
    try:
        yield address
    finally:
        with suppress(OSError):  # A loop that is awake already may close its pipe before this has written to it.
            server.trigger.pull_trigger(lambda: wasyncore.close_all(channels))
        thread.join(1)
        server.task_dispatcher.shutdown(timeout=1)


def _listen(settings: Site) -> socket.socket:
    family = socket.AF_INET6 if ":" in settings.host else socket.AF_INET
    port = USUAL_PORT if settings.port is None else settings.port
    try:
        return socket.create_server((settings.host, port), family=family)
    except OSError as error:
        if settings.port is None and error.errno == errno.EADDRINUSE:
            return socket.create_server((settings.host, 0), family=family)
        raise UserError(
            f"The site cannot listen on {settings.host}, port {port}: {error.strerror}. Change site.port."
        ) from None


def site_of(daemon: "Daemon") -> AbstractContextManager[str]:
    sections = [Section(jobs.bot, jobs.is_stalled) for jobs in daemon.jobs]
    return serving(View(daemon.jobs[0].bot.config.site, sections))
