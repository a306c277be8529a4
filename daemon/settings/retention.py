"""How long the store keeps what is no longer current."""

from topicloom.daemon.settings.section import Section


class RetentionSettings(Section):
    pass
