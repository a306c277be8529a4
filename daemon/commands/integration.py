"""Commands that line opinions up with an expert review."""

from topicloom.daemon.commands.session import Session


class IntegrationCommands(Session):
    pass
