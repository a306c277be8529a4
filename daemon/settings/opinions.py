"""The keys of the `reviews` section that concern aspects and sentiment."""

from topicloom.daemon.settings.section import Section


class OpinionSettings(Section):
    pass
