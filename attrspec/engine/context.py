"""What outlives a record in a run: the opened domains, the scorers, the target model and the job runner."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from pkgutil import resolve_name

from attrspec.claims.units import Unit
from attrspec.data.domains import Domains, View
from attrspec.data.records import Record
from attrspec.engine.candidates import Ranker
from attrspec.engine.decontextualizer import RewrittenClaim, decontextualize
from attrspec.engine.job_runner import MeasuredRunner
from attrspec.engine.plan import Evaluate, Plan, Rank
from attrspec.progress import Progress
from attrspec.scorers.assistant_model import AssistantModel
from attrspec.scorers.base import BaseScorer, ScorerContext
from attrspec.scorers.labels import Labels, LabelTable
from attrspec.scorers.target_model import Generated, TargetModel
from attrspec.spec.design import ScorerUse
from attrspec.spec.facts import id_space


class Hooks:
    """The three places where a run calls a model. The estimator overrides them to count the work without doing it."""

    lists_zero_scores = True
    """If false, pairs that score 0 under a positive cutoff are only counted, for every evaluator."""

    def build_scorer(self, use: ScorerUse, context: "RunContext") -> BaseScorer:
        """Return the scorer for an evaluator, an oracle or a term of a relevance function."""
        scorer_class = resolve_name(use.declaration.implementation or "")
        spec = context.spec
        training = frozenset(name for name, domain in spec.domains.items() if domain.trained_on)
        refuting = frozenset(name for name, entry in context.design.sets.items() if "refutes" in entry.facts.traits)
        scorer_context = ScorerContext(spec.origin, context.jobs, context.target_model, training, refuting)
        scorer: BaseScorer = scorer_class(use, scorer_context)
        return scorer

    def generate_outputs(self, records: Sequence[Record], context: "RunContext") -> Sequence[Generated]:
        """Return the target model's output for each of these records, which have none."""
        model = context.target_model
        assert model
        return model.generate(None, [model.probe(record) for record in records])

    def decontextualize(self, units: Sequence[Unit], context: "RunContext") -> Sequence[RewrittenClaim]:
        """Return each unit's claim as the model that `units` names rewrites it."""
        assert context.claim_model
        return decontextualize(units, context.claim_model)


@dataclass
class RunStats:
    """Counts and times of the work so far. A rerun has its own."""

    stage_pairs: list[int]
    """For each of the plan's stages, the number of pairs that are left after it."""
    records: int = 0
    """The records that were read, including those whose batch is not yet computed."""
    units: int = 0
    listed_pairs: int = 0
    """The pairs that have an `Entry`."""
    sources: Counter[str] = field(default_factory=Counter)
    """The size of each domain. The sources of a `field` are summed over the records that have units."""
    seconds: dict[str, float] = field(default_factory=lambda: defaultdict(float))
    """The time spent on each set."""


class RunContext:
    """The resources of one run, shared by the executor, the oracles and the writers.

    Creating it opens the domains and builds the scorers. A model is loaded only when a job needs it.
    """

    def __init__(
        self,
        plan: Plan,
        domains: Domains,
        jobs: MeasuredRunner,
        progress: Progress,
        *,
        hooks: Hooks | None = None,
        seed_shift: int = 0,
    ) -> None:
        self.plan, self.design, self.spec = plan, plan.design, plan.design.spec
        self.domains, self.jobs, self.progress = domains, jobs, progress
        self.hooks = hooks or Hooks()
        self.seed_shift = seed_shift
        """What is added to every seed. It is 0 except in a rerun."""
        self.stats = RunStats(stage_pairs=[0] * len(plan.stages))

        domains.on_progress = progress.say
        self.searched = {name: domains.open(name) for name in plan.domains}
        self.shared_corpora = {
            name: opened.shared
            for name, opened in self.searched.items()
            if opened.shared and not opened.domain.group_by
        }
        """The corpus of each domain in which a row is the same source for every record."""
        spaces = [id_space(self.spec, name) for name in plan.domains]
        self.id_spaces = dict(zip(plan.domains, map(spaces.index, spaces), strict=True))
        self.unseen_fields = {name: set(opened.optional_record_fields) for name, opened in self.searched.items()}
        """For each domain, the fields that its `where` tests with `has` and that no record has had so far."""

        self.target_model = TargetModel(self.spec, domains, jobs, seed_shift) if self.spec.model else None
        self.claim_model = None
        if (units := self.spec.units).model or units.endpoint:
            self.claim_model = AssistantModel(units.model, units.endpoint, ("units",), self.spec.origin, jobs)
        self.label_tables: list[LabelTable] = []
        self.evaluators = {
            stage.set: self._build_scorer(stage.evaluator) for stage in plan.stages if isinstance(stage, Evaluate)
        }
        self.oracles = {use.path: self._build_scorer(use) for use in plan.oracles}
        self.rankers = {
            ranking.path: Ranker(ranking, self._build_scorer, self.spec.origin.place(ranking.path))
            for ranking in (stage.ranking for stage in plan.stages if isinstance(stage, Rank))
        }

    def views(self, record: Record) -> dict[str, View]:
        """Return the sources that the record may see in each searched domain."""
        return {name: domain.view(record) for name, domain in self.searched.items()}

    def _build_scorer(self, use: ScorerUse) -> BaseScorer:
        scorer = self.hooks.build_scorer(use, self)
        if isinstance(scorer, Labels):
            self.label_tables.append(scorer.table)
        return scorer
