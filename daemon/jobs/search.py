"""Tokenised records enter the search indexes."""

from functools import partial
from typing import ClassVar

from topicloom.daemon.jobs.stage import Stage, Tick, Work
from topicloom.knowledge.backlog import Records, Table
from topicloom.knowledge.database import Database
from topicloom.knowledge.news import texts
from topicloom.knowledge.queue import Job
from topicloom.knowledge.search import index
from topicloom.models.search.entries import article_entries, review_entries
from topicloom.models.search.types import Entries


class _Index(Stage):
    table: ClassVar[Table]
    prompt = repeats = filler = True

    def due(self, tick: Tick) -> list[str]:
        return list(map(str, index.unindexed_batches(tick.db, self.table)))

    def reads(self, db: Database, target: str) -> Records:
        return Records(self.table, index.unindexed_keys(db, self.table, int(target)))


class IndexArticles(_Index):
    kind, table = "index articles", "articles"

    def gather(self, tick: Tick, job: Job) -> Work[Entries]:
        waiting = index.unindexed_keys(tick.db, self.table, int(job.target))
        keys, articles = texts.read(tick.db, waiting)
        return Work(
            partial(article_entries, articles, tick.settings.news.language),
            partial(index.add, tick.db, self.table, keys),
        )


class IndexReviews(_Index):
    kind, table = "index reviews", "reviews"

    def gather(self, tick: Tick, job: Job) -> Work[Entries]:
        keys = index.unindexed_keys(tick.db, self.table, int(job.target))
        reviews = index.reviews_to_index(tick.db, keys)
        return Work(
            partial(review_entries, reviews, tick.settings.reviews.language),
            partial(index.add, tick.db, self.table, keys),
        )

    def erase(self, db: Database) -> None:
        index.drop_unused_forms(db)
