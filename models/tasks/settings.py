from pydantic import Field

from models.domain.settings import Names, Settings


class TaskSettings(Settings):
    model: str
    shadow: Names = ()
    speak: bool = True
    precision: float = Field(ge=0, le=1)
