"""A steady invented feed, to which each test adds one change."""

import random
from datetime import date, timedelta
from itertools import count, product

from topicloom.daemon.jobs import signals
from topicloom.daemon.jobs.layout import adopt_layout
from topicloom.daemon.jobs.news.events import GroupArticles, JoinEpisodes, NameEvents
from topicloom.daemon.jobs.news.tokenising import TokeniseArticles
from topicloom.daemon.jobs.runner import Runner
from topicloom.daemon.jobs.search import IndexArticles
from topicloom.daemon.settings import Settings

SUNDAY = date(2025, 5, 25)
WORDS = ["".join(parts) for parts in product("bdgklmtv", "aeio", "lmnrz", "aeiou", "bdlv")]
STAGES = [
    TokeniseArticles(),
    GroupArticles(),
    JoinEpisodes(),
    NameEvents(),
    IndexArticles(),
    *signals.STAGES,
]
NUMBERS = count()


def articles(n, day, about="", source="Gazette", **fields):
    """`day` counts from the feed's last, a Sunday."""
    rng = random.Random(f"{n} {day} {about} {source}")

    def words(size):
        return " ".join(rng.sample(WORDS, size))

    return [
        {
            "id": f"{about.partition(' ')[0] or 'usual'}-{next(NUMBERS)}",
            "published": f"{SUNDAY + timedelta(day)}T{6 + i % 16:02}:00:00Z",
            "title": f"{about} {words(2 if about else 5)}".strip(),
            "text": f"{words(12).capitalize()} {about}.",
            "source": source,
            "language": "en",
        }
        | fields
        for i in range(n)
    ]


def learn(store, *batches, now=None, **settings):
    assert store.add("news", [article for batch in batches for article in batch])["rejected"] == 0
    store.db.run("UPDATE signal_looks SET looked_at = 0")
    store.db.run("UPDATE saved_watches SET checked_at = 0")
    adopt_layout(store.db, Settings())
    Runner(store.db, Settings(**settings), STAGES).tick(now)
    assert store.db.column("SELECT error FROM jobs WHERE error NOTNULL") == []
