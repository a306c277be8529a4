import pytest

from topicloom import UsageError

ENDLESS = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT {} FROM n"


@pytest.mark.parametrize(
    "statement",
    [
        "DELETE FROM reviews",
        "UPDATE reviews SET text = '' RETURNING id",
        "DROP TABLE reviews",
        "CREATE TEMP TABLE t (a)",
        "PRAGMA query_only = OFF",
        "PRAGMA journal_mode = DELETE",
        "COMMIT",
        "ATTACH '{other}' AS other",
        "VACUUM INTO '{other}'",
        "SELECT load_extension('{other}')",
        "SELECT 1; DELETE FROM reviews",
    ],
)
def test_sql_only_reads(store, tmp_path, statement):
    store.add("reviews", [{"domain": "pots", "text": "fine"}])
    with pytest.raises(UsageError):
        store.sql(statement.format(other=tmp_path / "other.db"))
    assert store.sql("SELECT text FROM reviews") == [{"text": "fine"}]
    assert not (tmp_path / "other.db").exists()
    store.add("reviews", [{"domain": "pots", "text": "the connection can still write"}])
    assert store.status()["reviews"] == 2


def test_sql_is_limited_in_time_and_size(store):
    with pytest.raises(UsageError, match="stopped at its limit"):
        store.sql(ENDLESS.format("count(*)"), seconds=0.05)
    with pytest.raises(UsageError, match="too big"):
        store.sql("SELECT zeroblob(900000000)")
    with pytest.raises(UsageError, match="256 MB"):
        store.sql(ENDLESS.format("zeroblob(10000000)"))


def test_sql_pages_and_keeps_columns_of_one_name(store):
    rows = store.sql(ENDLESS.format("i, -i AS i"), limit=2, offset=3)
    assert rows == [{"i": 4, "i_": -4}, {"i": 5, "i_": -5}]


def test_sql_can_describe_the_store(store):
    assert "published" in [row["name"] for row in store.sql("PRAGMA table_info(articles)")]
