"""Validates a team's own use case file. Importing this module loads every built-in use case, so import it lazily."""

from typing import Annotated, Any, Self

from pydantic import BaseModel, BeforeValidator, model_validator

from attrspec.diagnostics import format_names
from attrspec.errors import SpecError
from attrspec.spec.scorers import builtin_scorers, validate_default
from attrspec.spec.use_cases import UseCase, builtin_use_case, use_case_names
from attrspec.spec.values import Text, as_list, invalid, one_of, validate_node
from attrspec.syntax.tree import Document

_BUILTIN = [builtin_use_case(name) for name in use_case_names()]
_BY_FINDING = {case.finding: case for case in _BUILTIN}
# A model or a text means something different to each scorer, so those options cannot share a default.
_OVERRIDABLE_OPTIONS = {
    key: option
    for scorer in builtin_scorers().values()
    for key, option in scorer.options.items()
    if option.type in ("flag", "count") or not isinstance(option.type, str)
}


def _used_by_builtin(noun: str, key: str) -> Any:
    """Return a validator that accepts the names which any built-in use case lists under `key`."""
    return one_of(noun, sorted({name for case in _BUILTIN for name in getattr(case, key)}))


_SetKind = Annotated[str, _used_by_builtin("kind of set", "needs")]


class _TeamHarm(BaseModel, extra="forbid"):
    name: Text
    has: Annotated[tuple[_SetKind, ...], BeforeValidator(as_list)] = ()
    lacks: Annotated[tuple[_SetKind, ...], BeforeValidator(as_list)] = ()

    @model_validator(mode="after")
    def _check_possible(self) -> Self:
        if not self.has and not self.lacks:
            raise invalid("a harm needs `has` or `lacks`", "add one, such as `lacks: [supports]`")
        if self.lacks and set(self.lacks) <= set(self.has):
            raise invalid("no unit can both have and lack such a source", "name other kinds of set", key="lacks")
        return self


class TeamUseCase(BaseModel, extra="forbid"):
    """The schema of a team's use case file. `UseCase` documents the keys."""

    title: Text
    extends: Annotated[str, one_of("built-in use case", use_case_names())] = "custom"
    finding: Annotated[str, one_of("finding", _BY_FINDING)] = "sets"
    needs: dict[_SetKind, Text] = {}
    training: bool = False
    trusted: bool = False
    joined: str = ""
    requires: dict[Annotated[str, _used_by_builtin("demand", "requires")], Text] = {}
    rules: Annotated[list[Annotated[str, _used_by_builtin("optional rule", "rules")]], BeforeValidator(as_list)] = []
    defaults: dict[Annotated[str, one_of("option", _OVERRIDABLE_OPTIONS)], Any] = {}
    skips: bool = True
    harm: _TeamHarm | None = None

    def named(self, name: str) -> UseCase:
        """Return the use case under this name, merged with the built-in one that it extends."""
        base = builtin_use_case(self.extends)
        return base._replace(name=name, **self.model_dump(exclude_unset=True, exclude={"extends"}))._replace(
            needs={**base.needs, **self.needs},
            requires={**base.requires, **self.requires},
            rules=list(dict.fromkeys([*base.rules, *self.rules])),
            defaults={**base.defaults, **self.defaults},
        )

    @model_validator(mode="after")
    def _check_defaults(self) -> Self:
        for key, value in self.defaults.items():
            self.defaults[key] = validate_default(_OVERRIDABLE_OPTIONS[key], value, f"defaults.{key}")
        return self

    @model_validator(mode="after")
    def _check_enforceable(self) -> Self:
        # A spec could satisfy a constraint on an optional set by omitting that set.
        case = self.named("")
        for key in ("requires", "training"):
            if getattr(case, key) and "contributive" not in case.needs:
                message = f"`{key}` is about the contributive set, and the use case needs none"
                raise invalid(message, "add `contributive` to `needs`", key=key)
        if case.trusted and not case.needs:
            raise invalid("`trusted` is about the sets in `needs`, and there are none", "add one", key="trusted")
        if case.joined and len(case.needs) < 2:
            raise invalid("`joined` takes two kinds of set in `needs`", "add another, or remove it", key="joined")
        if case.harm and (missing := sorted({*case.harm.get("has", ()), *case.harm.get("lacks", ())} - {*case.needs})):
            message = "the harm is about sets that the use case does not need"
            raise invalid(message, f"add {format_names(missing)} to `needs`", key="harm")
        if missing := sorted(_BY_FINDING[case.finding].needs.keys() - case.needs.keys()):
            message = f"the finding `{case.finding}` is read from sets that the use case does not need"
            raise invalid(message, f"add {format_names(missing)} to `needs`", key="finding")
        return self


def read_use_case(name: str, document: Document) -> UseCase:
    """Return the use case that a team's file defines. Raises SpecError."""
    if document.errors:
        raise SpecError(document.errors)
    if "use_case" in document.entries:
        help = "a use case has a `title` and its `needs`; to start from a spec, write `extends`"
        raise SpecError([document.entries["use_case"].key.diagnose("invalid-value", "this file is a spec", help)])
    return validate_node(TeamUseCase, document.root, _TeamHarm).named(name)
