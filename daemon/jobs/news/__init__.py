"""Slices are fitted, and their topics extend chains."""

from topicloom.daemon.jobs.news.chains import LinkChains
from topicloom.daemon.jobs.news.indexing import IndexArticles
from topicloom.daemon.jobs.news.slices import FitSlice, PlaceArticles
from topicloom.daemon.jobs.stage import Stage

STAGES: tuple[Stage, ...] = (FitSlice(), PlaceArticles(), LinkChains(), IndexArticles())
