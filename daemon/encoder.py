"""The sentence encoder that the settings ask for."""

from typing import TYPE_CHECKING

from topicloom.models.text.encoder import Encode
from topicloom.models.text.encoder_files import EncoderOnFirstUse

if TYPE_CHECKING:
    from topicloom.daemon.settings.encoder import EncoderSettings


def encoder_for(settings: "EncoderSettings", threads: int = 1) -> Encode | None:
    return EncoderOnFirstUse(settings.folder, threads) if settings.enabled else None
