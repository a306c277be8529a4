"""Reviews that name no item are matched to objects."""

from topicloom.daemon.jobs.matching.stages import FitMatcher, MatchReviews
from topicloom.daemon.jobs.stage import Stage

STAGES: tuple[Stage, ...] = (FitMatcher(), MatchReviews())
