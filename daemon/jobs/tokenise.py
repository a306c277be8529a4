"""New reviews are tokenised in batches."""

from functools import partial

from topicloom.daemon.jobs.stage import Records, Stage, Tick, Work
from topicloom.knowledge import backlog, review_words, tokens
from topicloom.knowledge.database import Database
from topicloom.knowledge.queue import Job
from topicloom.models.text.reviews import RawReview, review_tokens


class TokeniseReviews(Stage):
    kind = "tokenise reviews"
    table = "reviews"
    prompt = repeats = True

    def due(self, tick: Tick) -> list[str]:
        return list(map(str, tokens.untokenised_batches(tick.db)))

    def reads(self, db: Database, target: str) -> Records:
        return Records("reviews", list(tokens.untokenised(db, int(target))))

    def gather(self, tick: Tick, job: Job) -> Work[tokens.Tokenised]:
        rows = tokens.untokenised(tick.db, int(job.target))
        keys, reviews = list(rows), [RawReview(**row) for row in rows.values()]

        def publish(tokenised: tokens.Tokenised) -> None:
            # After an upgrade or a rebuild they have earlier tokens.
            backlog.drop_tokens(tick.db, Records("reviews", keys))
            tokens.save_review_tokens(tick.db, keys, tokenised)

        return Work(partial(_tokenise, reviews, tick.settings.reviews.language), publish)

    def erase(self, db: Database) -> None:
        review_words.drop_unused_forms(db)


def _tokenise(reviews: list[RawReview], language: str) -> tokens.Tokenised:
    fields = ((review.title, review.pros, review.cons, review.text) for review in reviews)
    return tokens.Tokenised.of(review_tokens(reviews, language), fields)
