"""The keys that every task has in its table of the configuration."""

from pydantic import Field

from models.domain.settings import Names, Settings


class TaskSettings(Settings):
    """The configuration's table for a task. Each task gives the defaults, and may add keys."""

    model: str
    shadow: Names = ()
    speak: bool = True
    precision: float = Field(ge=0, le=1)
