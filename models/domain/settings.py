from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, ValidationInfo

from models.domain.libraries import check_can_fit


def _beside_config(path: Path, info: ValidationInfo) -> Path:
    return Path(info.context or "") / path.expanduser()


def listed(value: Any) -> Any:
    return [value] if isinstance(value, str) else value


def _exists(path: Path) -> Path:
    if not path.is_file():
        raise ValueError(f"the file {path} does not exist")
    return path


File = Annotated[Path, AfterValidator(_beside_config)]
"""A relative path starts at the configuration file's folder, which is the validation context."""
Names = Annotated[tuple[str, ...], BeforeValidator(listed)]
Inference = Literal["online", "batch", "gibbs"]
Distance = Literal["jensen-shannon", "cosine", "manhattan"]
TopicCount = Annotated[int, Field(ge=2, le=1000)]


class Settings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)


class Window(Settings):
    window_days: float = Field(default=365, gt=0)
    least_reports: int = Field(default=2000, ge=1)
    """The window is widened until it holds this many, if there are as many."""
    most_reports: int = Field(default=10_000, ge=100)
    new_share: float = Field(default=0.1, ge=0, le=1)
    """Retraining is due once this share of the window is new."""
    check_hours: float = Field(default=24, gt=0)


class Fitting(Settings):
    inference: Annotated[Inference, AfterValidator(check_can_fit)] = "gibbs"
    iterations: int = Field(default=300, ge=1)
    """Gibbs sampling uses `iterations`, and variational Bayes uses `passes`."""
    passes: int = Field(default=5, ge=1)


class TopicSettings(Fitting):
    topics: TopicCount = 60


class AffinitySettings(TopicSettings):
    theta: Annotated[float, Field(ge=0, le=1)] | Literal["auto"] = "auto"


class DrasimSettings(TopicSettings):
    distance: Distance = "jensen-shannon"


class LdaSettings(Fitting):
    topics: TopicCount | Literal["auto"] = "auto"
    iterations: int = Field(default=100, ge=1)


class VectorSettings(Settings):
    dimensions: int = Field(default=100, ge=2, le=1000)
    window: int = Field(default=8, ge=1, le=50)


class Word2VecSettings(VectorSettings):
    epochs: int = Field(default=5, ge=1)


class GloveSettings(VectorSettings):
    epochs: int = Field(default=30, ge=1)
    vectors: Annotated[File, AfterValidator(_exists)] | None = None


class AmalgamationSettings(Settings):
    filter: bool = True


class Parameters(Settings):
    model_config = ConfigDict(alias_generator=lambda name: name.replace("_", "-"), populate_by_name=True)

    dretom: AffinitySettings = AffinitySettings()
    dratom: AffinitySettings = AffinitySettings()
    dratom_bayes: TopicSettings = TopicSettings()
    drasim: DrasimSettings = DrasimSettings()
    word2vec: Word2VecSettings = Word2VecSettings()
    glove: GloveSettings = GloveSettings()
    lda: LdaSettings = LdaSettings()
    amalgamation: AmalgamationSettings = AmalgamationSettings()
