"""Invented news with planted stories, and a newsroom that runs it through the real stages."""

import random
from datetime import UTC, date, datetime, timedelta
from itertools import count

import pytest

import topicloom
from topicloom.daemon.jobs import news
from topicloom.daemon.jobs.layout import adopt_layout
from topicloom.daemon.jobs.runner import Runner
from topicloom.daemon.settings import Settings
from topicloom.models.text.article_text import RawArticle

FIRST_DAY = date(2025, 3, 3)  # a slice starts here
STORIES = {
    "flood": "flood river levee sandbag rainfall boat embankment mud pump drain sluice torrent",
    "vote": "ballot candidate poll turnout campaign manifesto senate voter debate seat rally booth",
    "chess": "chess gambit bishop rook checkmate pawn trophy castle endgame knight board rating",
    "orbit": "rocket orbit capsule pad astronaut booster payload module thruster moon dock crew",
    "wheat": "wheat harvest farmer grain silo tractor drought barley acre crop seed plough",
    "opera": "opera soprano aria tenor libretto conductor chorus stage overture encore diva violin",
}
COMMON = (
    "official report statement local group plan public member area issue service number result "
    "office question morning process interest system change reason effort history level matter"
)


class Wire:
    """Writes articles. Slices are numbered from 0."""

    def __init__(self):
        self.random, self.numbers = random.Random(7), count()

    @staticmethod
    def day(slice_, days=0):
        return (FIRST_DAY + timedelta(10 * slice_ + days)).isoformat()

    def sentence(self, story, n=8):
        pools = [STORIES[self.random.choice(story.split("+"))] for _ in range(n - 2)] + [COMMON] * 2
        words = [self.random.choice(pool.split()) for pool in pools]
        return " the ".join(self.random.sample(words, n)).capitalize() + "."

    def story(self, story, slice_, n=8, name=None):
        mention = f" It was for {name} to" if name else ""
        return [
            {
                "id": f"{story}-{slice_}-{next(self.numbers)}",
                "published": self.day(slice_, i % 10),
                "title": self.sentence(story, 5),
                "text": " ".join(self.sentence(story) for _ in range(3)) + mention,
            }
            for i in range(n)
        ]

    def slices(self, *plan):
        """Each argument names the stories of one slice."""
        return [
            article
            for slice_, stories in enumerate(plan)
            for story in stories.split()
            for article in self.story(story, slice_)
        ]

    @staticmethod
    def raw(articles):
        return [RawArticle(a.get("title"), a.get("text")) for a in articles]


class Newsroom:
    def __init__(self, store):
        self.store, self.db = store, store.db

    def add(self, articles):
        assert self.store.add("news", articles)["rejected"] == 0

    def tick(self, at=None, *, schedule=(), kafka=(), **news_settings):
        """At a moment in ISO form, or now, with no quiet period unless `schedule` has one."""
        schedule = {"quiet_seconds": 0} | dict(schedule)
        settings = Settings(news=news_settings, schedule=schedule, kafka=dict(kafka))
        now = at and datetime.fromisoformat(at).replace(tzinfo=UTC).timestamp()
        if now:  # as if the articles had come a minute before
            self.db.run("UPDATE slices SET arrived_at = ?", now - 60)
        adopt_layout(self.db, settings)
        Runner(self.db, settings, news.STAGES).tick(now)
        assert self.db.column("SELECT error FROM jobs WHERE error NOTNULL") == []

    def learn(self, articles, **settings):
        self.add(articles)
        self.tick(**settings)

    def chains_of(self, prefix):
        """The chains of the articles whose ids begin so; None stands for those in no chain."""
        sql = """SELECT chain_id FROM articles LEFT JOIN article_chains ON article_id = id
            WHERE id LIKE ? || '%'"""
        return set(self.db.column(sql, prefix))

    def chain_of(self, prefix):
        (chain,) = self.chains_of(prefix)
        assert chain is not None
        return chain

    def event_of(self, prefix):
        sql = "SELECT DISTINCT event_id FROM article_events WHERE article_id LIKE ? || '%'"
        (event,) = self.db.column(sql, prefix)
        return event

    def events(self):
        """Each event's articles, whatever its id."""
        sql = """SELECT group_concat(article_id) FROM (SELECT * FROM article_events ORDER BY 1)
            GROUP BY event_id"""
        return sorted(self.db.column(sql))

    def slice(self, slice_):
        (row,) = self.store.slices(since=Wire.day(slice_), until=Wire.day(slice_))
        return row

    def fits(self):
        return self.db.column(
            "SELECT id FROM fits WHERE current AND kind = 'slice' ORDER BY target"
        )

    def table(self, name):
        return sorted(self.db.execute(f"SELECT * FROM {name}"), key=repr)


@pytest.fixture
def wire():
    return Wire()


@pytest.fixture
def room(store):
    return Newsroom(store)


@pytest.fixture
def other_room(tmp_path):
    with topicloom.open(tmp_path / "other.db") as store:
        yield Newsroom(store)
