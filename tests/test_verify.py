import doctest
from pathlib import Path
from types import SimpleNamespace

import pytest
from conftest import ROOT, matching_spec

import attrspec

SOURCES = [
    "The library is closed on Sundays. Members may borrow up to five books.",
    {"id": "fees", "text": "The late fee is 20 cents per day."},
    "You can take home two films at once.",
]
GOOD = "The library is closed on Sundays."
WRONG = "The late fee is 50 cents per day."


def test_a_supported_answer_is_true_and_nothing_is_written():
    result = attrspec.verify(f"Hello! {GOOD}", SOURCES, question="Is it open on Sundays?")
    assert result
    assert [(claim.text, list(claim.evidence)) for claim in result.claims] == [(GOOD, ["1"])]
    assert not list(Path().iterdir())


def test_a_failed_assert_shows_the_claim_and_its_evidence():
    result = attrspec.verify(f"{GOOD} {WRONG}", SOURCES)
    described = f'"{WRONG}" (contradicted by source fees: "The late fee is 20 cents per day.")'
    with pytest.raises(AssertionError) as failure:
        assert result
    assert str(failure.value) == f"assert <fail: 1 of 2 claims not supported: {described}>"
    assert str(result) == f"fail: 1 of 2 claims not supported\n  - {described}"


def test_the_example_in_the_docs_runs():
    failed, attempted = doctest.testfile(str(ROOT / "docs/reference/python-api.md"), module_relative=False)
    assert attempted > failed == 0


def test_a_long_failure_keeps_whole_claims_and_counts_the_rest():
    claims = [attrspec.CheckedClaim(WRONG, 0, 0, "unsupported", "contradicted", {"fees": [GOOD]})] * 5
    result = attrspec.Verification("fail", "5 of 5 claims not supported", claims, [])
    described = f'"{WRONG}" (contradicted by source fees); '
    assert repr(result) == f"<fail: 5 of 5 claims not supported: {described * 2}and 3 more>"
    assert str(result).count(GOOD) == 5


@pytest.mark.parametrize(
    ("answer", "sources"),
    [("", SOURCES), ("...", SOURCES), ("I don't know.", SOURCES), (GOOD, []), (GOOD, None), (GOOD, ["", " "])],
)
def test_it_is_never_true_when_nothing_was_tested(answer, sources):
    result = attrspec.verify(answer, sources)
    assert (bool(result), result.verdict, "nothing was tested" in repr(result)) == (False, "inconclusive", True)


@pytest.mark.parametrize("sources", [GOOD, {"text": GOOD}, iter([GOOD])])
def test_sources_may_be_one_source_or_any_iterable(sources):
    assert attrspec.verify(GOOD, sources)


def test_sources_may_be_langchain_documents_or_llamaindex_nodes():
    document = SimpleNamespace(page_content=GOOD, metadata={"source": "a.md"}, id=None)
    node = SimpleNamespace(get_content=lambda: GOOD, metadata={}, node_id="n7")
    evidence = [attrspec.verify(GOOD, sources).claims[0].evidence for sources in ([document], node)]
    assert evidence == [{"1": [GOOD]}, {"n7": [GOOD]}]


def test_a_statement_of_what_the_sources_lack_is_never_supported():
    result = attrspec.verify(f"{GOOD} The Sunday hours are not stated in the passages.", GOOD)
    assert result.summary == "1 of 1 claim supported, and a refusal was not checked"


def test_a_missing_answer_is_an_error():
    with pytest.raises(attrspec.RunError, match="not a text"):
        attrspec.verify(None, SOURCES)


def test_stopping_at_the_first_support_gives_the_verdicts_of_a_full_run():
    # The best keyword match of the third claim is the first source, and only the last one supports it.
    answer = f"{GOOD} {WRONG} Members may borrow two movies. The library has a cafe."
    spec = attrspec.Spec(**matching_spec(attribution={"evaluator": "entailment"}, use_case="question_answering"))
    full = attrspec.compile(spec, cache=False).run([{"output": answer, "sources": SOURCES}])
    claims = attrspec.verify(answer, SOURCES).claims
    expected = [(finding["verdict"], finding.get("reason", "")) for finding in full.findings]
    assert [(claim.verdict, claim.reason) for claim in claims] == expected
    assert list(claims[2].evidence) == ["3"]
