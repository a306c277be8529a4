"""Domains give evidence, and are fitted with the help of the others'."""

from topicloom.daemon.jobs.stage import Stage

STAGES: tuple[Stage, ...] = ()
