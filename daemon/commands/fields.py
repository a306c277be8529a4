"""The command that shows what records can be filtered and grouped by."""

from typing import Annotated

from topicloom.daemon.commands.command import Help, Limit, Offset, query
from topicloom.daemon.commands.session import Session
from topicloom.knowledge import fields
from topicloom.knowledge.domains import find_domain
from topicloom.knowledge.paging import Page


class FieldCommands(Session):
    @query("fields", when_empty="No record has such a field or value.")
    def fields(
        self,
        field: Annotated[str | None, Help("List this field's values")] = None,
        *,
        domain: Annotated[str | None, Help("Of this domain's reviews, not of the news")] = None,
        holding: Annotated[str, Help("Only the values that hold this text")] = "",
        limit: Limit = None,
        offset: Offset = 0,
    ) -> list[fields.FieldValue]:
        """Your newest records' own fields, for --where and --by; or the values of one."""
        name, page = domain and find_domain(self.db, domain), Page.of(limit, offset)
        if field is None:
            return fields.examples(self.db, name)[page.span]
        return fields.values(self.db, name, field, holding, page)
