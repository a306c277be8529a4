"""New records are tokenised in batches."""

from collections.abc import Callable
from functools import partial
from typing import Any, ClassVar

from topicloom.daemon.jobs.stage import Records, Stage, Tick, Work
from topicloom.knowledge import backlog, review_words, tokens
from topicloom.knowledge.database import Database
from topicloom.knowledge.queue import Job
from topicloom.models.text.reviews import RawReview, review_tokens


class _Tokenise(Stage):
    table: ClassVar[backlog.Table]
    prompt = repeats = True

    def due(self, tick: Tick) -> list[str]:
        return list(map(str, tokens.untokenised_batches(tick.db, self.table)))

    def reads(self, db: Database, target: str) -> Records:
        return Records(self.table, list(tokens.untokenised(db, self.table, int(target))))

    def _replacing(
        self, db: Database, keys: list[int], save: Callable[[Database, list[int], Any], None]
    ) -> Callable[[Any], None]:
        """After an upgrade or a rebuild the records have earlier tokens."""

        def publish(result: Any) -> None:
            backlog.drop_tokens(db, Records(self.table, keys))
            save(db, keys, result)

        return publish


class TokeniseReviews(_Tokenise):
    kind, table = "tokenise reviews", "reviews"

    def gather(self, tick: Tick, job: Job) -> Work[tokens.Tokenised]:
        rows = tokens.untokenised(tick.db, self.table, int(job.target))
        reviews = [RawReview(**row) for row in rows.values()]
        return Work(
            partial(_tokenise, reviews, tick.settings.reviews.language),
            self._replacing(tick.db, list(rows), tokens.save_review_tokens),
        )

    def erase(self, db: Database) -> None:
        review_words.drop_unused_forms(db)


def _tokenise(reviews: list[RawReview], language: str) -> tokens.Tokenised:
    fields = ((review.title, review.pros, review.cons, review.text) for review in reviews)
    return tokens.Tokenised.of(review_tokens(reviews, language), fields)
