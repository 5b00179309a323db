"""The demo's tracker as a kind that no configuration file can name."""

from pydantic import InstanceOf

from adapters.settings import TrackerSettings
from adapters.synthetic.phrases import PRODUCT
from adapters.synthetic.tracker import SyntheticTracker
from adapters.tracker import Tracker


class SyntheticSettings(TrackerSettings):
    tracker: InstanceOf[SyntheticTracker]

    def build(self, token: str | None) -> Tracker:
        return self.tracker

    @property
    def address(self) -> str:
        return PRODUCT
