"""Reviews are read for aspects and sentiment."""

from topicloom.daemon.jobs.stage import Stage

STAGES: tuple[Stage, ...] = ()
