"""The progress bar moves with the work inside a batch of records, and is full only at the end of the run."""

from itertools import pairwise

import pytest
from conftest import matching_spec, run

from attrspec import progress as progress_module
from attrspec.progress import Progress, tracked
from attrspec.scorers.exact_match import ExactMatch


@pytest.fixture
def long_loops(monkeypatch):
    monkeypatch.setattr(progress_module, "_MINOR_LOOP_SECONDS", 0)


def test_nested_loops_divide_their_part(long_loops):
    progress, seen = Progress(False, 1), []
    with progress.part(0.2):
        pass
    with progress.part(0.8, "found"):
        for _ in tracked("ab", 2, "models"):
            seen += [(round(progress.position, 6), progress.label) for _ in tracked("ab", 2, "steps")]
    assert [position for position, _ in seen] == [0.2, 0.4, 0.6, 0.8]
    assert seen[2][1] == "found 1/2 models 0/2 steps"
    assert progress.position == 1


def test_a_short_loop_leaves_its_part_to_the_work_after_it():
    progress = Progress(False, 1)
    with progress.part(1):
        assert list(tracked("abc", 3)) == ["a", "b", "c"]
        assert progress.position == 0


def test_the_remaining_time_ignores_the_cached_start_of_a_run():
    progress = Progress(False, 1)
    for second in range(1, 21):
        progress.position = 0.5 + second / 100
        remaining = progress.remaining_seconds(progress._started + second)
    assert remaining == pytest.approx(30)
    assert progress.remaining_seconds(progress._started + 25) == pytest.approx(25)
    assert progress.remaining_seconds(progress._started + 60) is None


def test_a_run_with_reruns_moves_evenly_through_its_only_batch(long_loops, monkeypatch):
    positions, search = [], ExactMatch.search

    def slow_search(self, request):
        if request.unit.record.id == "1":
            positions.extend(self.context.jobs.progress.position for _ in tracked(range(4), 4))
        return search(self, request)

    monkeypatch.setattr(ExactMatch, "search", slow_search)
    monkeypatch.setattr("attrspec.data.record_input.RecordInput.validate", lambda self: 2)
    run(matching_spec(require=["instability(found) <= 0"]), [{"output": "It is red.", "sources": ["It is red."]}] * 2)
    assert [after - before for before, after in pairwise([*positions, 1])] == pytest.approx([1 / 12] * 12)
