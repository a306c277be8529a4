"""Commands that store records, and show what was refused."""

from pathlib import Path
from typing import Annotated

from topicloom.daemon.commands.session import Session
from topicloom.knowledge.commands import Help, local
from topicloom.knowledge.database import Row


class IntakeCommands(Session):
    @local("ingest")
    def ingest(
        self,
        kind: Annotated[str, Help("news, reviews or objects")],
        files: Annotated[list[Path], Help("Files of JSON lines")],
    ) -> Row:
        """Store records from files, by the same path as Kafka."""
        import gzip
        import json

        from topicloom.daemon.intake.records import store_records

        stored = 0
        for file in files:
            with (gzip.open if file.suffix == ".gz" else open)(file, "rb") as lines:
                stored += store_records(self.db, kind, map(json.loads, lines))
        return {"stored": stored}

    def add(self, kind: str, records: list[Row]) -> Row:
        """Store records given as dictionaries."""
        from topicloom.daemon.intake.records import store_records

        return {"stored": store_records(self.db, kind, records)}
