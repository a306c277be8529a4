"""How far intake has read."""

from topicloom.knowledge.database import Database


def read_through(db: Database, kind: str) -> float:
    """The latest time by which intake had stored all that this stream's partitions held."""
    return float(db.fact(f"read_through.{kind}", 0.0))
