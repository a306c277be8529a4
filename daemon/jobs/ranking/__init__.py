"""Aspects are ranked by their weight in reviewers' verdicts."""

from topicloom.daemon.jobs.ranking.stage import RankAspects
from topicloom.daemon.jobs.stage import Stage

STAGES: tuple[Stage, ...] = (RankAspects(),)
