"""`joint: true`: credits the sources that decide a unit only together."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeAlias

from attrspec.claims.units import Unit
from attrspec.scorers.base import Request, Score, Scores
from attrspec.scorers.windows import joined
from attrspec.spec.design import ScorerUse
from attrspec.text.content_words import contents_of, keys_of, respelt

MOST_TOGETHER = 5

ScoreTexts: TypeAlias = Callable[[Sequence[tuple[Unit, str]]], list[Score]]


class _Team(NamedTuple):
    request: int
    unit: Unit
    evidence: dict[int, str]
    """By row, the evidence of each member."""

    def without(self, row: int) -> "_Team":
        return self._replace(evidence={own: text for own, text in self.evidence.items() if own != row})

    @property
    def pair(self) -> tuple[Unit, str]:
        return self.unit, "\n\n".join(self.evidence.values())


def credited_together(
    use: ScorerUse, requests: Sequence[Request], alone: Sequence[Scores], score: ScoreTexts
) -> list[Scores]:
    """The sources below the cutoff are read side by side. If they reach it, each that is not needed is dropped."""
    cutoff = use.cutoff
    assert cutoff is not None

    def reaching(teams: Sequence[_Team]) -> dict[int, tuple[_Team, float]]:
        scored = zip(teams, score([team.pair for team in teams]), strict=True)
        return {team.request: (team, own.value) for team, own in scored if own.value >= cutoff}

    teams = (_team(at, request, own, cutoff) for at, (request, own) in enumerate(zip(requests, alone, strict=True)))
    reached = reaching([team for team in teams if len(team.evidence) > 1])
    members = {at: list(team.evidence) for at, (team, _) in reached.items()}
    for turn in reversed(range(MOST_TOGETHER)):
        smaller = [team.without(members[at][turn]) for at, (team, _) in reached.items() if turn < len(members[at])]
        reached |= reaching([team for team in smaller if len(team.evidence) > 1])

    answers = list(alone)
    for at, (team, value) in reached.items():
        _, corpus, rows, _ = requests[at]
        values = alone[at].values.copy()
        values[rows.searchsorted(list(team.evidence))] = value
        details = {
            row: {"together_with": [corpus.sources[own].id for own in team.without(row).evidence]}
            for row in team.evidence
        }
        answers[at] = alone[at]._replace(values=values, details=details)
    return answers


def _team(at: int, request: Request, alone: Scores, cutoff: float) -> _Team:
    """Those that add most to what the others hold of the claim, and among equals those that score highest alone."""
    unit, corpus, rows, _ = request
    values = {row: value for row, value in zip(rows.tolist(), alone.values, strict=True) if value < cutoff}
    texts = {row: text for row in values if (text := joined(corpus.sources[row].text, alone.evidence[row]))}
    keys = {row: keys_of(respelt(text)) for row, text in texts.items()}
    left, chosen = contents_of(respelt(unit.claim), lambda _: False), dict[int, str]()
    while keys and len(chosen) < MOST_TOGETHER:
        best = max(keys, key=lambda row: (sum(not own.keys.isdisjoint(keys[row]) for own in left), values[row]))
        left = [own for own in left if own.keys.isdisjoint(keys[best])]
        chosen[best] = texts[best]
        del keys[best]
    return _Team(at, unit, chosen)
