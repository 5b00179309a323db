"""This module plugs the demo's tracker in. No configuration file can name its kind."""

from pydantic import InstanceOf

from adapters.quoting import Dialect
from adapters.settings import TrackerSettings
from adapters.synthetic.phrases import NEEDS_INFO, PRODUCT
from adapters.synthetic.tracker import SyntheticTracker
from adapters.tracker import Tracker


class _Markdown(Dialect):
    markup = "markdown"


class SyntheticSettings(TrackerSettings):
    dialect = _Markdown

    name: str | None = PRODUCT
    needs_info_label: str | None = NEEDS_INFO
    tracker: InstanceOf[SyntheticTracker]

    def build(self, token: str | None) -> Tracker:
        return self.tracker

    @property
    def address(self) -> str:
        return ""
