"""Frames, feeds, folders, and files that are built to be costly."""

import gzip
import io
import json
import zipfile
from uuid import UUID

import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from topicloom import TopicloomError
from topicloom.daemon.intake import tables, workbooks

EXPECTED = [("17", 4.5, "2025-03-04T09:30:00Z", "Bright lamp"), ("18", None, None, "Dim lamp")]


def frame():
    return pd.DataFrame(
        {
            "Product ID": pd.array([17, 18], "Int64"),
            "Stars": pd.array([4.5, None], "Float64"),
            "Date": pd.to_datetime(["2025-03-04 09:30", None]),
            "Review": ["Bright lamp", "Dim lamp"],
        }
    )


def stored(store):
    return [*store.db.execute("SELECT item, rating, published, text FROM reviews ORDER BY item")]


FRAMES = {
    "pandas": frame,
    "with an index": lambda: frame().set_index("Product ID"),
    "indexed by dates": lambda: frame().set_index("Date").rename_axis(None),
    "its records": lambda: frame().to_dict("records"),
    "polars": lambda: pl.from_pandas(frame()),
    "lazy polars": lambda: pl.from_pandas(frame()).lazy(),
    "arrow": lambda: pa.Table.from_pandas(frame()),
    "an arrow stream": lambda: pa.Table.from_pandas(frame()).to_reader(),
}


@pytest.mark.parametrize("name", FRAMES)
def test_frames_are_stored_with_their_missing_values(store, name):
    assert store.add("reviews", FRAMES[name](), domain="x")["rejected"] == 0
    assert stored(store) == EXPECTED


def test_uuids_name_records_and_items(store):
    id_, item = UUID(int=1), UUID(int=2)
    store.add("reviews", [{"id": id_, "product_id": item, "text": "Fine"}], domain="x")
    assert store.db.row("SELECT id, item FROM reviews") == {"id": str(id_), "item": str(item)}


def test_numpy_values_and_numbered_columns(store):
    row = {"text": "Fine", "rating": np.int64(4), 0: np.array([1, 2]), "ok": np.True_}
    store.add("reviews", [row], domain="x")
    assert store.db.row("SELECT rating, metadata FROM reviews") == {
        "rating": 4,
        "metadata": '{"0":[1,2],"ok":true}',
    }


SAVERS = {
    **{
        f"{orient}.json": lambda path, orient=orient: frame().to_json(
            path, orient=orient, date_format="iso"
        )
        for orient in ("columns", "index", "split", "table", "records")
    },
    "lists.json": lambda path: path.write_text(
        json.dumps(
            pd.read_json(
                io.StringIO(frame().to_json(date_format="iso")), convert_dates=False
            ).to_dict("list")
        )
    ),
    "a.csv": lambda path: frame().to_csv(path),
    "a.xlsx": lambda path: frame().to_excel(path),
    "a.parquet": lambda path: frame().to_parquet(path),
    "a.feather": lambda path: frame().to_feather(path),
    "a.parquet.gz": lambda path: path.write_bytes(gzip.compress(frame().to_parquet())),
}


@pytest.mark.parametrize("name", SAVERS)
def test_every_way_that_pandas_saves(store, tmp_path, name):
    SAVERS[name](tmp_path / name)
    store.ingest("reviews", [tmp_path / name], domain="x")
    assert stored(store) == EXPECTED


@pytest.mark.parametrize("indent", [None, 1])
def test_a_response_may_be_larger_than_a_record(store, write, monkeypatch, indent):
    monkeypatch.setattr(tables, "MAX_RECORD_BYTES", 500)
    monkeypatch.setattr(tables, "MEGABYTE", 128)
    response = {"reviews": [{"id": n, "text": "Fine"} for n in range(100)]}
    file = write("a.json", json.dumps(response, indent=indent))
    assert store.ingest("reviews", [file], domain="x")["stored"] == 100


RSS = """<?xml version="1.0" encoding="{}"?>
<rss version="2.0" xmlns:content="http://purl.org/rss/1.0/modules/content/"><channel>
<title>Harbour Post</title><item><title>Café reopens</title><link>https://post.example/1</link>
<guid>n1</guid><pubDate>Tue, 04 Mar 2025 04:30:00 EST</pubDate>
<description>It is [...]</description>
<content:encoded><![CDATA[<p>It is open again.</p>]]></content:encoded></item></channel></rss>"""
ATOM = """<feed xmlns="http://www.w3.org/2005/Atom"><title>Harbour Post</title><entry><id>n1</id>
<title>Café reopens</title><link href="https://post.example/1"/>
<updated>2025-04-01T00:00:00Z</updated>
<published>2025-03-04T09:30:00Z</published>
<content type="html">&lt;p&gt;It is open again.&lt;/p&gt;</content></entry></feed>"""


@pytest.mark.parametrize(
    ("text", "encoding"),
    [(RSS, "utf-8"), (RSS, "iso-8859-1"), (ATOM, "utf-8")],
    ids=str.__len__,
)
def test_feeds(store, write, text, encoding):
    store.ingest("news", [write("feed", text.format(encoding), encoding)])
    assert store.db.row("SELECT id, published, title, text, source, url FROM articles") == {
        "id": "n1",
        "published": "2025-03-04T09:30:00Z",
        "title": "Café reopens",
        "text": "<p>It is open again.</p>",
        "source": "Harbour Post",
        "url": "https://post.example/1",
    }


@pytest.mark.parametrize(
    ("text", "encoding"),
    [(RSS, "utf-16"), (f"<!-- made by hand -->\n{ATOM}", "utf-8")],
    ids=["utf-16", "comment"],
)
def test_a_feed_is_also_known_by_its_name(store, write, text, encoding):
    store.ingest("news", [write("feed.xml", text.format(encoding), encoding)])
    assert store.db.column("SELECT title FROM articles") == ["Café reopens"]


def test_a_feed_reads_no_other_file(store, write):
    secret = write("secret.txt", "hidden words")
    entity = f'<!DOCTYPE rss [<!ENTITY x SYSTEM "{secret.as_uri()}">]><rss'
    store.ingest(
        "news", [write("a.xml", RSS.format("utf-8").replace("<rss", entity).replace("Café", "&x;"))]
    )
    assert "hidden" not in store.db.value("SELECT title FROM articles")


def test_a_folder_is_judged_whole_and_names_what_it_skips(store, write, tmp_path):
    (tmp_path / "export/more").mkdir(parents=True)
    write("export/1.csv", "text,rating\nFine,4")
    write("export/README.txt", "About these files")
    write("export/.hidden.csv", "text\nNo")
    doubtful = write("export/more/2.jsonl", '{"text": "Good", "rating": 9}')
    with pytest.raises(TopicloomError, match=r"2\.jsonl has many ratings"):
        store.ingest("reviews", [tmp_path / "export"], domain="x")
    assert stored(store) == []
    doubtful.write_text('{"text": "Good"}')
    report = store.ingest("reviews", [tmp_path / "export"], domain="x")
    assert (report["stored"], "README.txt" in report["notes"][0]) == (2, True)


def test_a_folder_of_documents(store, write, tmp_path):
    (tmp_path / "notes/2025-03-04").mkdir(parents=True)
    write("notes/2025-03-04/ferry.txt", "\ufeffThe ferry is back.")
    write("notes/undated.txt", "Rain.")
    assert store.ingest("news", [tmp_path / "notes"])["rejected"] == 1
    assert [*store.db.execute("SELECT id, published, text FROM articles")] == [
        ("2025-03-04/ferry.txt", "2025-03-04T00:00:00Z", "The ferry is back.")
    ]


@pytest.mark.parametrize(
    "rows",
    [
        ['1,"Great value,5', "2,Fine,4", "3,Loud,2", '4,a fine 55",4'],
        ['1,"Great value,5', '2,a fine 55",4'],
    ],
)
def test_quotes_that_pair_by_chance_join_no_rows_of_a_csv(store, write, rows):
    report = store.ingest(
        "reviews", [write("a.csv", "\n".join(["id,text,rating", *rows]))], domain="x"
    )
    assert store.db.column("SELECT text FROM reviews") == [row.split(",")[1] for row in rows]
    assert "a.csv, line 2: a quote is not closed" in report["notes"][0]


def test_a_text_of_several_lines_with_commas_stays_whole(store, write):
    text = "Great\nsharp, fast\nlight, and cheap"
    store.ingest("reviews", [write("a.csv", f'id,text\n1,"{text}"\n')], domain="x")
    assert store.db.column("SELECT text FROM reviews") == [text]


def test_unnamed_empty_columns_cost_nothing(write):
    rows = tables.read_rows(("text" + "," * 20_000 + "\n" + "Fine\n" * 50).encode(), ["text"])
    assert rows == [{"text": "Fine"}] * 50
    with pytest.raises(TopicloomError, match="up to 2,000 columns"):
        tables.read_rows(",".join(f"c{n}" for n in range(3000)).encode())


def workbook_with(rows):
    book, changed = openpyxl.Workbook(), io.BytesIO()
    book.active.append(["text"])
    book.save(saved := io.BytesIO())
    with zipfile.ZipFile(saved) as old, zipfile.ZipFile(changed, "w", zipfile.ZIP_DEFLATED) as new:
        for name in old.namelist():
            new.writestr(name, old.read(name).replace(b"</sheetData>", rows + b"</sheetData>"))
    return changed.getvalue()


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        (b'<row r="2000000000"><c><v>1</v></c></row>', "far outside"),
        (b"<row>" + b"<c/>" * 1_000_000 + b"</row>", "times its size"),
        (b"".join(b'<row><c r="A%d" s="0"/></row>' % n for n in range(2, 3000)), "empty cells"),
    ],
    ids=["far row", "packed", "empty cells"],
)
def test_a_costly_workbook_is_refused(store, write, monkeypatch, rows, cause):
    monkeypatch.setattr(workbooks, "MAX_EMPTY_CELLS", 1000)
    monkeypatch.setattr(workbooks, "MAX_ROWS", 5000)
    with pytest.raises(TopicloomError, match=cause):
        store.ingest("reviews", [write("a.xlsx", workbook_with(rows))], domain="x")


def test_a_gzip_that_holds_an_endless_zip_is_refused(store, write, monkeypatch):
    monkeypatch.setattr(tables, "MAX_DOCUMENT_BYTES", 1 << 20)
    with pytest.raises(TopicloomError, match="larger than 1 MB"):
        store.ingest("news", [write("a.gz", gzip.compress(b"PK\x03\x04" + bytes(2 << 20)))])
