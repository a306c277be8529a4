"""The sentence encoder's files: from the Hugging Face hub on first use, or from a folder."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from topicloom.errors import TopicloomError
from topicloom.models.core.arrays import Floats
from topicloom.models.text.encoder import LONGEST, Encoder

MODEL = "Xenova/all-MiniLM-L6-v2"
REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
FILES = ("onnx/model_quantized.onnx", "tokenizer.json")


@dataclass(frozen=True)
class EncoderOnFirstUse:
    """Small enough to send to a worker, which then loads the files on its own machine."""

    folder: Path | None

    def __call__(self, texts: Sequence[str]) -> Floats:
        return load_encoder(self.folder)(texts)


@cache
def load_encoder(folder: Path | None = None) -> Encoder:
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")  # else it reports its use to its maker
    import onnxruntime
    from tokenizers import Tokenizer, Truncation

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # jobs already fill the cores
    try:
        weights, pieces = (str(folder / name) if folder else _fetched(name) for name in FILES)
        session = onnxruntime.InferenceSession(weights, options, ["CPUExecutionProvider"])
        tokenizer = Tokenizer.from_file(pieces)
    except Exception as error:  # the three libraries' errors share no narrower base
        raise TopicloomError(
            f"cannot load the sentence encoder from {folder or 'huggingface.co'} ({error}). Let "
            f"this machine reach huggingface.co once, or put {' and '.join(FILES)} of {MODEL} in "
            "a folder and name it in encoder.folder, or set encoder.enabled = false"
        ) from None
    tokenizer.padding, tokenizer.truncation = None, Truncation(max_length=LONGEST)
    return Encoder(session, tokenizer.compile())


def _fetched(name: str) -> str:
    """With a pinned revision the hub is not asked again once the file is in its cache."""
    from huggingface_hub import hf_hub_download

    return hf_hub_download(MODEL, name, revision=REVISION)
