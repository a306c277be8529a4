"""Commands that watch and steer the daemon."""

from topicloom.daemon.commands.session import Session


class OperationsCommands(Session):
    pass
