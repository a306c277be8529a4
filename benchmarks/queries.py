"""Every query of stored results under every kind of filter, through each interface, beside a daemon
that is taking in headlines. They stay in the store."""

import json
import multiprocessing
from collections import defaultdict
from contextlib import contextmanager
from datetime import date, timedelta
from itertools import islice
from pathlib import Path

import numpy as np
from asking import INTERFACES, Question, beside_daemon, client_of
from datasets import arguments, print_table
from streams import arriving, headlines

ARRIVING_PER_SECOND = 100
UNFILTERED, GROUPED = "no filter", "by a field"
SEARCHING = ("brief", "signals")  # given dates, they search the period anew: see commands.py


def news_questions(store):
    """About the largest chain, event and subject."""
    chain, event = store.chains(limit=1)[0], store.events(limit=1)[0]
    word = {"words": max(chain["label"].replace(",", " ").split(), key=len)}
    plain = "slices chains timeline events subjects sources brief signals corrections"
    return [
        *map(Question, plain.split()),
        Question("slice", {"day": chain["first_slice"]}),
        Question("chains", {"trend": "rising"}, "--trend"),
        Question("chain", {"id": chain["id"]}),
        Question("event", {"id": event["id"]}),
        Question("subject", {"id": store.subjects(limit=1)[0]["id"]}),
        Question("article", {"id": event["article_id"]}),
        Question("sources", {"chain": chain["id"]}, "--chain"),
        Question("events", word, "--words"),
        Question("search", word),
        Question("sql", {"query": "SELECT * FROM chains ORDER BY n_articles DESC"}),
    ]


def review_questions(store, domain, items):
    within = {"domain": domain}
    aspect = store.aspects(domain)["aspects"][0]["aspect"]
    review = store.db.value("SELECT id FROM reviews WHERE domain = ? LIMIT 1", domain)
    of_domain = "topics aspects themes summary items trends rank mentions transitions examples"
    return [
        *map(Question, ("domains", "links", "fields")),
        *(Question(name, within) for name in of_domain.split()),
        *(Question(name, within, "--domain") for name in ("brief", "signals")),
        Question("compare", within | dict(zip("ab", items, strict=True))),
        Question("quotes", within | {"aspect": aspect}),
        Question("review", within | {"id": review}),
        Question("search", {"words": aspect.split()[0]} | within, "--domain"),
    ]


def largest_domain(store):
    """Of those that have items."""
    return store.db.value(
        """SELECT name FROM domains WHERE EXISTS (
            SELECT 1 FROM reviews WHERE domain = name AND item NOTNULL) ORDER BY n_reviews DESC"""
    )


def questions(store):
    """Each with the filters that it takes."""
    db = store.db

    def periods_to(last):
        day = date.fromisoformat(last[:10])
        return {
            name: {"since": str(day - timedelta(days)), "until": str(day)}
            for name, days in (("a month", 30), ("ten months", 300))
        }

    def keeps_both(cut):
        return {*items} <= {row["item"] for row in store.items(domain, **cut)}

    def own_field(table):
        sql = f"SELECT metadata FROM {table} WHERE metadata NOTNULL LIMIT 1"
        own = json.loads(db.value(sql) or "{}")
        if "desk" not in own:
            return {}
        return {"a field": {"where": [f"desk={own['desk']}"]}, GROUPED: {"by": "desk"}}

    source = db.value("SELECT max(source) FROM filings")
    news = periods_to(store.chains(limit=1)[0]["last_slice"]) | own_field("articles")
    news |= {"a source or item": {"source": [source]}} if source else {}
    domain = largest_domain(store)
    items = [row["item"] for row in store.items(domain, limit=2)]
    latest = db.value("SELECT max(day) FROM review_opinions WHERE item = ?", items[0])
    reviews = periods_to(latest) | {"a source or item": {"item": items[0]}}
    reviews |= {"stars": {"stars": "1-2"}} | own_field("reviews")
    operations = map(Question, ("status", "jobs", "rejections", "mappings", "alerts", "watch list"))
    for asked, cuts in (
        (operations, {}),
        (news_questions(store), news),
        (review_questions(store, domain, items), reviews),
    ):
        for question in asked:
            takes = set() if question.command in SEARCHING else set(question.parameters)
            own = {name: cut for name, cut in cuts.items() if cut.keys() <= takes}
            if question.command == "compare":  # which needs reviews of both items
                own = {
                    name: cut for name, cut in own.items() if name != GROUPED and keeps_both(cut)
                }
            yield question, {UNFILTERED: {}} | own


def send_headlines(address, data, started, stop):
    source = arriving(headlines(data))
    with client_of(address) as client:
        while not stop.wait(0.1):
            batch = list(islice(source, ARRIVING_PER_SECOND // 10))
            client.post("/api/ingest/news", content=json.dumps(batch)).raise_for_status()
            started.set()


@contextmanager
def intake(address, data):
    started, stop = multiprocessing.Event(), multiprocessing.Event()
    sender = multiprocessing.Process(target=send_headlines, args=(address, data, started, stop))
    sender.start()
    try:
        assert started.wait(120), "no headline was taken in"
        yield
    finally:
        stop.set()
        sender.join()


def time_queries(path, data, rounds):
    """For each query and filter, its milliseconds by interface. The command line asks only once,
    and without a filter."""
    with beside_daemon(path) as asker:
        asked = [(q, name, cut) for q, cuts in questions(asker.store) for name, cut in cuts.items()]
        times = {(question.name, name): defaultdict(list) for question, name, _ in asked}
        with intake(str(asker.client.base_url), data):
            for interface in ["command line", *["Python", "HTTP"] * rounds]:
                for question, name, cut in asked:
                    if interface != "command line" or not cut:
                        taken = asker.milliseconds(interface, question, cut)
                        times[question.name, name][interface].append(taken)
    return times


def as_table(times):
    """Medians. Under a filter they are of Python and HTTP together."""
    rows = {}
    for (query, cut), own in times.items():
        shown = own if cut == UNFILTERED else {cut: own["Python"] + own["HTTP"]}
        row = rows.setdefault(query, {"query": query} | dict.fromkeys(INTERFACES))
        row |= {name: round(np.median(taken)) for name, taken in shown.items()}
    return list(rows.values())


if __name__ == "__main__":
    parser = arguments(__doc__)
    parser.add_argument("store", type=Path, help="a fitted one, as from large_store.py")
    parser.add_argument("--rounds", type=int, default=5)
    given = parser.parse_args()
    print_table(as_table(time_queries(given.store, given.data, given.rounds)))
