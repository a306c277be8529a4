"""The stages of a tick, in order."""

from topicloom.daemon.jobs import lifelong, matching, news, opinions, ranking
from topicloom.daemon.jobs.stage import Stage
from topicloom.daemon.jobs.tokenise import TokeniseArticles, TokeniseReviews

STAGES: tuple[Stage, ...] = (
    TokeniseArticles(),
    *news.STAGES,
    TokeniseReviews(),
    *lifelong.STAGES,
    *opinions.STAGES,
    *matching.STAGES,
    *ranking.STAGES,
)
