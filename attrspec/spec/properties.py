"""The properties that a spec may require."""

from collections.abc import Collection
from math import inf
from typing import Literal, NamedTuple

from attrspec.syntax.expressions import BYTES, SECONDS

MIN_TESTED = 0.9
"""Below this value of `tested`, a pass that the untested records may have caused is inconclusive."""


class Property(NamedTuple):
    summary: str
    high: float = 1
    """Every property is at least 0."""
    of_set: bool = True
    argument: Literal["r", "by"] | None = None
    oracle: bool = False
    """Whether it is judged against the set's oracle."""
    trait: str | None = None
    """What the set's evaluator must be."""
    units: Collection[str] = ()

    def signature(self, name: str) -> str:
        extra = {None: "", "r": ", 0.5", "by": ", by=record.topic"}[self.argument]
        return f"{name}(set{extra})" if self.of_set else name


PROPERTIES = {
    "count": Property("Pairs in the set.", high=inf),
    "coverage": Property("The share of units with at least one source."),
    "relevancy": Property("The share of pairs whose φ is at least the given number.", argument="r"),
    "valid_coverage": Property("The share of units with a source that the oracle accepts.", oracle=True),
    "precision": Property("The share of pairs that the oracle accepts.", oracle=True),
    "recall": Property("The share of the oracle's pairs that the set holds, whatever filtered them out.", oracle=True),
    "citation_precision": Property("As ALCE defines it, for a `cited` set.", oracle=True, trait="cited"),
    "citation_recall": Property("As ALCE defines it, for a `cited` set.", oracle=True, trait="cited"),
    "instability": Property("The mean Jaccard distance between reruns under other seeds."),
    "share_instability": Property("The total variation between the sources' shares of credit in such reruns."),
    "inconsistency": Property("The mean Jaccard distance between records that ask the same thing.", argument="by"),
    "tested": Property(
        "The share of records that had both text to judge and sources to search. Unless a lower bound on it is "
        f"required, less than {MIN_TESTED} makes a requirement inconclusive if the other records help it to pass.",
        of_set=False,
    ),
    "seconds": Property("The time that the work takes with no cache.", high=inf, of_set=False, units=SECONDS),
    "seconds_per_record": Property("The same, for each record.", high=inf, of_set=False, units=SECONDS),
    "peak_memory": Property("The most memory in use, in bytes; write `4GB`.", high=inf, of_set=False, units=BYTES),
}
