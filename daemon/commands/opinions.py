"""Commands about aspects and sentiment."""

from topicloom.daemon.commands.session import Session


class OpinionCommands(Session):
    pass
