"""Commands that rank aspects."""

from topicloom.daemon.commands.session import Session


class RankingCommands(Session):
    pass
