"""Commands that match reviews to objects."""

from topicloom.daemon.commands.session import Session


class MatchingCommands(Session):
    pass
