"""Learning review domains: every due domain's evidence first, then their topics."""

from topicloom.daemon.jobs.lifelong.stages import FindEvidence, FitTopics
from topicloom.daemon.jobs.stage import Stage

STAGES: tuple[Stage, ...] = (FindEvidence(), FitTopics())
