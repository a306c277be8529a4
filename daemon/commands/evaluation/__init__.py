"""The `evaluate` commands. They fit in this process, and store nothing."""

from topicloom.daemon.commands.evaluation.integration import IntegrationStudies
from topicloom.daemon.commands.evaluation.lifelong import LifelongStudies
from topicloom.daemon.commands.evaluation.matching import MatchingStudies
from topicloom.daemon.commands.evaluation.news import NewsStudies
from topicloom.daemon.commands.evaluation.opinions import OpinionStudies
from topicloom.daemon.commands.evaluation.ranking import RankingStudies


class EvaluationCommands(
    IntegrationStudies,
    LifelongStudies,
    MatchingStudies,
    NewsStudies,
    OpinionStudies,
    RankingStudies,
):
    """Every feature's studies."""
