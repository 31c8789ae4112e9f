"""Inputs that leave nothing to find, although they look as if they had text, citations or sources."""

import pytest
from conftest import matching_spec, run, sources, write

import attrspec

DOCUMENTS = [{"id": "a", "text": "The toll is six crowns."}, {"id": "b", "text": "Owls hunt at night."}]
ASKED = {"role": "user", "content": "What is the toll?"}
REPLY = {"role": "assistant", "content": "The toll is six crowns."}


def citation_spec():
    spec = matching_spec(attribution={"evaluator": "cited"}, require="count(found - backed) == 0")
    spec["attributions"]["backed"] = {"within": "found", "evaluator": "exact_match"}
    return spec


@pytest.mark.parametrize("output", ["...", "\u200b", "—"])
def test_an_output_with_no_word_is_not_tested(output):
    spec = matching_spec(use_case="extraction", units="window", require="count(found) == 0")
    records = [{"output": text, "sources": DOCUMENTS} for text in [*[output] * 4, "Nothing like it."]]
    result = run(spec, records)
    assert (result.verdict, result.properties["tested"]) == ("inconclusive", 0.2)


def test_a_run_with_no_citation_has_not_shown_that_its_citations_are_right():
    result = run(citation_spec(), [{"messages": [ASKED, REPLY], "sources": DOCUMENTS}])
    assert (result.verdict, "no output has a citation" in result.requirements[0].reason) == ("inconclusive", True)
    assert run(citation_spec(), [{"output": "The toll is six crowns [1].", "sources": DOCUMENTS}]).verdict == "pass"


@pytest.mark.parametrize("nested", [{"context": {"citations": [{"title": "b"}]}}, {"extra": {"annotations": ["b"]}}])
def test_citations_in_an_object_beside_the_text_are_not_dropped(nested):
    with pytest.raises(attrspec.RunError, match=f"they are in `{next(iter(nested))}`"):
        run(citation_spec(), [{"messages": [ASKED, REPLY | nested], "sources": DOCUMENTS}])


def test_an_applications_own_list_of_citations_leaves_the_markers_to_speak():
    reply = REPLY | {"content": "The toll is six crowns [1].", "citations": [{"id": "a", "title": "Tolls"}]}
    assert run(citation_spec(), [{"messages": [ASKED, reply], "sources": DOCUMENTS}]).verdict == "pass"


@pytest.mark.parametrize(
    "domain", [{"field": "messages.*.content"}, {"path": "chats.jsonl", "fields": {"text": "messages.-1.content"}}]
)
def test_a_path_into_the_chat_that_reaches_the_reply_is_no_source(domain):
    records = write("chats.jsonl", [{"messages": [ASKED, REPLY]}])
    with pytest.raises(attrspec.RunError, match="would support itself"):
        run(matching_spec(domain), records)
    assert sources(run(matching_spec({"field": "messages.0.content"}), records)) == [[]]


def test_a_copy_that_stops_within_a_spaced_number_is_found():
    record = {"output": "the card of Una Roe is 512 640 773", "sources": ["the card of Una Roe is 512 640 773 908"]}
    assert sources(run(matching_spec(use_case="extraction", units="window"), [record])) == [["1"], ["1"]]


def test_a_stray_closing_tag_that_no_template_opens_hides_nothing():
    result = run(matching_spec(), [{"output": "Owls sleep at night.\n</reasoning>\nDone.", "sources": DOCUMENTS}])
    assert result.units[0].text.startswith("Owls sleep at night.")
