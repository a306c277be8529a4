"""Commands that compare the opinion models."""

from topicloom.daemon.commands.session import Session


class OpinionStudyCommands(Session):
    pass
