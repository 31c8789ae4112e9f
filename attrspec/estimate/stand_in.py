"""Takes the place of a scorer that needs a model."""

import math
from collections.abc import Hashable, Sequence
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from attrspec.data.corpus import Corpus
from attrspec.estimate.declared import DeclaredPrice, distinct_rows
from attrspec.estimate.dry_jobs import DryJobs, UnpricedError
from attrspec.estimate.guesses import UnknownError
from attrspec.scorers.base import BaseScorer, Context, Request, Scores
from attrspec.scorers.lexical import Bm25
from attrspec.spec.design import ScorerUse

MOST_PAIRS = 5_000
"""Of a batch, that are gone through one by one."""

_SAMPLE = 500
_MOST_ROWS = 500_000
# Enough to order sources that all pass, and more than φ is rounded by.
_NUDGE = 1e-6


class StandIn(BaseScorer):
    """It has the scorer ask for its jobs, and gives the true scores if the cache holds them all.

    Otherwise it goes by shared words. As φ they rank the sources. As an evaluator it accepts each unit's first source,
    or if it is `generous`, all of them.
    """

    def __init__(
        self, use: ScorerUse, context: Context, jobs: DryJobs, scorer: BaseScorer, account: Hashable, generous: bool
    ) -> None:
        super().__init__(use, context)
        self.jobs, self.scorer, self.account, self.generous = jobs, scorer, account, generous
        self.declared = DeclaredPrice(use, context, jobs.meter)
        self.pairs = 0
        self.guessed = False
        self._seen: WeakKeyDictionary[Corpus, NDArray[np.bool_]] = WeakKeyDictionary()

    def answer(self, requests: Sequence[Request]) -> list[Scores]:
        meter, pairs = self.jobs.meter, _pairs(requests)
        self.pairs, before = self.pairs + pairs, meter.work
        self.jobs.charge_to(self.account)
        known = self._priced(requests, pairs) if requests else []
        meter.work = before
        if known is not None:
            return known
        self.guessed = True
        return list(map(self._guess, Bm25(self.use, self.context).answer(requests)))

    def _priced(self, requests: Sequence[Request], pairs: int) -> list[Scores] | None:
        """The true scores, if they are known. Work that would take days is not gone through job by job."""
        scorer, scope = self.scorer, self.use.declaration.scope
        if self._retrains_often(requests, pairs):
            self.declared.charge(requests)
        elif scope == "domain" and self.use.declaration.cost == "model":
            # It reads each source once, and would keep what it made of it.
            unseen = list(map(self._unseen, requests))
            known = self._known(unseen if self.guessed else requests, _pairs(unseen))
            return None if self.guessed else known
        elif scope == "pair" and pairs > MOST_PAIRS:
            sample = _sample(requests, pairs)
            if self.jobs.holds(lambda: scorer.answer(sample)):
                return self._known(requests)
            self.jobs.meter.assume(f"a sample of the pairs of `{self.use.name}` stands for them all")
            with self.jobs.meter.times(pairs / _pairs(sample)):
                self._known(sample)
        else:
            return self._known(requests)
        return None

    def _retrains_often(self, requests: Sequence[Request], pairs: int) -> bool:
        subject = self.context.target_model
        few = self.options.get("remove") == "domain" or self.options.get("method") == "metagradient"
        if self.use.declaration.cost != "intervention" or few or not subject:
            return False
        own = [request for request in requests if subject.spec.domains[request.domain].trained_on]
        # The key of each retraining holds all of the recipe's rows.
        return bool(own) and (pairs > 10 * MOST_PAIRS or len(distinct_rows(own)) * len(subject.every_row) > _MOST_ROWS)

    def _unseen(self, request: Request) -> Request:
        """With its first source, and those that no earlier request has had priced."""
        size, rows = len(request.corpus.rows), request.rows
        seen = self._seen.setdefault(request.corpus, np.zeros(size, bool))
        new, seen[rows] = np.union1d(rows[~seen[rows]], rows[:1]), True
        return request._replace(rows=new)

    def _known(self, requests: Sequence[Request], texts: int = 0) -> list[Scores] | None:
        """`texts` are how many items it has to ask for, if a result that cannot be guessed may stop it short."""
        asked, guesses = self.jobs.asked, self.jobs.guesses
        try:
            answers = self.scorer.answer(requests)
        except UnpricedError:
            self.declared.charge(requests)
        except UnknownError:
            if (rest := texts - (self.jobs.asked - asked)) > 0:
                self.jobs.charge_rest(rest)
        except ValueError:
            # Guessed losses do not line up with cached ones, which shows only after the jobs were asked for.
            if self.jobs.guesses == guesses:
                raise
        else:
            return answers if self.jobs.guesses == guesses else None
        return None

    def _guess(self, by_words: Scores) -> Scores:
        shares, cutoff = by_words.values / (by_words.values.max() or 1), self.use.cutoff
        if cutoff is None:
            return Scores(1 - _NUDGE * (1 - shares) if self.generous else shares)
        accepted = self.generous | (np.arange(len(shares)) == shares.argmax())
        return Scores(np.where(accepted, cutoff, 0 if cutoff > 0 else cutoff - 1).astype(float))


def _pairs(requests: Sequence[Request]) -> int:
    return sum(len(request.rows) for request in requests)


def _sample(requests: Sequence[Request], pairs: int) -> list[Request]:
    """The same share of each request's sources, and at least one."""
    draw, share = np.random.default_rng(0), _SAMPLE / pairs
    chosen = (draw.choice(own.rows, math.ceil(share * len(own.rows)), replace=False) for own in requests)
    return [request._replace(rows=np.sort(rows)) for request, rows in zip(requests, chosen, strict=True)]
