"""Slices are fitted, and their topics extend chains."""

from topicloom.daemon.jobs.stage import Stage

STAGES: tuple[Stage, ...] = ()
