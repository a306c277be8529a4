"""The sentence encoder's files: from the Hugging Face hub on first use, or from a folder."""

import json
import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from uuid import uuid4

import numpy as np
from xxhash import xxh3_64_hexdigest

from topicloom.errors import TopicloomError
from topicloom.models.core.arrays import Floats
from topicloom.models.text.caches import cache_folder
from topicloom.models.text.encoder import LONGEST, Encoder, Network

MODEL = "Xenova/all-MiniLM-L6-v2"
REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
FILES = ("onnx/model_quantized.onnx", "tokenizer.json")


@dataclass(frozen=True)
class EncoderOnFirstUse:
    """Small enough to send to a worker, which then loads the files on its own machine."""

    folder: Path | None
    threads: int = 1

    def __call__(self, texts: Sequence[str]) -> Floats:
        return load_encoder(self.folder)(texts, self.threads)


@cache
def load_encoder(folder: Path | None = None) -> Encoder:
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")  # else it reports its use to its maker
    import onnxruntime
    from tokenizers import Tokenizer, Truncation

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # jobs already fill the cores
    try:
        weights, pieces = (str(folder / name) if folder else _fetched(name) for name in FILES)
        digest = xxh3_64_hexdigest(Path(weights).read_bytes())
        known = json.loads(Path(pieces).read_bytes())["model"]["vocab"]
        session = onnxruntime.InferenceSession(weights, options, ["CPUExecutionProvider"])
        tokenizer = Tokenizer.from_file(pieces)
    except Exception as error:  # the three libraries' errors share no narrower base
        raise TopicloomError(
            f"cannot load the sentence encoder from {folder or 'huggingface.co'} ({error}). Let "
            f"this machine reach huggingface.co once, or put {' and '.join(FILES)} of {MODEL} in "
            "a folder and name it in encoder.folder, or set encoder.enabled = false"
        ) from None
    tokenizer.padding, tokenizer.truncation = None, Truncation(max_length=LONGEST)
    network = Network(session, tokenizer.compile())
    words = [piece for piece in known if piece.isascii() and piece.isalpha()]
    table = _table(network, words, cache_folder() / f"words-{digest}.npy")
    return Encoder(network, {word: row for row, word in enumerate(words)}, table)


def _table(network: Network, words: Sequence[str], file: Path) -> Floats:
    """The words' vectors take a few seconds, once. All processes then share the file's pages."""
    with suppress(OSError, ValueError, EOFError):
        return np.asarray(np.load(file, mmap_mode="r"))
    table = network(words).astype(np.float16)
    with suppress(OSError):
        file.parent.mkdir(parents=True, exist_ok=True)
        draft = file.with_stem(uuid4().hex)
        np.save(draft, table)
        draft.replace(file)
    return table


def _fetched(name: str) -> str:
    """The hub's client takes a quarter of a second to import, so its cache is looked in first."""
    from huggingface_hub.constants import HF_HUB_CACHE

    file = Path(HF_HUB_CACHE, f"models--{MODEL.replace('/', '--')}", "snapshots", REVISION, name)
    if file.exists():
        return str(file)
    from huggingface_hub import hf_hub_download

    return hf_hub_download(MODEL, name, revision=REVISION)
