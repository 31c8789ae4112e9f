"""What the default `entailment`, `contradiction` and `paraphrase` decide. The cases are model-labelled."""

from types import SimpleNamespace

import pytest
from conftest import matching_spec, run, sources, write

from attrspec.findings.statements import why_unsupported
from attrspec.models.encoders import encoder as encoders
from attrspec.models.encoders.heads import PairClassifier
from attrspec.scorers.nli.checkers import reads_as_english
from attrspec.text import languages

PAGE = (
    "Visitors reach the island by a causeway. The Karsk observatory was opened by Ingrid Sørlie on 14 March 1962 and "
    "cost $2.5 million. Its main mirror is 3,600 millimetres wide. A café serves soup in winter. The European Space "
    "Agency rents the dome for twelve nights a year. Photography with a flash is not allowed in the dome."
)
FILLER = " ".join(
    f"{name} {deed} the {thing} before supper."
    for name in ("The gardener", "A neighbour", "The cook", "Her uncle")
    for deed in ("washed", "admired", "moved", "forgot")
    for thing in ("ladder", "blanket", "teapot", "basket")
)
SAME = [
    "The Karsk observatory was opened by Ingrid Sorlie on March 14, 1962.",
    "The Karsk observatory opened on 1962-03-14 and cost $2,500,000.",
    "The main mirror is 3.6 m wide.",
    "ESA rents the dome for 12 nights a year.",
    "Flash photography is forbidden in the dome.",
    "Hot food can be bought during the cold season.",
]
CHANGED = [
    "The Karsk observatory was opened by Ingrid Sørlie on 14 March 1963 and cost $2.5 million.",
    "The Karsk observatory was opened by Ingrid Sørlie on 12 March 1962 and cost $2.5 million.",
    "The Karsk observatory was opened by Ingrid Sørlie on 14 May 1962 and cost $2.5 million.",
    "The Karsk observatory was opened by Helen Carter on 14 March 1962 and cost $2.5 million.",
    "The Karsk observatory was opened by Ingrid Sørlie on 14 March 1962 and cost $2.5 billion.",
    "The Karsk observatory was not opened by Ingrid Sørlie on 14 March 1962 and cost $2.5 million.",
    "The main mirror is 3,600 metres wide.",
    "Photography with a flash is allowed in the dome.",
]

pytestmark = pytest.mark.usefixtures("shared_cache")


def judged(claims, given, evaluator="entailment", input="", **keys):
    records = [{"input": input, "output": claim, "sources": given} for claim in claims]
    return run(matching_spec(attribution={"evaluator": evaluator, **keys}, units="output"), records)


def accepted(*arguments, **keys):
    return [unit.text for unit in judged(*arguments, **keys).units if unit.sets["found"]]


@pytest.mark.parametrize(
    "source", [PAGE, f"{FILLER} {PAGE}", f"{FILLER}\n\n{PAGE}\n\n{FILLER}"], ids=["alone", "last", "amid"]
)
def test_another_spelling_is_support_and_a_changed_particular_is_not_whatever_surrounds_it(source):
    assert accepted(SAME + CHANGED, source) == SAME


def test_something_invented_is_not_carried_by_a_true_sentence():
    true = "On March 14, 1962, Ingrid Sørlie opened the Karsk observatory, which cost $2.5 million"
    ends = [".", " after a bribery scandal.", ", and plans to close the harbour.", " with a loan from Barclays."]
    assert accepted([true + end for end in ends], PAGE) == [f"{true}."]


def test_a_word_that_decides_a_short_claim_is_in_the_evidence():
    leaflet = "Children must not take Relavin. Common side effects are nausea and headache. Relavin eases pain."
    assert "side effects" in " ".join(judged(["Relavin can cause nausea."], leaflet).units[0].sets["found"][0].quotes)


def test_a_source_that_is_only_on_the_same_topic_is_no_support():
    storage = "Store the lantern in a dry place between 0 and 30 degrees Celsius. Charge the battery to half first."
    assert accepted(["An unused lantern can be returned within 30 days for a full refund."], storage) == []


@pytest.mark.parametrize(
    "wrong",
    [
        ("the", "Beatrice"),
        pytest.param(("not the", "Marina"), marks=pytest.mark.xfail(reason="the denial of an inference is accepted")),
    ],
)
def test_a_reworded_claim_fails_by_a_denial_or_a_name_that_the_source_lacks(wrong):
    source = "Ruth Okafor-Lind, who is 37th in line, has two older siblings: Edward, 29, and Marina, 25."
    claim = "Ruth Okafor-Lind, 37th in line, is {} younger sister of Edward and {}."
    claims = [claim.format("the", "Marina"), claim.format(*wrong)]
    assert accepted(claims, source) == claims[:1]


@pytest.mark.parametrize(
    "source", ["The total is 129.50 EUR.", "The total is €129.50.", '{"total": {"amount": 129.5, "currency": "EUR"}}']
)
def test_an_amount_is_supported_in_any_spelling_of_its_own_currency_only(source):
    claims = [f"The total is {amount}." for amount in ("€129.50", "129.50 euros", "EUR 129.50", "$129.50", "£129.50")]
    assert accepted(claims, source) == claims[:3]


def test_every_sentence_of_a_definition_is_read_with_its_term():
    filler = "It may be changed at any time. It is read when the program starts. It must be a whole number. " * 2
    source = (
        f"- `retries`: How often to try. {filler}The default is 3.\n- `workers`: The threads. {filler}The default is 8."
    )
    claims = [f"The default of `{name}` is 8." for name in ("workers", "retries")]
    assert accepted(claims, source) == claims[:1]


def test_a_cell_keeps_a_label_that_spans_several_rows():
    table = (
        "<table><tr><th>Plan</th><th>Billing</th><th>Price</th></tr>"
        '<tr><td rowspan="2">Solo</td><td>Monthly</td><td>$9</td></tr><tr><td>Yearly</td><td>$90</td></tr>'
        '<tr><td rowspan="2">Team</td><td>Monthly</td><td>$25</td></tr><tr><td>Yearly</td><td>$240</td></tr></table>'
    )
    write("docs/prices.html", table)
    spec = matching_spec({"path": "docs"}, {"evaluator": "entailment"})
    records = [{"output": f"The Solo plan costs {price} with yearly billing."} for price in ("$90", "$240")]
    assert sources(run(spec, records)) == [["prices.html"], []]


def test_the_words_of_a_question_are_no_evidence():
    given = ["Press the button once to switch the lantern on.", "The lantern withstands rain and splashes."]
    result = judged(["The lantern can stand up to rain."], given, input="Is it all right to leave it out in the rain?")
    assert sources(result) == [["2"]]


def test_unrelated_evidence_is_not_read(monkeypatch):
    read, logits = [], PairClassifier.logits
    monkeypatch.setenv("ATTRSPEC_CACHE", "empty")
    monkeypatch.setattr(
        PairClassifier, "logits", lambda model, pairs, exact: read.extend(pairs) or logits(model, pairs, exact)
    )
    given = ["A café serves soup in winter.", "The invoice number is printed at the top."]
    assert sources(judged(SAME[-1:], given)) == [["1"]]
    assert {premise for premise, _ in read} == {given[0]}


def test_a_negation_reaches_no_further_than_its_sentence():
    manual = "Descale the kettle every four weeks with citric acid. Never use bleach."
    assert accepted(["Use citric acid every four weeks.", "Use bleach."], manual) == [
        "Use citric acid every four weeks."
    ]


def test_another_subject_is_no_contradiction():
    claims = ["The Nile is 6,650 km long.", "The Rhine empties into the North Sea.", "The Danube is 6,650 km long."]
    source = "The Danube flows through ten countries and empties into the Black Sea. It is 2,850 km long."
    assert accepted(claims, source, "contradiction") == claims[2:]


def test_a_bare_answer_in_another_language_is_not_passed_without_a_reader():
    source, question = "Der Kocher fasst 1,7 Liter. Die Garantie gilt zwei Jahre.", "Wie lange gilt die Garantie?"
    result = judged(["Zwei Jahre."], source, input=question)
    assert (result.verdict, sources(result)) == ("inconclusive", [[]])
    assert "`reader`" in result.units[0].untested["found"]


def test_the_evidence_is_the_sentences_that_carry_the_support():
    claims = ["The main mirror is 3.6 m wide.", "Hot food can be bought during the cold season."]
    quotes = [unit.sets["found"][0].quotes for unit in judged(claims, f"{FILLER} {PAGE}").units]
    assert quotes == [["Its main mirror is 3,600 millimetres wide."], ["A café serves soup in winter."]]


def test_a_word_that_is_shared_by_chance_is_no_evidence():
    source = f"{FILLER} We will be down for tea soon. {FILLER} The keeper's boat sank in a gale."
    assert judged(["A vessel went down during a storm."], source).units[0].sets["found"][0].quotes == [source[-33:]]


def test_contradiction_needs_a_source_that_speaks_of_the_same_thing():
    result = judged(
        ["The main mirror is 90 centimetres wide.", *SAME[:3]], [PAGE, FILLER, "A man sleeps."], "contradiction"
    )
    assert sources(result) == [["1"], [], [], []]


def test_another_number_is_a_contradiction_only_of_the_same_thing():
    given = ["The flat has three bedrooms.", "The flat has two balconies."]
    assert sources(judged(["The flat has five bedrooms."], given, "contradiction")) == [["1"]]


def test_contradiction_in_german_needs_the_same_subject_too():
    given = ["Das Museum ist am Montag geschlossen.", "Ein Mann schläft allein in seinem Bett."]
    assert sources(judged(["Das Museum ist am Montag geöffnet."], given, "contradiction")) == [["1"]]


def test_a_bare_answer_must_answer_the_question():
    answers = ["Ingrid Sørlie", "The European Space Agency", "Visitors", "Helen Carter"]
    assert accepted(answers, PAGE, input="Who opened the Karsk observatory?") == answers[:1]
    assert accepted(answers[:1], PAGE, input="Who opened the European Space Agency?") == []
    assert accepted(["12", "twelve nights", "3,600"], PAGE, input="For how many nights is the dome rented?") == [
        "12",
        "twelve nights",
    ]


def test_half_precision_changes_no_decision(monkeypatch):
    import torch

    def scores(dtype, cutoff):
        encoders._cached_model.cache_clear()
        monkeypatch.setattr(encoders, "fastest_dtype", lambda _: dtype)
        monkeypatch.setenv("ATTRSPEC_CACHE", str(dtype))
        units = judged([SAME[3], SAME[5], CHANGED[3]], f"{FILLER} {PAGE}", cutoff=cutoff).units
        encoders._cached_model.cache_clear()
        return [unit.scored["found"][0].score for unit in units]

    exact = scores(torch.float32, 0.5)
    for cutoff in (min(exact[:2]) - 1e-4, min(exact[:2]) + 1e-4):
        assert [score >= cutoff for score in scores(torch.bfloat16, cutoff)] == [score >= cutoff for score in exact]


def test_other_languages_get_a_model_that_reads_them():
    given = ["Das Museum öffnet jeden Morgen um neun Uhr, und der Eintritt ist frei.", "这座桥建于1932年，全长五百米。"]
    result = judged(
        ["Der Eintritt in das Museum kostet nichts.", "这座桥是1932年建成的。", "Das Museum ist morgens nie geöffnet."],
        given,
    )
    assert sources(result) == [["1"], ["2"], []]
    assert not any("zeroshot" in name for name in result.manifest["models"])


def test_a_source_in_two_languages_is_read_in_that_of_its_evidence():
    source = PAGE * 4 + "Der Eintritt in das Museum ist frei, und es öffnet jeden Morgen um neun Uhr. " * 18
    assert reads_as_english("The main mirror is 3.6 m wide.", source, lambda _, compute: compute())
    assert not reads_as_english("Admission costs nothing.", source, lambda _, compute: compute())


def test_joint_credits_the_sources_that_are_needed_together():
    given = ["Tove Amdal was born in Bergen.", "Tove Amdal plays the cello.", "Bergen has a wet climate."]
    claims = ["Tove Amdal is a cellist who was born in Bergen.", "Tove Amdal has a wet cello.", "Bergen is rainy."]
    assert sources(judged(claims, given, {"kind": "entailment", "joint": False})) == [[], [], ["3"]]
    result = judged(claims, given)
    assert sources(result) == [["1", "2"], [], ["3"]]
    assert result.units[0].sets["found"][0].details == {"together_with": ["2"]}


def test_joint_takes_no_number_from_a_source_about_something_else():
    given = ["The number of attached databases is limited to 10 by default.", "`ttl` may be between 1 and 255."]
    assert accepted(["Attached databases: 10 by default, and the limit can't go higher than 255."], given) == []


def test_a_paraphrase_says_neither_more_nor_less():
    source = "The shop is old. The boat sank in a storm in 1987, but the crew survived. Ann bought a red bicycle."
    claims = [
        "In 1987 the boat went down during a storm.",
        "Ann purchased a red bike.",
        "Ann bought something.",
        "A dog barks.",
    ]
    assert accepted(claims, source) == claims[:3]
    result = judged(claims, source, "paraphrase")
    assert sources(result) == [["1"], ["1"], [], []]
    assert result.units[1].sets["found"][0].quotes == ["Ann bought a red bicycle."]


@pytest.mark.parametrize(
    "text",
    ["?", "x" * 5000, "a " + "-" * 1400, "字" * 900, "1,2 " * 700, "</s> [SEP] " * 200, "a hundred " * 400],
    ids=len,
)
def test_odd_texts_are_read(text):
    assert accepted(["The mirror is wide."], text) == []
    assert len(judged([f"A {text[:1500]} b."], "The mirror is wide.").units) == 1


def test_headings_and_page_numbers_hide_no_sentence():
    said = ["Passwords must be at least 14 characters long.", "A lost laptop must be reported within 24 hours."]
    page = "Bréval SA – Sécurité IT – Internal\n\n{}\n\n{} They don’t expire.\n\nPage {} of 2\n\n"
    source = page.format("Passwords", said[0], 1) + page.format("Incidents", said[1], 2)
    assert sources(judged(said, [source])) == [["1"], ["1"]]


@pytest.mark.parametrize("row", ["| {} | €{} |\n", "{} €{}\n\n", "- {}: €{}\n"])
def test_a_row_lends_no_number_to_another(row):
    table = "The nightly hotel limit depends on the city.\n\n" + row.format("Paris", 180) + row.format("Zürich", 240)
    claims = [f"The hotel limit in Paris is €{limit} per night." for limit in (180, 240)]
    assert sources(judged(claims, [table])) == [["1"], []]


def test_a_cached_run_identifies_no_language(monkeypatch):
    claim, source = "Lanterns run eight hours.", "Lanterns run eight hours on one charge."
    assert sources(judged([claim], [source])) == [["1"]]
    monkeypatch.setattr(languages, "_is_foreign", None)
    assert languages._suspect_chunks(claim)[0] and sources(judged([claim], [source])) == [["1"]]


def test_a_like_fact_about_another_thing_refutes_nothing():
    given = ["The charger weighs 80 g.", "The lantern weighs 450 g.", "The lantern is small. It weighs 450 g."]
    assert [sorted(ids) for ids in sources(judged(["The lantern weighs 300 g."], given, "contradiction"))] == [
        ["2", "3"]
    ]


def answered(output, given, input=""):
    spec = matching_spec(attribution={"evaluator": "entailment"}) | {"use_case": "question_answering"}
    return run(spec | {"require": "coverage(found) >= 1"}, [{"input": input, "output": output, "sources": given}])


def test_each_unsupported_claim_has_a_reason():
    given = ["Call `ring.push()` to add an item. The buffer holds 64 items."]
    output = "The buffer holds 64 items. The buffer holds 32 items. The buffer is encrypted. Call `ring.add_item()`."
    findings = answered(output, given).findings
    assert [finding.get("reason") for finding in findings] == [
        None,
        "contradicted",
        "not mentioned",
        "unknown identifier",
    ]
    assert (findings[1]["contradicted_by"], findings[3]["identifiers"]) == (["1"], ["add_item"])


def test_the_most_relevant_of_the_contradicting_sources_comes_first():
    details = {"reason": "contradicted"}
    entries = [SimpleNamespace(source=id, relevance=value, details=details) for id, value in (("a", 0.2), ("b", 0.4))]
    assert why_unsupported(SimpleNamespace(scored={"found": entries}), ["found"])["contradicted_by"] == ["b", "a"]


def test_a_code_block_is_supported_only_if_its_names_are_in_the_sources():
    given = ["Create a `Ring` with a `capacity`.", "`enqueue` adds an item.", "Soup is served at noon."]
    blocks = [f"```python\nring = Ring({name}=8)\nring.enqueue(1)\n```" for name in ("capacity", "max_size")]
    assert sources(answered("\n\n".join(blocks), given)) == [["1", "2"], []]


def test_a_cell_supports_only_its_own_row_column_and_scale():
    table = "(in thousands)\n\n| | 2022 | 2021 |\n|---|---|---|\n| Tickets | $3,912 | $3,260 |\n| Fuel | $740 | $515 |"
    right = ["Tickets were $3,260 thousand in 2021.", "Tickets came to about $3.9 million in 2022."]
    wrong = [
        "Tickets were $3,912 thousand in 2021.",
        "Fuel was $3,260 thousand in 2021.",
        "Fuel was $740 million in 2022.",
    ]
    assert accepted(right + wrong, table) == right


def test_a_tool_result_supports_only_the_right_objects_value():
    result = '{"ferries": [{"name": "Tern", "seats": 120, "has_cafe": false}, {"name": "Skua", "seats": 85}]}'
    claims = [
        "The Tern has 120 seats.",
        "There is no cafe on the Tern.",
        "The Skua has 120 seats.",
        "The Tern has a cafe.",
    ]
    assert accepted(claims, [result]) == claims[:2]


def test_a_name_may_come_from_the_title_or_question_but_a_fact_may_not():
    chunk, claims = "The battery lasts nine hours.", ["The Orlo's battery lasts nine hours.", "The Orlo costs $40."]
    assert accepted(claims, [chunk], input="The Orlo costs $40. How long does its battery last?") == claims[:1]
    assert accepted(claims, [{"title": "Orlo manual", "text": chunk}]) == claims[:1]
