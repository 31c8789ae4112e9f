"""Finds the column that plays a role, by its name and by what it holds."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from attrspec.data.rows import MISSING, Row, fold
from attrspec.data.values import unpacked
from attrspec.diagnostics import listed, suggestion
from attrspec.errors import RunError
from attrspec.init.cells import Fits
from attrspec.init.roles import ROLES

_DEEPEST = 5


class Columns:
    """The first rows of one table. `given` holds the user's own choices, and `chosen` gains all that are made."""

    def __init__(self, rows: Sequence[Row], place: str, given: Mapping[str, str], chosen: dict[str, str]) -> None:
        self.rows, self.place, self.given, self.chosen = rows, place, given, chosen
        self.paths = list(dict.fromkeys(path for row in rows for path in _paths(row.data)))
        self.used: set[str] = set()

    def find(self, role: str, fits: Fits) -> str | None:
        """Raises RunError if several columns could play it."""
        if role in self.given:
            return self._take(role, self._given(role))
        for group in ROLES[role].names:
            named = [path for path in self.paths if _name(path) in group.split()]
            found = [path for path in named if self._fits(path, fits)]
            found = [path for path in found if "." not in path] or found
            if len(found) > 1:
                raise self._question(role, f"{ROLES[role].holds} could be in any of {listed(found)}")
            if found:
                return self._take(role, found[0])
        return None

    def need(self, role: str, fits: Fits) -> str:
        if found := self.find(role, fits):
            return found
        raise self._question(role, f"no column is known to hold {ROLES[role].holds}; there are {listed(self.paths)}")

    def unused(self) -> list[str]:
        roots = {fold(own) for path in self.used for own in (path, path.partition(".")[0])}
        return list(dict.fromkeys(str(name) for row in self.rows for name in row.data if fold(str(name)) not in roots))

    def _question(self, role: str, doubt: str) -> RunError:
        return RunError(self.place, doubt, f"say which with `--field {role}=COLUMN`")

    def _given(self, role: str) -> str:
        path = self.given[role]
        if path and all(row.get(path) is MISSING for row in self.rows):
            raise RunError(self.place, f"no column `{path}` for `--field {role}`", suggestion(path, self.paths))
        return path

    def _take(self, role: str, path: str) -> str | None:
        self.used.add(path)
        self.chosen |= {role: path} if path else {}
        return path or None

    def _fits(self, path: str, fits: Fits) -> bool:
        filled = [row for row in self.rows if row.has(path)]
        return bool(filled) and all(fits(row, path) for row in filled)


def _paths(data: Mapping[Any, Any], depth: int = 1) -> Iterator[str]:
    """Also those within objects, and within the first of a completion's `choices`."""
    for key, value in data.items():
        yield str(key)
        inner = unpacked(value)
        if key == "choices" and isinstance(inner, list) and inner:
            inner = {"0": inner[0]}
        if isinstance(inner, Mapping) and depth < _DEEPEST:
            yield from (f"{key}.{path}" for path in _paths(inner, depth + 1))


def _name(path: str) -> str:
    """`Model Output`, `modelOutput` and `result.model_output` are all `model_output`."""
    if re.search(r"(^|\.)choices\.0\.(message\.content|text)$", path):
        return "completion"
    return re.sub(r"[\s-]+|(?<=[a-z])(?=[A-Z])", "_", path.rpartition(".")[2].strip()).casefold()
