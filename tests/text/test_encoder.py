import pickle
import shutil

import numpy as np
import pytest
from huggingface_hub import hf_hub_download

from topicloom.daemon.encoder import encoder_for
from topicloom.daemon.settings.encoder import EncoderSettings
from topicloom.errors import TopicloomError
from topicloom.models.text.encoder_files import FILES, MODEL, REVISION, _table, load_encoder

TEXTS = ["It will not hold a charge.", "The battery dies quickly.", "Our room faced the sea.", ""]


def test_like_meanings_are_near_in_any_order():
    encode = pickle.loads(pickle.dumps(encoder_for(EncoderSettings())))
    vectors = encode([*TEXTS, "word " * 100_000])
    assert np.linalg.norm(vectors, axis=1) == pytest.approx(1, abs=1e-5)
    assert vectors[0] @ vectors[1] > vectors[0] @ vectors[2] + 0.2
    assert np.array_equal(encode(TEXTS), encode(TEXTS[::-1] * 2)[:4][::-1])
    assert encode([]).shape == (0, 384)


def test_a_folder_stands_in_for_the_hub(tmp_path):
    encode = encoder_for(EncoderSettings(folder=tmp_path))
    with pytest.raises(TopicloomError, match=r"encoder\.folder.*encoder\.enabled"):
        encode(TEXTS)
    (tmp_path / "onnx").mkdir()
    for name in FILES:
        shutil.copy(hf_hub_download(MODEL, name, revision=REVISION), tmp_path / name)
    assert np.array_equal(encode(TEXTS), encoder_for(EncoderSettings())(TEXTS))


def test_a_common_word_is_looked_up_and_is_the_same_in_any_company():
    encoder = load_encoder()
    alone, among = encoder(["battery"])[0], encoder(["screen", "battery", "zorby", *TEXTS])[1]
    assert np.array_equal(alone, among)
    assert alone @ encoder.network(["battery"])[0] > 0.97


@pytest.mark.parametrize("damage", [b"", b"\x93NUMPY", None])
def test_a_damaged_or_unwritable_table_is_made_again(tmp_path, damage):
    network, file = load_encoder().network, tmp_path / "cache" / "words.npy"
    whole = _table(network, ["lid", "jar"], tmp_path / "whole.npy")
    if damage is None:
        file.parent.touch()
    else:
        file.parent.mkdir()
        file.write_bytes(damage)
    for _ in range(2):
        assert np.array_equal(_table(network, ["lid", "jar"], file), whole)


def test_threads_change_no_vector():
    texts = [f"{n} {text}" for n in range(60) for text in TEXTS]
    assert np.array_equal(load_encoder()(texts, threads=3), load_encoder()(texts))
