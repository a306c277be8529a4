"""Commands about slices and chains."""

from topicloom.daemon.commands.session import Session


class NewsCommands(Session):
    pass
