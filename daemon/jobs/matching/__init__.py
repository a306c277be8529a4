"""Reviews that name no item are matched to objects."""

from topicloom.daemon.jobs.stage import Stage

STAGES: tuple[Stage, ...] = ()
