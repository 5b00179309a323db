"""What a user may set about the models. The configuration file is checked against these classes."""

from pydantic import BaseModel, ConfigDict, Field


class Settings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)


class Window(Settings):
    """The resolved reports that a model is fitted on."""

    window_days: float = Field(default=365, gt=0)
    least_reports: int = Field(default=2000, ge=1)
    """The window is widened until it holds this many, if there are as many."""
    most_reports: int = Field(default=10_000, ge=100)
    new_share: float = Field(default=0.1, ge=0, le=1)
    """Retraining is due once this share of the window is new."""
    check_hours: float = Field(default=24, gt=0)


class TopicSettings(Settings):
    topics: int = Field(default=60, ge=2, le=1000)
    theta: float = Field(default=0.1, ge=0, le=1)
    passes: int = Field(default=5, ge=1)


class Parameters(Settings):
    dretom: TopicSettings = TopicSettings()
