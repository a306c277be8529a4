"""The sentence encoder that the settings ask for."""

from typing import TYPE_CHECKING

from topicloom.models.text.encoder import Encode
from topicloom.models.text.encoder_files import EncoderOnFirstUse

if TYPE_CHECKING:
    from topicloom.daemon.settings.encoder import EncoderSettings


def encoder_for(settings: "EncoderSettings") -> Encode | None:
    return EncoderOnFirstUse(settings.folder) if settings.enabled else None
