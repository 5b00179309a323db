"""This module plugs the demo's tracker in. No configuration file can name its kind."""

from pydantic import InstanceOf

from adapters.settings import TrackerSettings
from adapters.synthetic.phrases import PRODUCT
from adapters.synthetic.tracker import SyntheticTracker
from adapters.tracker import Tracker


class SyntheticSettings(TrackerSettings):
    name: str | None = PRODUCT
    tracker: InstanceOf[SyntheticTracker]

    def build(self, token: str | None) -> Tracker:
        return self.tracker

    @property
    def address(self) -> str:
        return ""
