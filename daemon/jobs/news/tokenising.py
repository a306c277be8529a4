"""New articles' titles and openings are tokenised in batches."""

from functools import partial

from topicloom.daemon.jobs.stage import Records, Stage, Tick, Work
from topicloom.knowledge import backlog
from topicloom.knowledge.database import Database
from topicloom.knowledge.news import texts
from topicloom.knowledge.queue import Job
from topicloom.models.core.corpus import Corpus
from topicloom.models.text.article_text import LETTERS_PER_TOKEN
from topicloom.models.text.articles import tokenise_articles


class TokeniseArticles(Stage):
    kind = "tokenise articles"
    table = "articles"
    prompt = repeats = True

    def due(self, tick: Tick) -> list[str]:
        return list(map(str, texts.untokenised_batches(tick.db)))

    def reads(self, db: Database, target: str) -> Records:
        return Records("articles", texts.untokenised(db, int(target)))

    def gather(self, tick: Tick, job: Job) -> Work[Corpus]:
        db, most, language = tick.db, texts.KEPT_TOKENS, tick.settings.news.language
        waiting = texts.untokenised(db, int(job.target))
        keys, articles = texts.read(db, waiting, most * LETTERS_PER_TOKEN)

        def publish(corpus: Corpus) -> None:
            backlog.drop_tokens(db, Records("articles", keys))  # those of an earlier tokeniser
            texts.save_tokens(db, keys, corpus)

        return Work(partial(tokenise_articles, articles, language, most), publish)
