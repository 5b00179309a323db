from pydantic import Field

from models.domain.settings import Names, Settings


class TaskSettings(Settings):
    """Each task gives defaults for these configuration keys, and may add keys."""

    model: str
    shadow: Names = ()
    speak: bool = True
    precision: float = Field(ge=0, le=1)
