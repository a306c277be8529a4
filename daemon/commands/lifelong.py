"""Commands about domains' topics and the knowledge base."""

from topicloom.daemon.commands.session import Session


class LifelongCommands(Session):
    pass
