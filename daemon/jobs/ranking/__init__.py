"""Aspects are ranked after each fit of a domain's opinions."""

from topicloom.daemon.jobs.stage import Stage

STAGES: tuple[Stage, ...] = ()
