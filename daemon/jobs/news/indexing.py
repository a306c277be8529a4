"""Tokenised articles enter the search index."""

from functools import partial

from topicloom.daemon.jobs.stage import Stage, Tick, Work
from topicloom.knowledge.news import index, slices
from topicloom.knowledge.queue import Job
from topicloom.models.text.articles import distinct_terms


class IndexArticles(Stage):
    kind = "index articles"

    def due(self, tick: Tick) -> list[str]:
        return list(map(str, index.unindexed_batches(tick.db)))

    def gather(self, tick: Tick, job: Job) -> Work[list[str]]:
        articles = slices.articles_keyed(tick.db, index.unindexed(tick.db, int(job.target)))
        return Work(
            partial(distinct_terms, articles.corpus),
            partial(index.add, tick.db, articles.keys.tolist()),
        )
