"""New records are tokenised in batches."""

from functools import partial

from topicloom.daemon.jobs.stage import Stage, Tick, Work
from topicloom.knowledge import tokens
from topicloom.knowledge.queue import Job
from topicloom.models.core.corpus import Corpus
from topicloom.models.text.articles import RawArticle, tokenise_articles
from topicloom.models.text.review_text import ReviewText
from topicloom.models.text.reviews import RawReview, tokenise_reviews


class TokeniseArticles(Stage):
    kind = "tokenise articles"

    def due(self, tick: Tick) -> list[str]:
        return list(map(str, tokens.untokenised_batches(tick.db, "articles")))

    def gather(self, tick: Tick, job: Job) -> Work[Corpus]:
        rows = tokens.untokenised(tick.db, "articles", int(job.target))
        articles = [RawArticle(**row) for row in rows.values()]
        return Work(
            partial(tokenise_articles, articles, tick.settings.news.language),
            partial(tokens.save_article_tokens, tick.db, list(rows)),
        )


class TokeniseReviews(Stage):
    kind = "tokenise reviews"

    def due(self, tick: Tick) -> list[str]:
        return list(map(str, tokens.untokenised_batches(tick.db, "reviews")))

    def gather(self, tick: Tick, job: Job) -> Work[ReviewText]:
        rows = tokens.untokenised(tick.db, "reviews", int(job.target))
        reviews = [RawReview(**row) for row in rows.values()]
        return Work(
            partial(tokenise_reviews, reviews, tick.settings.reviews.language),
            partial(tokens.save_review_tokens, tick.db, list(rows)),
        )
