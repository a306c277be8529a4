"""The news and each domain are searched for signals as their records change."""

from topicloom.daemon.jobs.signals.stages import FindNewsSignals, FindReviewSignals
from topicloom.daemon.jobs.stage import Stage

STAGES: tuple[Stage, ...] = (FindNewsSignals(), FindReviewSignals())
