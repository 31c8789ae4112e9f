"""A use case that a team wrote."""

from typing import Annotated, Any, Self

from pydantic import BaseModel, BeforeValidator, ValidationError, model_validator

from attrspec.diagnostics import listed
from attrspec.errors import SpecError
from attrspec.spec.scorers import built_in, typed
from attrspec.spec.use_cases import UseCase, use_case, use_case_names
from attrspec.spec.values import Text, explain, invalid, one_of, one_or_many, validated
from attrspec.syntax.tree import Document

_CASES = [use_case(name) for name in use_case_names()]
_BY_FINDING = {case.finding: case for case in _CASES}
# A model or a text means something else to each scorer that takes one.
_OPTIONS = {
    key: option
    for scorer in built_in().values()
    for key, option in scorer.options.items()
    if option.type in ("flag", "count") or not isinstance(option.type, str)
}


def _known(what: str, key: str) -> Any:
    return one_of(what, sorted({name for case in _CASES for name in getattr(case, key)}))


class TeamUseCase(BaseModel, extra="forbid"):
    """`UseCase` gives the meaning of each key."""

    title: Text
    extends: Annotated[str, one_of("built-in use case", use_case_names())] = "custom"
    finding: Annotated[str, one_of("finding", _BY_FINDING)] = "sets"
    needs: dict[Annotated[str, _known("kind of set", "needs")], Text] = {}
    training: bool = False
    trusted: bool = False
    joined: str = ""
    requires: dict[Annotated[str, _known("demand", "requires")], Text] = {}
    rules: Annotated[list[Annotated[str, _known("optional rule", "rules")]], BeforeValidator(one_or_many)] = []
    defaults: dict[Annotated[str, one_of("option", _OPTIONS)], Any] = {}
    skips: bool = True

    def named(self, name: str) -> UseCase:
        base = use_case(self.extends)
        return base._replace(name=name, **self.model_dump(exclude_unset=True, exclude={"extends"}))._replace(
            needs={**base.needs, **self.needs},
            requires={**base.requires, **self.requires},
            rules=list(dict.fromkeys([*base.rules, *self.rules])),
            defaults={**base.defaults, **self.defaults},
        )

    @model_validator(mode="after")
    def _typed_defaults(self) -> Self:
        for key, value in self.defaults.items():
            try:
                self.defaults[key] = typed(_OPTIONS[key], value)
            except ValidationError as errors:
                raise invalid(*explain(errors.errors()[0], key), key=f"defaults.{key}") from None
        return self

    @model_validator(mode="after")
    def _enforceable(self) -> Self:
        """A demand on a set that is not needed would be met by leaving the set out."""
        case = self.named("")
        for key in ("requires", "training"):
            if getattr(case, key) and "contributive" not in case.needs:
                message = f"`{key}` is about the contributive set, and the use case needs none"
                raise invalid(message, "add `contributive` to `needs`", key=key)
        if case.trusted and not case.needs:
            raise invalid("`trusted` is about the sets in `needs`, and there are none", "add one", key="trusted")
        if case.joined and len(case.needs) < 2:
            raise invalid("`joined` takes two kinds of set in `needs`", "add another, or remove it", key="joined")
        if lacking := sorted(_BY_FINDING[case.finding].needs.keys() - case.needs.keys()):
            message = f"the finding `{case.finding}` is read from sets that the use case does not need"
            raise invalid(message, f"add {listed(lacking)} to `needs`", key="finding")
        return self


def read_use_case(name: str, document: Document) -> UseCase:
    """Raises SpecError."""
    if document.faults:
        raise SpecError(document.faults)
    if "use_case" in document.entries:
        help = "a use case has a `title` and its `needs`; to start from a spec, write `extends`"
        raise SpecError([document.entries["use_case"].key.diagnose("invalid-value", "this file is a spec", help)])
    return validated(TeamUseCase, document.root).named(name)
