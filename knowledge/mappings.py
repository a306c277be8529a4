"""Which key of a Kafka topic's messages gives which field."""

import json

from typing_extensions import TypedDict

from topicloom.knowledge.database import Database, Row


class TopicField(TypedDict):
    topic: str
    field: str
    key: str


def kept_mapping(db: Database, topic: str, settings: Row) -> Row | None:
    """None once the topic has other settings than those that it was found under."""
    sql = "SELECT mapping FROM topic_mappings WHERE topic = ? AND settings = ?"
    kept = db.value(sql, topic, json.dumps(settings, sort_keys=True))
    return dict(json.loads(kept)) if kept else None


def keep_mapping(db: Database, topic: str, settings: Row, mapping: Row) -> None:
    db.run(
        """INSERT INTO topic_mappings VALUES (?1, ?2, ?3) ON CONFLICT DO UPDATE
        SET settings = ?2, mapping = ?3 WHERE (settings, mapping) != (?2, ?3)""",
        *(topic, json.dumps(settings, sort_keys=True), json.dumps(mapping)),
    )


def topic_fields(db: Database) -> list[TopicField]:
    return db.rows_of(
        TopicField,
        """SELECT topic, key AS field, value AS key
        FROM topic_mappings, json_each(mapping, '$.columns') ORDER BY 1, 2""",
    )
