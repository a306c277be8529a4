"""The commands that the page's views call. `report` draws those views, so it is not among them."""

from topicloom.daemon.commands.fields import FieldCommands
from topicloom.daemon.commands.intake import IntakeCommands
from topicloom.daemon.commands.integration import IntegrationCommands
from topicloom.daemon.commands.lifelong import LifelongCommands
from topicloom.daemon.commands.news import NewsCommands
from topicloom.daemon.commands.operations import OperationsCommands
from topicloom.daemon.commands.opinions import OpinionCommands
from topicloom.daemon.commands.ranking import RankingCommands
from topicloom.daemon.commands.search import SearchCommands
from topicloom.daemon.commands.signals import SignalCommands
from topicloom.daemon.commands.themes import ThemeCommands
from topicloom.daemon.commands.work import WorkCommands


class Viewed(
    IntakeCommands,
    WorkCommands,
    FieldCommands,
    OperationsCommands,
    SignalCommands,
    NewsCommands,
    SearchCommands,
    LifelongCommands,
    OpinionCommands,
    IntegrationCommands,
    RankingCommands,
    ThemeCommands,
):
    """The part of a `Store` that a view is given."""
