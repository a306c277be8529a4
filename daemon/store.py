"""The Python interface. The command line and HTTP are made from these same methods."""

from topicloom.daemon.commands.evaluation import EvaluationCommands
from topicloom.daemon.commands.intake import IntakeCommands
from topicloom.daemon.commands.integration import IntegrationCommands
from topicloom.daemon.commands.lifelong import LifelongCommands
from topicloom.daemon.commands.matching import MatchingCommands
from topicloom.daemon.commands.news import NewsCommands
from topicloom.daemon.commands.operations import OperationsCommands
from topicloom.daemon.commands.opinions import OpinionCommands
from topicloom.daemon.commands.ranking import RankingCommands
from topicloom.daemon.commands.report import ReportCommands
from topicloom.daemon.commands.teaching import TeachingCommands
from topicloom.daemon.commands.upkeep import UpkeepCommands
from topicloom.daemon.commands.work import WorkCommands


class Store(
    ReportCommands,
    IntakeCommands,
    WorkCommands,
    OperationsCommands,
    NewsCommands,
    LifelongCommands,
    OpinionCommands,
    TeachingCommands,
    EvaluationCommands,
    IntegrationCommands,
    MatchingCommands,
    RankingCommands,
    UpkeepCommands,
):
    """A store, with each command as a method. Use it from one thread at a time."""
