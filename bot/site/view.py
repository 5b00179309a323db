"""What the site has to show, and which tracker a request is about."""

import os
import threading
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from operator import attrgetter
from typing import TYPE_CHECKING

from flask import abort, current_app, request

from bot.cases import Case, logged_case
from bot.comments.rendering import Renderer
from bot.config.schema import Config
from bot.connecting import make_tracker
from bot.daemon.link import Link
from bot.errors import UserError
from bot.quality.summary import Quality, quality_of
from bot.site.advisers import Adviser, DaemonAdviser, OwnAdviser
from bot.site.publicity import Publicity
from bot.store.cache import CacheFile, cache_path
from bot.store.desk import Desk
from bot.store.trackers import REPLAY
from models.reports import ReportId

if TYPE_CHECKING:
    from bot.daemon.daemon import Daemon
    from bot.daemon.worker import Worker


@dataclass
class Section:
    """One tracker's part of the site."""

    desk: Desk
    renderer: Renderer
    adviser: Adviser
    publicity: Publicity | None
    """None for a replay, which has no tracker to ask."""
    worker: "Worker | None" = None
    """None where the site runs without the daemon."""
    _quality: tuple[object, Quality] | None = field(default=None, init=False)

    def cases(self, ids: Sequence[ReportId]) -> list[Case]:
        return [case for id in ids if (case := logged_case(self.desk, self.renderer, id))]

    def quality(self) -> Quality:
        """Worked out again only when an event or a judgement has come."""
        state = self.desk.state
        version = self.desk.mirror.last_event(), state.judged_through, state.standing, (state.synced_at or 0) // 600
        if self._quality is None or self._quality[0] != version:
            self._quality = version, quality_of(self.desk)
        return self._quality[1]


@dataclass(frozen=True)
class View:
    config: Config
    sections: dict[str, Section]

    @classmethod
    def of_daemon(cls, daemon: "Daemon") -> "View":
        sections = (
            Section(each.desk, each.renderer, DaemonAdviser(each), Publicity(partial(attrgetter("link"), each)), each)
            for each in daemon.workers
        )
        return cls(daemon.config, {section.desk.name: section for section in sections})

    @classmethod
    def of_desks(cls, config: Config, desks: Sequence[Desk]) -> "View":
        sections = (
            Section(
                each,
                Renderer(each.state.markup, config.comments),
                OwnAdviser(each, config),
                None if each.state.mode == REPLAY else Publicity(partial(_own_link, config, each)),
            )
            for each in desks
        )
        return cls(config, {section.desk.name: section for section in sections})


def _own_link(config: Config, desk: Desk) -> Link:
    """For a site without the daemon. A public tracker can be asked without the key."""
    settings = next((each for each in config.trackers if each.title == desk.name), None)
    if settings is None:
        raise UserError("With --db alone there is no tracker to ask. Start the site with --config.")
    if not os.environ.get(settings.token_env or ""):
        settings = settings.model_copy(update={"token_env": None, "app_id": None})
    purging = Desk(desk.store, desk.key, CacheFile(cache_path(desk.store.path)), desk.name)
    return Link(purging, make_tracker(settings), settings, threading.Event(), patience=0)


def view() -> View:
    found: View = current_app.extensions["triagist"]
    return found


def section() -> Section:
    """The tracker that the request names, else the first."""
    sections = view().sections
    name = request.args.get("tracker") or next(iter(sections))
    return sections.get(name) or abort(404, "There is no such tracker.")
