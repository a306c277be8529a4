"""Commands that copy and trim the store."""

from topicloom.daemon.commands.session import Session


class UpkeepCommands(Session):
    pass
