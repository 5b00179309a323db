from pydantic import Field

from models.domain.settings import Names, Settings


class ModelSettings(Settings):
    model: str
    shadow: Names = ()


class TaskSettings(ModelSettings):
    """A task that may comment has these settings."""

    speak: bool = True
    precision: float = Field(ge=0, le=1)
