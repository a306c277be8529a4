"""The Python interface. The command line and HTTP are made from these same methods."""

from topicloom.daemon.commands.evaluation import EvaluationCommands
from topicloom.daemon.commands.matching import MatchingCommands
from topicloom.daemon.commands.report import ReportCommands
from topicloom.daemon.commands.upkeep import UpkeepCommands
from topicloom.daemon.commands.viewed import Viewed


class Store(ReportCommands, Viewed, EvaluationCommands, MatchingCommands, UpkeepCommands):
    """A store, with each command as a method. Use it from one thread at a time."""
