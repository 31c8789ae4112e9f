"""Reviewing in the report: what needs attention, marks and the labels that they become, links, and printing."""
# ruff: noqa: F811 (the tests' parameters name imported fixtures)

import csv
import re
from pathlib import Path

import pypdfium2
import pytest
from chromium import ODD, browser, drawn, press, reload, show, texts  # noqa: F401
from conftest import matching_spec, run, write
from fixed_scores import WrittenScores

import attrspec
from attrspec.data.tables.delimited import escape_cell
from attrspec.engine.context import Hooks

DOCS = [{"id": "battery", "text": "A charge lasts 40 hours."}, {"id": "care", "text": "Keep the lantern dry."}]
# Each claim's scores against the two documents. The checker is wrong about the second and the fourth.
SCORES = {
    "Lanterns run for 40 hours.": (0.9, 0.02),
    "Water is bad for lanterns.": (0.03, 0.4),
    "Lanterns can fly.": (0.02, 0.01),
    "Charging takes 40 hours.": (0.6, 0.02),
    "Shipping is free.": (0.2, 0.1),
}
CLAIMS = list(SCORES)
ANSWERS = [{"id": "q1", "output": " ".join(CLAIMS[:2])}, {"id": "q2", "output": " ".join(CLAIMS[2:])}]
REVIEWED = {"oracle": {"kind": "labels", "path": "reviewed.csv"}}


def graded_spec(records, attribution=None, **keys):
    """A spec whose evaluator reads SCORES from a table, and so gives graded scores with no model."""
    rows = [
        {"record": record["id"], "claim": claim, "source": doc["id"], "label": score}
        for record in records
        for claim, scores in SCORES.items()
        for doc, score in zip(DOCS, scores, strict=True)
        if claim in record["output"]
    ]
    write("scores.jsonl", rows)
    write("docs.jsonl", DOCS)
    evaluator = {"evaluator": {"kind": "labels", "path": "scores.jsonl"}}
    return matching_spec({"path": "docs.jsonl"}, evaluator | (attribution or {}), **keys)


def graded(records=ANSWERS, attribution=None, **keys):
    return run(graded_spec(records, attribution, **keys), records)


@pytest.fixture
def written_scores(monkeypatch):
    """Evaluators that need a model read their scores from the sources' texts."""
    build = Hooks.build_scorer

    def build_scorer(self, use, context):
        return build(self, use, context) if use.name in ("labels", "cited") else WrittenScores(use, None)

    monkeypatch.setattr(Hooks, "build_scorer", build_scorer)


def download(page):
    """Save the marks as reviewed.csv, and return its rows."""
    with page.expect_download() as event:
        page.get_by_role("button", name="Download labels").click()
    assert re.fullmatch(r"labels-\d{8}-\d{6}\.csv", event.value.suggested_filename)
    event.value.save_as("reviewed.csv")
    with Path("reviewed.csv").open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def cells(rows, *columns):
    return [tuple(row[column] for column in columns) for row in rows]


def listed(page):
    return texts(page, ".row .text")


@pytest.mark.parametrize("use_case", ["question_answering", "custom"])
def test_unsupported_statements_need_attention_with_the_most_doubtful_first(show, use_case):
    page = show(graded([*ANSWERS, {"id": "q3", "output": "I don't know."}], use_case=use_case), "")
    assert listed(page) == [CLAIMS[2], CLAIMS[4], CLAIMS[1], "I don't know."]
    assert texts(page, "h1 .badge") == ["nothing required"]
    page.get_by_label("Order").select_option("Nearest the cutoff")
    assert listed(page)[:3] == [CLAIMS[1], CLAIMS[4], CLAIMS[2]]


@pytest.mark.parametrize(
    ("requirement", "offenders"),
    [
        ("coverage(found) >= 0.9", [2, 4, 1]),
        ("count(found) == 0", [0, 3]),
        ("coverage(found) >= 0.1 and count(found) < 2", [3, 0]),
        ("precision(found) >= 0.9", [3]),
        ("recall(found) >= 0.9", [1]),
        ("valid_coverage(found) >= 0.9", [2, 4, 1, 3]),
    ],
)
def test_a_failed_requirement_leads_to_its_offenders(show, requirement, offenders):
    write("reviewed.csv", f"record,claim,source,label\nq1,{CLAIMS[0]},battery,1\nq1,{CLAIMS[1]},care,1\n")
    page = show(graded(attribution={"oracle": REVIEWED["oracle"] | {"complete": True}}, require=requirement), "")
    page.locator(".requirement.bad").get_by_role("link", name=f"Show {len(offenders)} statement").click()
    assert listed(page) == [CLAIMS[index] for index in offenders]


def test_min_coverage_leads_only_to_the_records_below_its_bound(show):
    hedged = {"id": "hedged", "output": f"{CLAIMS[0]} {CLAIMS[3]} I don't know."}
    records = [*ANSWERS, hedged, {"id": "refused", "output": "I don't know."}]
    page = show(graded(records, require="min_coverage(found) >= 0.5"), "")
    page.locator(".requirement.bad").get_by_role("link").click()
    assert texts(page, ".row .name") == ["q2", "q2", "refused"]


def test_regressions_lead_to_the_sentences_that_got_worse(show):
    before = [*ANSWERS, {"id": "q3", "output": CLAIMS[0]}]
    now = [
        {"id": "q1", "output": f"{CLAIMS[4]} {ANSWERS[0]['output']}"},
        ANSWERS[1],
        {"id": "q3", "output": "I don't know."},
    ]
    baseline = graded(before)

    def compared(records):
        spec = write("spec.yaml", graded_spec(records, require="regressions(found) == 0"))
        return show(attrspec.compile(spec).run(records, baseline=baseline), "")

    page = compared(now)
    assert listed(page) == [CLAIMS[4], CLAIMS[2], CLAIMS[4], CLAIMS[1], "I don't know."]
    assert "1 of 3 answers got worse, 1 undecided." in texts(page, "#baseline")[0]
    for section in (".requirement.bad", "#baseline"):
        page.locator(section).get_by_role("link").click()
        assert (listed(page), texts(page, ".row .name")) == ([CLAIMS[4], "I don't know."], ["q1", "q3"])
    press(page, "j")
    assert texts(page, ".change") == ["Statements without a source: 1 in the baseline, and 2 now."]

    page = compared([*ANSWERS, now[2]])
    page.locator(".requirement.doubtful").get_by_role("link").click()
    assert texts(page, ".row .aside") == ["q3 · It may be worse than in the baseline: it is now a refusal. "]


def test_where_a_source_is_the_fault_a_statement_without_one_needs_no_attention(show):
    page = show(graded(require="count(found) <= 2"), "#show=attention")
    assert texts(page, ".list") == ["Nothing needs attention."]


def test_marks_survive_a_reload_and_an_edit_and_are_the_next_runs_oracle(show):
    page = show(graded(use_case="question_answering"), "")
    press(page, "j", "r", "j", "w", "w", "j", "w")
    reload(page)
    assert (texts(page, ".chosen"), texts(page, ".row .marked")) == ([CLAIMS[1]], ["marked right"])
    page.get_by_role("link", name="2 supported").click()
    press(page, "j", "w", "j", "r")
    assert cells(download(page), "claim", "source", "label", "mark") == [
        (CLAIMS[0], "battery", "1", "right"),
        (CLAIMS[1], "care", "1", "wrong"),
        (CLAIMS[2], "battery", "0", "right"),
        (CLAIMS[2], "care", "0", "right"),
        (CLAIMS[3], "battery", "0", "wrong"),
    ]

    edited = [{"id": "q1", "output": " ".join(CLAIMS[1::-1])}, {"id": "q2", "output": " ".join(CLAIMS[:1:-1])}]
    result = graded(edited, REVIEWED, use_case="question_answering")
    assert (result.properties["precision(found)"], result.notes) == (0.5, [])
    assert [(miss["start"], miss["source"]) for miss in result.misses] == [(0, "care")]
    assert {finding["text"]: finding["verdict"] for finding in result.findings}[CLAIMS[3]] == "unsupported"
    page = show(result, "")
    assert listed(page) == [CLAIMS[4], CLAIMS[2], CLAIMS[1], CLAIMS[3]]
    assert texts(page, ".row .tag") == ["marked right", "marked wrong", "already labelled"]


def test_marks_choose_the_cutoff(show):
    records = [{"id": f"q{number}", "output": " ".join(CLAIMS[:3])} for number in range(4)]
    page = show(graded(records))
    press(page, *"jrjwjr" * len(records))
    download(page)
    calibration = attrspec.compile(write("spec.yaml", graded_spec(records, REVIEWED))).calibrate(records)
    assert 0.03 < calibration.cutoff < 0.4
    assert (calibration.properties["precision(found)"], calibration.properties["recall(found)"]) == (1, 1)


@pytest.mark.parametrize("use_case", ["question_answering", "custom"])
def test_marks_correct_the_next_run_in_both_directions_even_after_an_edit(show, use_case):
    page = show(graded(use_case=use_case))
    press(page, *"jjwjrjw")
    download(page)
    edited = [{"id": "q1", "output": " ".join(CLAIMS[1::-1])}, {"id": "q2", "output": " ".join(CLAIMS[:1:-1])}]
    spec = graded_spec(edited, use_case=use_case, require="coverage(corrected) >= 0.5")
    for kind in ("accepted", "rejected"):
        spec["attributions"][kind] = {"domain": "docs", "evaluator": REVIEWED["oracle"] | {"only": kind}}
    spec["attributions"]["corrected"] = "(found - rejected) or accepted"
    result = run(spec, edited)
    assert ({unit.text for unit in result.units if unit.sets["corrected"]}, result.notes) == (set(CLAIMS[:2]), [])
    page = show(result, "")
    assert (listed(page), texts(page, ".row .tag")) == ([CLAIMS[4], CLAIMS[2], CLAIMS[3]], ["already labelled"] * 2)
    press(page, *"jjj")
    assert (texts(page, ".correction"), texts(page, ".marking")) == (["rejected by your labels battery"], [])


def test_a_reviewer_can_say_which_source_supports_a_statement(show):
    page = show(graded(), "#show=attention&record=q2&unit=3")
    press(page, "w")
    page.get_by_label("battery supports it").uncheck()
    page.get_by_label("care supports it").check()
    page.get_by_label("Another source").press_sequentially("returns")
    reload(page)
    assert cells(download(page), "source", "label") == [("battery", "0"), ("care", "1"), ("returns", "1")]


def test_a_statement_that_no_source_matched_can_be_marked(show):
    records = [{"id": "q", "output": "Cats purr. Dogs bark. Owls hoot.", "sources": "Dogs woof."}]
    page = show(run(matching_spec(), records), "")
    press(page, "j", "r", "j", "w", "j", "w")
    page.get_by_label("The source that").fill("1")
    assert cells(download(page), "source", "label") == [("'*", "0"), ("'*", "1"), ("'1", "1")]
    assert [miss["start"] for miss in run(matching_spec(attribution=REVIEWED), records).misses] == [22]


@pytest.mark.parametrize("text", ['=HYPERLINK("x"),\n"y"', "007", "'tis", "TRUE", "Mar-1", "²", ODD])
def test_any_text_stays_text_in_the_labels_and_in_the_address(show, text):
    records = [{"id": text, "output": text, "sources": [{"id": text, "text": text}]}]
    keys = {"units": {"kind": "output", "skip": False}}
    page = show(run(matching_spec(**keys), records))
    press(page, "j")
    reload(page)
    press(page, "w")
    (row,) = download(page)
    assert cells([row], "record", "source") == [(escape_cell(text),) * 2] and row["claim"][0] == row["record"][0]
    result = run(matching_spec(attribution=REVIEWED, **keys), records)
    assert (result.properties["precision(found)"], result.notes) == (0, [])


def test_a_mark_does_not_outlive_the_source_that_was_judged(show):
    records = [{"id": "q", "output": "Cats purr.", "sources": "Cats purr."}]
    page = show(run(matching_spec(), records))
    press(page, "j", "r")
    download(page)
    result = run(matching_spec(attribution=REVIEWED), [records[0] | {"sources": "It is a myth: Cats purr."}])
    assert result.properties["precision(found)"] is None and "has changed since" in result.notes[0]
    assert show(result).locator(".download").is_hidden()


def test_a_fact_check_shows_its_dates_and_labels_what_refutes(show, written_scores):
    notices = [{"id": "old", "text": "contradiction=0.9", "date": "2020-01-02"}]
    nearly = [{"id": "near", "text": "entailment=0.4", "date": "2020-02-03"}]
    records = [{"output": "The pool is open.", "time": "2021-03-04", "sources": given} for given in (notices, nearly)]
    spec = matching_spec({"field": "sources", "trusted": True}, use_case="fact_checking")
    spec["attributions"] = {name: {"domain": "docs", "evaluator": name} for name in ("entailment", "contradiction")}
    page = show(run(spec, records), "")
    for date in ("2020-01-02", "2020-02-03"):
        press(page, "j", "r")
        assert texts(page, ".date")[:2] == ["claimed on 2021-03-04", f"dated {date}"]
        assert page.locator(".entry:has(.date) blockquote").first.is_visible()
    assert cells(download(page), "source", "label", "refutes") == [("old", "0", "1"), ("near", "0", "0")]
    spec["attributions"] = {name: definition | REVIEWED for name, definition in spec["attributions"].items()}
    result = run(spec, records)
    assert (result.properties["precision(contradiction)"], result.misses, result.notes) == (1, [], [])


def test_each_citation_shows_its_verdict_and_a_mark_disputes_only_the_wrong_one(show, written_scores):
    records = [{"output": "The pool is open [1][2].", "sources": ["entailment=0.9", "entailment=0.1"]}]
    spec = matching_spec(
        use_case="question_answering", require="count(cited - backed) == 0", waive={"harm-passes": "-"}
    )
    spec["attributions"] = {
        "cited": {"domain": "docs", "evaluator": "cited"},
        "backed": {"within": "cited", "evaluator": "entailment"},
        "supported": {"domain": "docs", "evaluator": "entailment"},
    }
    page = show(run(spec, records), "#show=requirement:1")
    press(page, "j", "w")
    assert texts(page, ".citations li") == ["[1] Source 1 supports it.", "[2] Source 2 does not support it."]
    assert (texts(page, ".faulty"), len(texts(page, "blockquote"))) == (["[2]"], 3)
    assert texts(page, ".assertion") == ["Is this right? Source 1 supports this; Source 2 does not."]
    assert cells(download(page), "source", "label") == [("'1", "1"), ("'2", "1")]


def test_a_share_shows_the_weights_behind_it(show, written_scores):
    write("rows.jsonl", [{"id": "ann", "text": "counterfactual_loss=3.61"}, {"id": "bob", "text": "Nothing."}])
    spec = matching_spec({"kind": "finetuning", "path": "rows.jsonl"}, {"evaluator": "counterfactual_loss"})
    spec |= {
        "use_case": "author_compensation",
        "model": {"training": {"base": "EleutherAI/pythia-70m", "data": "docs"}},
        "records": {"fields": {"weight": "requests"}},
        "waive": {"needs-requirement": "One run is enough here."},
    }
    page = show(run(spec, [{"id": f"r{n}", "output": "Bees hum.", "requests": n} for n in range(1, 8)]), "")
    assert texts(page, ".share") == ["100%", "0%"]
    assert texts(page, ".credit li")[::5] == ["record r7: requests 7 × effect 3.61 = 25.3", "other records: 10.8"]
    page.get_by_role("link", name="record r7").click()
    page.locator("#open .unit").click()
    assert "2 rows testedann37 times less likely without this rowcounterfactual_loss=3.61" in texts(page, ".set")[0]


def test_a_number_is_not_rounded_onto_its_bound(show):
    page = show(graded(require="coverage(found) >= 0.3334", records=ANSWERS[1:]))
    assert "33.3% of" in texts(page, ".requirement")[0]
    page = show(graded(require="coverage(found) <= 0.333", records=ANSWERS[1:]))
    assert "33.33% of" in texts(page, ".requirement.bad")[0]


def many_answers():
    return [{"id": f"q {number}&x=#", "output": " ".join(CLAIMS[:3])} for number in range(25)]


def test_links_back_and_reload_keep_the_filter_and_the_open_statement(show):
    page = show(graded(many_answers()), "")
    page.get_by_label("Search").press_sequentially("q 2")
    page.get_by_label("Show").select_option("Verdict: supported")
    page.locator(".row").last.click()
    link = page.url

    def state():
        values = [page.get_by_label(label).input_value() for label in ("Show", "Search")]
        return [*values, *texts(page, "#open h3, .chosen")]

    opened = ["verdict:supported", "q 2", "q 24&x=#", CLAIMS[0]]
    reload(page)
    assert state() == opened
    for earlier in (opened[:2], ["attention", "q 2"], ["attention", ""]):
        page.go_back()
        assert state() == earlier
    page.goto(link)
    drawn(page)
    assert state() == opened
    for address in ("#record=q+23%26x%3D%23&unit=2", "#show=verdict:supported&q=gone&record=q+23%26x%3D%23&unit=2"):
        show(Path("out/report.html"), address)
        assert state() == ["all", "", "q 23&x=#", CLAIMS[1]]
    show(Path("out/report.html"), "#show=constructor&order=x&page=99&record=gone&unit=-1")
    assert (state(), texts(page, "[role=status]")) == (["attention", ""], ["50 statements in 25 records, page 3 of 3."])


def test_stepping_turns_the_page_and_goes_on_after_closing(show):
    page = show(graded(many_answers()), "#show=attention&record=q+19%26x%3D%23&unit=3")
    press(page, "j")
    assert (texts(page, "#open h3"), "page 2 of 3" in texts(page, "[role=status]")[0]) == (["q 20&x=#"], True)
    page.locator("#open .unit").nth(1).click()
    press(page, "Escape", "j")
    assert texts(page, "#open h3, .chosen") == ["q 21&x=#", CLAIMS[2]]


@pytest.mark.parametrize("size", [(1200, 700), (360, 640)])
def test_evidence_opens_in_view_and_nothing_scrolls_inside_the_page(show, size):
    sentences = [f"Part {number} of the lantern is made of brass." for number in range(150)]
    record = {"input": "Why? " * 500, "output": " ".join(sentences), "sources": " ".join(sentences)}
    page = show(run(matching_spec(), [record]))
    page.set_viewport_size(dict(zip(("width", "height"), size, strict=True)))
    page.locator(".unit").nth(70).click()
    for step in (lambda: None, page.reload, lambda: press(page, *"jjjjj")):
        step()
        for selector in (".chosen", "mark"):
            box = page.locator(selector).bounding_box()
            assert 0 <= box["y"] <= size[1] - box["height"]
    scrolls = "(nodes) => nodes.filter((node) => /auto|scroll|hidden/.test(getComputedStyle(node).overflow)).length"
    assert page.locator("main :not(svg, select)").evaluate_all(scrolls) == 0
    assert page.evaluate("document.documentElement.scrollWidth") == size[0]


def test_printing_gives_every_listed_record_with_its_evidence(show):
    page = show(graded([*many_answers(), {"id": "flawless", "output": CLAIMS[0]}], require="coverage(found) > 0.9"), "")
    printed = " ".join(
        " ".join(sheet.get_textpage().get_text_range() for sheet in pypdfium2.PdfDocument(page.pdf())).split()
    )
    assert all(f"q {number}&x=#" in printed for number in range(25)) and "flawless" not in printed
    assert "coverage(found) > 0.9" in printed and "25 of 26 records" in printed
    assert [printed.count(doc["text"]) for doc in DOCS] == [75, 50]
    assert "Next page" not in printed and page.locator(".record").count() == 0
