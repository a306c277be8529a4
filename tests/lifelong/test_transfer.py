import base64
import gzip
import json

import pytest

import topicloom
from topicloom.daemon.intake import knowledge_files
from topicloom.errors import TopicloomError, UsageError


@pytest.fixture(scope="module")
def exported(tmp_path_factory, world):
    """A store of two rated domains, and its export."""
    folder = tmp_path_factory.mktemp("exported")
    with topicloom.open(folder / "theirs.db") as theirs:
        records = world.records("phone") + world.records("laptop")
        records.append({"id": "x", "domain": "phone", "text": "Zebulon " * 500})
        theirs.add("reviews", [r | {"rating": 1 + 4 * (i % 2)} for i, r in enumerate(records)])
        theirs.tick(flush=True)
        theirs.export_knowledge(folder / "knowledge.jsonl")
        yield theirs, folder / "knowledge.jsonl"


def outcomes(rows):
    return [row["outcome"].partition(":")[0] for row in rows]


def must_links(store):
    return sorted(store.db.execute("SELECT word_a, word_b, support FROM links WHERE kind = 'must'"))


def test_an_export_holds_no_text_and_no_word_of_one_review(exported):
    text = exported[1].read_text()
    assert "battery" in text and "secret" not in text and "zebulon" not in text


def test_imported_evidence_teaches_once_and_can_be_forgotten(store, exported, learn, tmp_path):
    theirs, file = exported
    assert outcomes(store.import_knowledge(file)) == ["imported"] * 2
    assert outcomes(store.import_knowledge(file)) == ["unchanged"] * 2
    assert outcomes(store.import_knowledge(file, prefix="acme ")) == ["skipped"] * 2
    assert must_links(store) == must_links(theirs)
    assert [row["state"] for row in store.domains()] == ["imported"] * 2
    assert len(store.topics("phone")["topics"]) >= 5
    store.export_knowledge(tmp_path / "again.gz")
    assert gzip.decompress((tmp_path / "again.gz").read_bytes()) == file.read_bytes()
    assert all(json.loads(line)["polarity"] for line in file.read_text().splitlines()[1:])

    learn(store, "tablet", n=20)
    assert store.topics("tablet")["earlier_domains"] == 2
    store.forget_domain("phone")
    store.forget_domain("laptop")
    store.tick()
    assert (store.topics("tablet")["must_links"], store.topics("tablet")["cannot_links"]) == (0, 0)


def test_a_name_in_use_keeps_its_own_evidence(store, exported, learn):
    learn(store, "Phone", n=30)
    assert outcomes(store.import_knowledge(exported[1])) == ["imported", "skipped"]
    assert outcomes(store.import_knowledge(exported[1], prefix="acme ")) == ["skipped", "imported"]
    learn(store, "laptop", n=30)
    sql = "SELECT domain, n_reviews FROM evidence WHERE active ORDER BY 1"
    assert store.db.execute(sql).fetchall() == [("Phone", 30), ("acme phone", 151), ("laptop", 30)]


def edited(raw, **changes):
    *lines, last = raw.splitlines()
    return b"\n".join([*lines, json.dumps(json.loads(last) | changes).encode()])


def packed(raw):
    return base64.b64encode(raw).decode()


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda raw: b"", "does not hold the domains"),
        (lambda raw: b"id,text\n1,fine\n", "not a knowledge file"),
        (lambda raw: raw.replace(b'"version":1', b'"version":2'), "version"),
        (lambda raw: raw[:-50], "damaged at line 3"),
        (lambda raw: b"\n".join(raw.splitlines()[:2]), "does not hold the domains"),
        (lambda raw: raw + raw, "does not hold the domains"),
        (lambda raw: gzip.compress(raw)[:-20], "cut short"),
        (lambda raw: gzip.compress(bytes(knowledge_files.LONGEST_LINE + 9), 1), "past the limit"),
        (lambda raw: edited(raw, pairs=packed(b"\0\0\xff\xff\1\0")), "not of two of the words"),
        (lambda raw: edited(raw, links=packed(b"\0\0")), "damaged at line 3"),
        (lambda raw: edited(raw, words=["b", "a"]), "not distinct, in order"),
        (lambda raw: edited(raw, name=" "), "name"),
        (lambda raw: edited(raw, polarity="1:x"), "polarity"),
    ],
)
def test_a_bad_file_is_refused_whole(store, exported, tmp_path, damage, message):
    (tmp_path / "bad").write_bytes(damage(exported[1].read_bytes()))
    with pytest.raises(TopicloomError, match=message):
        store.import_knowledge(tmp_path / "bad")
    assert store.domains() == []


def test_an_export_overwrites_nothing_unasked(store, exported, tmp_path):
    theirs, file = exported
    with pytest.raises(UsageError, match="--replace"):
        theirs.export_knowledge(file)
    with pytest.raises(UsageError, match="the store itself"):
        theirs.export_knowledge(theirs.path, replace=True)
    assert theirs.export_knowledge(tmp_path / "one", domain=["Phone"])["domains"] == 1
    with pytest.raises(TopicloomError, match="no evidence"):
        store.export_knowledge(tmp_path / "none")
