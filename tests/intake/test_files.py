import gzip
import io
import json
import sys
from datetime import date

import openpyxl
import pytest

from topicloom import TopicloomError, UsageError
from topicloom.daemon.intake import entries, tables
from topicloom.daemon.intake.tables import read_rows

CLEAN = [
    {"item": "17", "rating": 4.5, "published": "2025-03-04", "text": 'Café; "hot", too\nloud'},
    {"item": "18", "rating": 2.0, "published": "2025-03-25", "text": "Slow"},
]
CSV = """item,rating,published,text
17,4.5,2025-03-04,"Café; ""hot"", too
loud"
18,2,2025-03-25,Slow
"""
LINES = "".join(json.dumps(record) + "\n" for record in CLEAN)
PROSE = "the room was quiet and the staff at the desk were kind to us on each of the three days "


def workbook():
    book = openpyxl.Workbook()
    book.active.append(["Read me first"])
    for title, record in zip(("March 1", "March 2"), CLEAN, strict=True):
        sheet = book.create_sheet(title)
        day = date.fromisoformat(record["published"])
        for row in (["Export"], [], [None, "Product ID", "Stars", "Date", "Review"]):
            sheet.append(row)
        sheet.append([None, int(record["item"]), record["rating"], day, record["text"]])
    book.save(saved := io.BytesIO())
    return saved.getvalue()


SAVED = {
    "clean.csv": CSV,
    "windows.csv": "\ufeff" + CSV.replace("\n", "\r\n"),
    "old-mac.csv": CSV.replace("\n", "\r"),
    "german.csv": "sep=;\nBewertungen, Stand März;;;\n;;;\nITEM;Rating;Published;TEXT;\n"
    '17,0;4,5;04.03.2025;"Café; ""hot"", too\nloud";\n\n18;2,0;25.03.2025;Slow;\n;;;\n',
    "american.tsv": "asin\toverall\tdate\treviewText\n"
    '17\t4.5 stars\t3/4/2025\t"Café; ""hot"", too\nloud"\n18\t2/5\t3/25/2025\tSlow',
    "joined.csv": CSV.replace("18,", "item,rating,published,text\n18,"),
    "no-ending": CSV,
    "book.xlsx": workbook(),
    "table.csv.gz": gzip.compress(CSV.encode()),
    "lines.jsonl.gz": gzip.compress(LINES.encode()),
    "lines.json": "\ufeff\n" + LINES.replace("\n", "\r\n\r\n"),
    "array.json": json.dumps(CLEAN),
    "pretty.json": json.dumps(CLEAN, indent=2),
    "jq.jsonl": "".join(json.dumps(record, indent=2) + "\n" for record in CLEAN),
    "response.json": json.dumps({"status": "ok", "reviews": CLEAN}, indent=2),
}


def stored(store):
    return store.db.rows("SELECT id, item, rating, published, text FROM reviews ORDER BY item")


@pytest.mark.parametrize("name", SAVED)
def test_every_way_of_saving_gives_the_same_records(store, write, name):
    report = store.ingest("reviews", [write(name, SAVED[name])], domain="cafe")
    assert (report["stored"], report["rejected"]) == (2, 0)
    assert [(row["rating"], row["text"]) for row in stored(store)] == [
        (record["rating"], record["text"]) for record in CLEAN
    ]
    assert store.add("reviews", CLEAN, domain="cafe")["unchanged"] == 2


@pytest.mark.parametrize("name", ["book.xlsx", "lines.jsonl.gz", "german.csv", "pretty.json"])
def test_standard_input_and_request_bodies_need_no_name(store, cli, write, monkeypatch, name):
    body = write(name, SAVED[name]).read_bytes()
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(body)))
    assert "stored: 2" in cli("ingest", "reviews", "-", "--domain", "cafe").out
    assert store.add_body("reviews", body, domain="cafe")["unchanged"] == 2


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
@pytest.mark.parametrize("name", ["a.csv", "a.jsonl"])
def test_another_encoding_needs_its_option(store, write, name, encoding):
    text = CSV if name == "a.csv" else json.dumps(CLEAN[0], ensure_ascii=False)
    file = write(name, text, encoding)
    with pytest.raises(TopicloomError, match="--encoding"):
        store.ingest("reviews", [file], domain="cafe")
    store.ingest("reviews", [file], domain="cafe", encoding=encoding)
    assert stored(store)[0]["text"] == CLEAN[0]["text"]


@pytest.mark.parametrize(
    ("table", "cause", "option", "column", "values"),
    [
        ("text,date\na,03/04/2025\nb,2025-01-01", "line 2.*--date-order", {"date_order": "dmy"},
         "substr(published, 1, 10)", ["2025-04-03", "2025-01-01"]),
        ("text,score\na,1\nb,10\nc,10\nd,10", "--rating-scale", {"rating_scale": "1-10"},
         "rating", [1, 5, 5, 5]),
        ("said,n\nGood,1", "--map text=COLUMN", {"map": ["text=Said"]}, "text", ["Good"]),
        (f"title,guest,owner\nHi,{PROSE},{PROSE}!", "'guest' and 'owner'", {"map": ["text=guest"]},
         "text", [PROSE.strip()]),
    ],
)  # fmt: skip
def test_doubt_stops_a_file_until_an_option_settles_it(
    store, write, table, cause, option, column, values
):
    file = write("a.csv", table)
    with pytest.raises(TopicloomError, match=cause):
        store.ingest("reviews", [file], domain="hotel")
    assert stored(store) == []
    store.ingest("reviews", [file], domain="hotel", **option)
    assert store.db.column(f"SELECT {column} FROM reviews ORDER BY key") == values


def test_a_file_is_no_topic_whatever_its_name(store, write, monkeypatch):
    path = write("topic study.csv", "id,text,date\n1,Slow,03/04/2025")
    monkeypatch.chdir(path.parent)
    with pytest.raises(TopicloomError, match="give --date-order"):
        store.ingest("reviews", [path.name], domain="x")
    store.ingest("reviews", [path.name], domain="x", date_order="dmy")
    assert store.db.column("SELECT kafka_topic FROM reviews") == [None]


def test_long_text_is_used_or_named(cli, write):
    unknown = write("a.csv", f"headline,date,Artikel\nStay,2025-03-04,{PROSE}")
    assert "text=Artikel" in cli("ingest", "news", unknown).out
    beside = cli("ingest", "news", write("b.csv", f"body,date,notes\nStay,2025-03-04,{PROSE}"))
    assert "'notes' holds long text" in beside.err
    assert "unused columns: notes" in beside.out


def test_stray_quotes_swallow_no_rows(store, write):
    table = 'id\ttext\n1\t"Great" lens\n2\t"Never closed\n3\ta 5" screen\n4\ttoo\tmany\n5\tLast\n'
    store.ingest("reviews", [write("a.tsv", table)], domain="camera")
    texts = store.db.column("SELECT text FROM reviews ORDER BY id")
    assert texts == ['"Great" lens', '"Never closed', 'a 5" screen', "Last"]
    assert store.rejections()[0]["origin"].endswith("a.tsv, line 5")


def test_quotes_that_pair_by_chance_join_no_rows_of_a_tsv(store, write):
    table = 'id\ttext\n1\t"Great\n2\tFine\n3\tthe screen is 5"\n'
    assert store.ingest("reviews", [write("a.tsv", table)], domain="camera")["stored"] == 3


def test_a_file_full_of_unpaired_quotes_is_refused(store, write):
    with pytest.raises(TopicloomError, match="quotes"):
        store.ingest("reviews", [write("a.csv", "id,text\n" + 'x","y\n' * 5000)], domain="x")


def test_a_second_export_overwrites_nothing_unasked(store, cli, write):
    first, second = write("a.csv", "id,text\n1,Old"), write("b.csv", "id,text\n1,New\n2,More")
    cli("ingest", "reviews", first, "--domain", "x")
    assert "--replace" in cli("ingest", "reviews", second, "--domain", "x").out
    assert store.rejections_retry()["rejected"] == 1
    assert store.db.column("SELECT text FROM reviews ORDER BY id") == ["Old", "More"]
    assert "corrected: 1" in cli("ingest", "reviews", second, "--domain", "x", "--replace").out
    assert store.db.column("SELECT text FROM reviews ORDER BY id") == ["New", "More"]
    assert store.rejections() == []


def test_rejections_are_kept_once_and_retried_with_new_options(store, cli, write):
    file = write("a.jsonl", LINES + "oops\n")
    for _ in range(2):
        assert "--domain NAME" in cli("ingest", "reviews", file, code=1).err
    assert len(store.rejections()) == 3
    assert "stored: 2" in cli("rejections", "retry", "--domain", "cafe").out
    assert [row["payload"] for row in store.rejections()] == ["oops"]


def test_the_columns_of_a_table_of_objects_are_attributes(store, write):
    store.ingest("objects", [write("a.csv", "SKU,Name,City,Pool\nh1,The Anchor,Leith,")])
    assert store.db.rows("SELECT id, name, attributes FROM objects") == [
        {"id": "h1", "name": "The Anchor", "attributes": '{"City":"Leith"}'}
    ]


@pytest.mark.parametrize("name", ["a.json", "a.jsonl", "a.csv"])
def test_a_file_of_many_batches(store, write, monkeypatch, name):
    monkeypatch.setattr(entries, "BATCH_RECORDS", 7)
    monkeypatch.setattr(tables, "MEGABYTE", 64)
    rows = [{"id": n, "text": f"é ] {n}"} for n in range(100)]
    content = {
        "a.json": json.dumps(rows, indent=1),
        "a.jsonl": "\n".join(map(json.dumps, rows)),
        "a.csv": "id,text\n" + "\n".join("{id},{text}".format_map(row) for row in rows),
    }
    store.ingest("reviews", [write(name, content[name])], domain="x")
    assert store.db.column("SELECT text FROM reviews ORDER BY key") == [r["text"] for r in rows]


@pytest.mark.parametrize("name", ["a.jsonl", "a.csv"])
def test_a_line_past_the_limit_costs_only_itself(store, write, name):
    huge = "x" * (entries.MAX_RECORD_BYTES + 100)
    content = {
        "a.csv": f"text\n{huge}\nFine",
        "a.jsonl": f'{{"text": "{huge}"}}\n{{"text": "Fine"}}',
    }
    report = store.ingest("reviews", [write(name, content[name])], domain="x")
    assert (report["stored"], report["rejected"]) == (1, 1)
    assert "16 MB" in store.rejections()[0]["reason"]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.csv", "", "there were none"),
        ("a.json", json.dumps(CLEAN)[:-30], "item 2 is not JSON"),
        ("a.json", json.dumps(CLEAN)[:-1], "where the file ends"),
        ("a.json", "[" * 100_000, "nested deeper"),
        ("a.jsonl.gz", gzip.compress(LINES.encode())[:-20], "cut short"),
        ("a.xlsx", workbook()[:-100], "xlsx workbook"),
        ("a.xls", b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(50), "save it as xlsx or CSV"),
        ("a.parquet", b"PAR1\x15\0\x15", "cannot be read as Parquet"),
    ],
    ids=lambda value: str(value)[:16],
)
def test_unreadable_files_fail_with_the_cause(cli, write, name, content, cause):
    assert cause in cli("ingest", "reviews", write(name, content), "--domain", "x", code=1).err


@pytest.mark.parametrize(
    "options",
    [
        ["--map", "text"],
        ["--map", "colour=text"],
        ["--map", "text=nowhere"],
        ["--domain", " "],
        ["--encoding", "klingon"],
        ["--rating-scale", "10"],
        ["--date-order", "ymd"],
    ],
)
def test_wrong_options_are_wrong_usage(store, cli, write, options):
    cli("ingest", "reviews", write("a.csv", CSV), "--domain", "x", *options, code=2)
    assert stored(store) == []


def test_a_request_past_the_limit_is_refused_also_when_packed(store):
    for body in (bytes(entries.MAX_BODY_BYTES + 1), gzip.compress(b" " * (65 << 20), 1)):
        with pytest.raises(UsageError, match="64 MB"):
            store.add_body("news", body)


def test_fit_does_the_work_that_is_due(store, write):
    report = store.ingest("news", [write("a.csv", "date,title\n2025-03-04,Rain")], fit=True)
    assert store.db.value("SELECT count(*) FROM article_tokens") == 1
    assert report["next"] == f"topicloom chains --db {store.path}"


def test_other_tables_are_read_under_the_callers_names():
    table = b"Labels;\n\nSENTENCE ID;Note\n1;fine\n"
    assert read_rows(table, ["sentence_id"]) == [{"sentence_id": "1", "Note": "fine"}]
    with pytest.raises(TopicloomError, match="line 2: not JSON"):
        read_rows(b'{"a": 1}\n{oops}\n')
