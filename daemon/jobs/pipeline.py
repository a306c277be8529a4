"""The stages of a tick, in order."""

from topicloom.daemon.jobs import lifelong, matching, news, opinions, ranking, signals
from topicloom.daemon.jobs.erasing import Erase
from topicloom.daemon.jobs.fields import IndexFields
from topicloom.daemon.jobs.retention import Compaction, Retention
from topicloom.daemon.jobs.search import IndexReviews
from topicloom.daemon.jobs.stage import Stage
from topicloom.daemon.jobs.tokenise import TokeniseReviews
from topicloom.knowledge.fits import Subject

_WORK: tuple[Stage, ...] = (
    *news.STAGES,
    TokeniseReviews(),
    *lifelong.STAGES,
    *opinions.STAGES,
    *matching.STAGES,
    *ranking.STAGES,
    IndexReviews(),
    *signals.STAGES,
    IndexFields(),
    Retention(),
    Compaction(),
)
STAGES = (*_WORK, Erase(_WORK))


def stages_of(subject: Subject) -> list[Stage]:
    """The stages that fit a slice or a domain, latest first: the order in which to undo them."""
    return [stage for stage in reversed(STAGES) if stage.subject == subject]
