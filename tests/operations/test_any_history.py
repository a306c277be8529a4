"""Random histories of a store, against a plain account of what must still be there.

TOPICLOOM_TEST_HISTORIES=20 tries more of them.
"""

import os
import random
from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass, field
from pathlib import Path

import pytest

from topicloom import TopicloomError
from topicloom.daemon.demo import sample

STEPS = 45
DOMAINS = ("phone", "tablet")
WORDS = ("battery", "screen", "price")


@dataclass
class Account:
    """Records are by domain and id; an article's domain is None."""

    records: dict = field(default_factory=dict)
    marks: dict = field(default_factory=dict)  # a word of its own for each version of a record
    pruned: set = field(default_factory=set)
    forgotten: set = field(default_factory=set)  # marks
    labels: dict = field(default_factory=dict)  # by chain id, with the articles that it had
    rules: dict = field(default_factory=dict)
    chains: set = field(default_factory=set)


class History:
    def __init__(self, store, seed, folder):
        self.store, self.rng, self.folder = store, random.Random(seed), folder
        self.account, self.backups, self.ids_given = Account(), {}, set()
        news = [a for a in sample.articles() if a["published"] < "2025-04-02"]
        reviews = [r for r in sample.reviews() if r["domain"] in DOMAINS and r["id"][-1] in "0123"]
        self.unsent = {"news": news, "reviews": reviews}
        self.rng.shuffle(news)
        self.rng.shuffle(reviews)

    def send(self, record):
        mark = "".join(self.rng.choices("bcdfgjkmqvwxz", k=12))
        key = record.get("domain"), record["id"]
        record = record | {"text": f"{record['text']} The {mark} is bad. Mr {mark.title()} left."}
        self.account.records[key] = record
        self.account.marks.setdefault(key, []).append(mark)
        self.account.pruned.discard(key)
        return record

    def some_records(self, most):
        keys = list(self.account.records)
        return self.rng.sample(keys, min(len(keys), self.rng.choice([1, 3, most])))

    def ingest(self):
        for kind, unsent in self.unsent.items():
            batch = [unsent.pop() for _ in range(len(unsent) // self.rng.choice([2, 4]))]
            assert self.store.add(kind, map(self.send, batch))["stored"] == len(batch)

    def correct(self):
        for domain, id in self.some_records(500):
            record = self.send(self.account.records[domain, id])
            assert self.store.add("reviews" if domain else "news", [record])["corrected"] == 1

    def forget(self):
        for domain, id in self.some_records(10):
            self.store.forget_review(domain, id) if domain else self.store.forget_article(id)
            del self.account.records[domain, id]
            marks = self.account.marks.pop((domain, id))
            # Pruning drops the text that would tell which of a frozen fit's words were this one's.
            if not self.is_frozen(domain, id):
                self.account.forgotten.update(marks)

    def is_frozen(self, domain, id):
        frozen = self.store.db.column("SELECT target FROM frozen_targets")
        return domain in frozen if domain else any(target not in DOMAINS for target in frozen)

    def label(self):
        if chains := [c for c in self.store.chains() if "Label" not in c["label"]]:
            id = self.rng.choice(chains)["id"]
            label = f"Label {self.rng.random()}"
            self.store.label_chain(id, label)
            sql = "SELECT article_id FROM article_chains WHERE chain_id = ?"
            self.account.labels[id] = label, self.store.db.column(sql, id)

    def rule(self):
        pair = tuple(sorted(self.rng.sample(WORDS, 2)))
        if self.account.rules.pop(pair, None):
            self.store.clear_link(*pair)
        else:
            rule = self.account.rules[pair] = self.rng.choice(["pin", "veto"])
            getattr(self.store, f"{rule}_link")(*pair, kind="must")

    def refit(self):
        self.store.refit(
            *self.rng.choice([["chains"], ["slice", "2025-03-15"], ["domain", "phone"]])
        )

    def roll_back(self):
        if done := self.store.jobs(state="done", limit=8):
            with suppress(TopicloomError):  # a first fit, or one that is frozen or replaced
                self.store.roll_back_job(self.rng.choice(done)["id"])

    def prune(self):
        what = self.rng.choice([{"before": "2025-03-13"}, {"domain": "tablet"}])
        for row in self.store.prune(**what):
            if row["state"] == "pruned":
                self.account.pruned |= {
                    key
                    for key, record in self.account.records.items()
                    if (key[0] or (record["published"] < "2025-03-13" and "2025-03-03"))
                    == row["target"]
                }
                assert self.analysed() >= self.account.pruned & self.account.records.keys()

    def back_up(self):
        file = self.folder / f"backup-{len(self.backups)}.db"
        self.store.backup(file)
        self.backups[file] = deepcopy(self.account)

    def restore(self):
        if self.backups:
            file = self.rng.choice(list(self.backups))
            self.store.restore(file)
            self.account = deepcopy(self.backups[file])

    def tick(self):
        self.store.tick()
        self.check_erased()

    def flush(self):
        self.store.tick(flush=True)
        self.check_erased()
        assert self.store.status()["problems"] == []
        assert self.analysed() == self.account.records.keys()
        shown = str(self.store.chains())
        for id, (label, articles) in self.account.labels.items():
            if sum((None, article) in self.account.records for article in articles) > 5:
                assert label in str(self.store.chain(id))
                assert label in shown
        assert self.store.tick(flush=True) == []

    def analysed(self):
        return set(
            self.store.db.execute(
                """SELECT domain, review_id FROM review_sentiments UNION SELECT NULL, articles.id
                FROM articles JOIN placements ON article = key
                JOIN fits ON fits.id = fit AND current"""
            )
        )

    def check_erased(self):
        files = [self.store.path, Path(f"{self.store.path}-wal")]
        held = b"".join(file.read_bytes() for file in files if file.exists()).lower()
        assert [mark for mark in self.account.forgotten if mark[3:].encode() in held] == []

    def check(self):
        db, account = self.store.db, self.account
        stored = (
            "SELECT domain, id, text FROM reviews UNION ALL SELECT NULL, id, text FROM articles"
        )
        assert {(domain, id): text for domain, id, text in db.execute(stored)} == {
            key: None if key in account.pruned else record["text"]
            for key, record in account.records.items()
        }
        status = self.store.status()
        assert status["articles"] + status["reviews"] == len(account.records)
        rules = {(r["word_a"], r["word_b"]): r["rule"] for r in self.store.link_rules()}
        assert rules == account.rules
        ids = set(db.column("SELECT id FROM chain_ids"))
        assert ids >= account.chains
        assert not (ids - account.chains) & self.ids_given
        account.chains, self.ids_given = ids, self.ids_given | ids
        assert not db.column("PRAGMA foreign_key_check")
        tallied = """SELECT day, nullif(source, 0), n_articles, n_copies, first_published
            FROM source_days JOIN (SELECT article FROM filings) ON article = first_article"""
        counted = """SELECT substr(published, 1, 10), source, count(*), count(original),
            min(published) FROM filings GROUP BY 1, 2"""
        assert set(db.execute(tallied)) == set(db.execute(counted))


MOVES = (
    *("ingest", "correct", "forget", "label", "flush") * 2,
    *("rule", "refit", "roll_back", "prune", "back_up", "restore", "tick"),
)


@pytest.mark.parametrize("seed", range(int(os.environ.get("TOPICLOOM_TEST_HISTORIES", 1))))
def test_nothing_is_lost_whatever_happens(store, tmp_path, seed):
    history = History(store, seed, tmp_path)
    for move in ("ingest", "flush", *history.rng.choices(MOVES, k=STEPS), "flush"):
        print(move)
        getattr(history, move)()
        history.check()
