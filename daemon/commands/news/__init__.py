"""The commands about news: slices, chains, events, subjects, sources and people's corrections."""

from topicloom.daemon.commands.news.chains import ChainCommands
from topicloom.daemon.commands.news.corrections import CorrectionCommands
from topicloom.daemon.commands.news.events import EventCommands
from topicloom.daemon.commands.news.sources import SourceCommands


class NewsCommands(ChainCommands, EventCommands, SourceCommands, CorrectionCommands):
    """Every level of the news."""
