"""The fields that users' records have, and their values: what a filter can ask for."""

from typing_extensions import TypedDict

from topicloom.knowledge.database import Database
from topicloom.knowledge.filters import RecordColumns
from topicloom.knowledge.paging import Page

SAMPLED = 500  # of the newest records, for the names of fields
_LONGEST_VALUE = 100  # characters; longer ones are prose, by which nobody filters


class FieldValue(TypedDict):
    field: str
    value: str
    n_records: int | None  # None where the value is only an example


def examples(db: Database, domain: str | None) -> list[FieldValue]:
    """Each field of a domain's reviews and their objects, or else of articles, by name."""
    if domain is None:
        holders = f"SELECT metadata AS fields FROM articles ORDER BY key DESC LIMIT {SAMPLED}"
    else:
        holders = f"""WITH newest AS (
                SELECT metadata, {RecordColumns.reviews().item} AS item FROM reviews WHERE key IN (
                    SELECT key FROM reviews WHERE domain = :domain ORDER BY key DESC
                    LIMIT {SAMPLED})),
            theirs AS (SELECT * FROM objects WHERE id IN (SELECT item FROM newest))
            SELECT metadata AS fields FROM newest
            UNION ALL SELECT attributes FROM theirs UNION ALL SELECT metadata FROM theirs"""
    return db.rows_of(
        FieldValue,
        f"""SELECT substr(replace(iif(typeof(key) = 'text', fullkey, path), '"', ''), 3) AS field,
            min(iif(type IN ('true', 'false'), type, CAST(atom AS TEXT))) AS value,
            NULL AS n_records
        FROM ({holders}), json_tree(fields)
        WHERE length(atom) BETWEEN 1 AND {_LONGEST_VALUE} AND field NOT GLOB '*[[][0-9]*'
        GROUP BY field COLLATE NOCASE""",
        domain=domain,
    )


def values(
    db: Database, domain: str | None, field: str, holding: str, page: Page
) -> list[FieldValue]:
    """Those that hold some text, the commonest first."""
    records = RecordColumns.articles() if domain is None else RecordColumns.reviews()
    return db.rows_of(
        FieldValue,
        f"""SELECT :field AS field, value, count(*) AS n_records FROM (
            SELECT {records.value(db, field)} AS value FROM {records.table}
            {"" if domain is None else "WHERE domain = :domain"} LIMIT -1)
        WHERE instr(lower(value), lower(:holding))
        GROUP BY value COLLATE NOCASE ORDER BY n_records DESC, value LIMIT :limit OFFSET :offset""",
        domain=domain,
        field=field,
        holding=holding,
        **page._asdict(),
    )
