"""As records change, watches read them, and the news and each domain are searched for signals."""

from topicloom.daemon.jobs.signals.stages import FindNewsSignals, FindReviewSignals
from topicloom.daemon.jobs.signals.watches import CheckBursts, CheckMatches
from topicloom.daemon.jobs.stage import Stage

STAGES: tuple[Stage, ...] = (CheckMatches(), CheckBursts(), FindNewsSignals(), FindReviewSignals())
