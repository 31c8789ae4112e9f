"""Gives rows their ids."""

from attrspec.data.rows import Row
from attrspec.data.values import as_text
from attrspec.errors import RunError
from attrspec.store.ledger import Ledger


class Ids:
    """The ids of one collection: each row's own, or else a default. No two are the same."""

    def __init__(self, field: str | None, in_memory: int = 2_000_000) -> None:
        self.field = field
        self.places = Ledger[str](in_memory)

    def next(self, row: Row, default: str | None = None) -> str:
        """The default of `default` is the row's 1-based position."""
        field = self.field or "id"
        if row.has(field):
            return self.claim(row.read(field, as_text).strip(), row.place)
        if self.field:
            row.read(field, as_text, "every row needs the id that `fields.id` names")
            raise RunError(row.place, f"the field `{field}` is empty", "every row needs the id that `fields.id` names")
        return self.claim(default or str(len(self.places) + 1), row.place)

    def claim(self, id: str, place: str) -> str:
        if (earlier := self.places.enter(id, place)) is not None:
            help = "give each row an id of its own, or name another field as `fields: {id: …}`"
            raise RunError(place, f"the id `{id}` is already used at {earlier}", help)
        return id
