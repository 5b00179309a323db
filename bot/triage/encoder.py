import hashlib
import logging
import os
from functools import cache
from importlib.util import find_spec
from pathlib import Path

import numpy as np

from bot.common.errors import UserError
from bot.config.schema import Embeddings
from models.state.arrays import Array
from models.text.vectors import quantise

log = logging.getLogger(__name__)

TOKENIZER = "tokenizer.json"


class Encoder:
    def __init__(self, model: Path, tokenizer: Path, tokens: int) -> None:
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # By default it reports its use to Microsoft.
        import onnxruntime
        import tokenizers

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.log_severity_level = 4
        self._session = onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])
        self._inputs = [each.name for each in self._session.get_inputs()]
        self._tokenizer = tokenizers.Tokenizer.from_file(str(tokenizer)).compile()
        self._truncation = tokenizers.Truncation(max_length=tokens)
        with model.open("rb") as file:
            self.identity = f"{hashlib.file_digest(file, 'sha256').hexdigest()}/{tokens}"
        self("A model that loads but cannot embed fails here, and not on every report.")

    def __call__(self, text: str) -> Array:
        """Return the mean token vector. It takes one text, since a quantised model's output depends on its batch."""
        valid = text.encode(errors="replace").decode()
        ids = np.array([self._tokenizer.encode(valid, padding=None, truncation=self._truncation).ids], np.int64)
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        return quantise(self._session.run(None, {name: inputs[name] for name in self._inputs})[0][0].mean(axis=0))


@cache
def load_encoder(settings: Embeddings) -> Encoder | None:
    """Return None, with a warning, if the hub's model is unavailable. A folder that the user names must work."""
    if not settings.enabled:
        return None
    if not find_spec("onnxruntime"):
        log.warning(
            "The embedding model cannot be had, since this Python has no onnxruntime. Going on without it, "
            "which finds fewer duplicates; install Triagist on Python 3.13 to use it."
        )
        return None
    try:
        model, tokenizer = (_locate(settings, name) for name in (settings.file, TOKENIZER))
        return Encoder(model, tokenizer, settings.tokens)
    except Exception as error:  # The three libraries share no narrower base class.
        cause = " ".join(str(error).split())[:160]
        if settings.folder:
            raise UserError(
                f"embeddings.folder: {settings.folder} must hold {settings.file} and {TOKENIZER} ({cause})."
            ) from None
        log.warning(
            "The embedding model %s cannot be had (%s). Going on without it, which finds fewer duplicates; "
            "set embeddings.folder to use a copy.",
            *(settings.model, cause),
        )
        return None


def _locate(settings: Embeddings, name: str) -> Path:
    """The hub is asked only once, so that the model stays the same from one run to the next."""
    if settings.folder:
        return settings.folder / name
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    if isinstance(cached := try_to_load_from_cache(settings.model, name), str):
        return Path(cached)
    log.info("Downloading %s of the embedding model %s", name, settings.model)
    return Path(hf_hub_download(settings.model, name))
