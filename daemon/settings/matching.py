"""Matching reviews to objects."""

from topicloom.daemon.settings.section import Section


class MatchingSettings(Section):
    pass
