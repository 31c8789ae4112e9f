"""`init`: the samples, and specs for the user's own files."""

import json
import os
from pathlib import Path

import pandas
import pytest
from click.testing import CliRunner
from conftest import ROOT, SMALL_LM, write
from hypothesis import given, settings
from hypothesis import strategies as st

import attrspec
from attrspec.cli.main import commands
from attrspec.init.starter import yaml_scalar
from attrspec.spec.use_cases import use_case_names
from attrspec.syntax.files import parse_document
from attrspec.syntax.tree import SpecFile

ANSWER, QUESTION = "Cats purr loudly.", "Do cats purr?"
RETRAINING = ("memorization", "gdpr_compliance", "author_compensation")
CHAT = [{"role": "user", "content": QUESTION}, {"role": "assistant", "content": ANSWER}]


def init(*arguments):
    return CliRunner().invoke(commands, ["init", *map(str, arguments)], catch_exceptions=False)


def found_in(folder):
    """What a run of a `custom` spec makes of the files."""
    units = attrspec.compile(Path(folder, "spec.yaml")).run().units
    return [(unit.text, [entry.source for entry in unit.sets["copied"]]) for unit in units]


@pytest.mark.parametrize("name", use_case_names())
def test_a_sample_comes_with_all_that_it_reads(name):
    assert init(name, "new/folder").exit_code == 0
    (spec,) = Path("new/folder").glob("spec.*")
    assert spec.read_text("utf-8") == (ROOT / "specs" / name / spec.name).read_text("utf-8")
    assert attrspec.compile(spec).estimate().units > 0


def test_a_sample_takes_another_model():
    write("my model/config.json", "{}")
    assert "trains its own model" in init("memorization", "new", "--model", "my model").stderr
    init("memorization", "new", "--base", "my model")
    assert attrspec.load("new/spec.yaml").model.training.base == "../my model"
    assert "uses no model" in init("custom", "--model", "my model").stderr


@pytest.mark.parametrize("name", ["memorization", "gdpr_compliance", "model_debugging"])
def test_model_is_always_the_fine_tune(name):
    write("rows.jsonl", [{"id": "a", "prompt": QUESTION, "completion": ANSWER}])
    write("answers.jsonl", [{"input": QUESTION, "output": ANSWER}])
    write("models/base/config.json", "{}")
    write("models/tuned/config.json", '{"tuned": true}')
    write("models/adapter/adapter_config.json", '{"base_model_name_or_path": "models/base"}')
    options = ["--records", "answers.jsonl", "--sources", "rows.jsonl", *["--erased", "id=a"] * ("gdpr" in name)]

    def models(folder, *more):
        done = init(name, folder, *options, *more)
        if done.exit_code:
            return done.stderr
        model = attrspec.load(f"{folder}/spec.yaml").model
        return model.name, model.training and model.training.base

    if name == "model_debugging":
        assert models("a", "--model", "./models/tuned") == ("../models/tuned", None)
        assert "trains nothing" in models("b", "--model", "./models/tuned", "--base", "./models/base")
        return
    assert "give it as `--base NAME`" in models("a", "--model", "./models/tuned")
    assert "the same model as `--model`" in models("a", "--model", "./models/tuned", "--base", "./models/tuned")
    assert "this is an adapter" in models("a", "--base", "./models/adapter")
    assert models("a", "--model", "./models/tuned", "--base", "./models/base") == ("../models/tuned", "../models/base")
    assert models("b", "--model", "./models/adapter") == ("../models/adapter", "../models/base")
    assert models("c", "--base", "./models/base") == (None, "../models/base")


@pytest.mark.parametrize(
    ("row", "unused"),
    [
        ({"prompt": QUESTION, "completion": ANSWER, "label": False}, None),
        ({"prompt": QUESTION, "completion": ANSWER, "label": "pets"}, "`label`"),
        ({"instruction": QUESTION, "output": ANSWER, "system": "Be brief.", "history": [["Hi", "Hello"]]}, None),
        ({"question": QUESTION, "response": ANSWER}, None),
        ({"messages": CHAT, "tools": [{"name": "search"}], "system": "Be brief."}, "`system`"),
    ],
)
def test_only_columns_that_training_ignores_are_called_unused(row, unused):
    write("rows.jsonl", [row])
    output = init("extraction", "new", "--sources", "rows.jsonl", "--records", write("r.csv", "output\nCats.")).output
    notes = [line.partition(": ")[2] for line in output.splitlines() if "not used in" in line]
    assert "wrote" in output and notes == ([unused] if unused else [])


def test_nothing_is_overwritten():
    write("summaries.jsonl", "mine")
    done = init("custom")
    assert (done.exit_code, "overwrites nothing" in done.stderr) == (2, True)
    write("other/verses", "a file where a folder would go")
    assert init("extraction", "other").exit_code == 2
    assert sorted(map(str, Path().rglob("*"))) == ["other", str(Path("other/verses")), "summaries.jsonl"]
    assert Path("summaries.jsonl").read_text() == "mine"


@pytest.mark.parametrize("name", use_case_names())
def test_every_use_case_has_a_design_for_own_files(name):
    write(
        "data/records.jsonl",
        [{"question": QUESTION, "answer": ANSWER * 4, "gold": "No.", "date": "2026-02-01", "docs": [ANSWER]}],
    )
    rows = [{"body": f"{ANSWER} It is number {id} of them.", "author": id, "date": "2026-01-01"} for id in "ab"]
    write("data/rows.jsonl", rows)
    options = ["--records", "data/records.jsonl", "--sources", "data/rows.jsonl"]
    if name not in ("custom", "extraction", "fact_checking", "question_answering"):
        options += ["--base" if name in RETRAINING else "--model", SMALL_LM]
    done = init(name, "new", *options, *["--erased", "author=a"] * (name == "gdpr_compliance"))
    assert "output is the column `answer`" in done.stdout
    if name == "gdpr_compliance":
        assert "`author`" not in done.stdout
    assert ("expected is the column `gold`" in done.stdout) == (name.endswith(("_debugging", "_poisoning")))
    assert attrspec.check("new/spec.yaml") == []
    assert CliRunner().invoke(commands, ["fmt", "--diff", "new"]).stdout.count("@@") == 0
    assert attrspec.compile("new/spec.yaml").estimate().sources.get("sources", 1) > 0
    assert (attrspec.load("new/spec.yaml").domains["sources"].as_of == "date") == (name == "fact_checking")


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("memorization", ["--sources", "rows.jsonl"]),
        ("extraction", ["--sources", "rows.jsonl"]),
        ("gdpr_compliance", ["--sources", "rows.jsonl", "--erased", "gone.csv"]),
        ("document_generation", ["--sources", "note.txt", "--records", "asked.jsonl"]),
        ("human_ai_collaboration", ["--records", "noted.jsonl"]),
        ("question_answering", ["--records", "noted.jsonl"]),
    ],
)
def test_a_model_writes_what_the_files_lack(name, options):
    write("rows.jsonl", [{"id": "a", "prompt": QUESTION, "completion": ANSWER}])
    write("note.txt", ANSWER)
    write("gone.csv", "id\na\n")
    write("asked.jsonl", [{"question": QUESTION}])
    write("noted.jsonl", [{"question": QUESTION, "notes": [ANSWER]}])
    init(name, *options, "--base" if name in RETRAINING else "--model", SMALL_LM)
    assert attrspec.check("spec.yaml") == []
    assert attrspec.compile("spec.yaml").estimate().work.calls > 0


@pytest.mark.parametrize(
    ("file", "content", "asked"),
    [
        (
            "ragas.jsonl",
            [{"user_input": QUESTION, "response": ANSWER, "reference": "No.", "retrieved_contexts": [ANSWER]}],
            1,
        ),
        ("old.jsonl", [{"question": QUESTION, "answer": ANSWER, "ground_truth": "No.", "contexts": [ANSWER]}], 1),
        (
            "eval.jsonl",
            [{"input": QUESTION, "actual_output": ANSWER, "context": ["No."], "retrieval_context": [ANSWER]}],
            1,
        ),
        (
            "alce.jsonl",
            [{"question": QUESTION, "answer": "No.", "output": ANSWER, "docs": [{"title": "", "text": ANSWER}]}],
            1,
        ),
        (
            "chain.jsonl",
            [{"query": QUESTION, "result": {"answer": ANSWER, "documents": [{"page_content": ANSWER}]}}],
            1,
        ),
        ("run.json", json.dumps({"args": {}, "data": [{"question": QUESTION, "output": ANSWER, "docs": [ANSWER]}]}), 1),
        ("share.jsonl", [{"conversations": [{"from": "gpt", "value": ANSWER}], "context": ANSWER}], 0),
        ("chat.jsonl", [{"conversation": CHAT, "context": ANSWER}], 0),
        (
            "log.jsonl",
            [{"request": {"messages": CHAT[:1]}, "response": {"choices": [{"message": CHAT[1]}]}, "docs": [ANSWER]}],
            1,
        ),
        ("sheet.csv", f"\ufeffOur bot\r\nQuestion;Model Answer;Contexts\r\n{QUESTION};{ANSWER};['{ANSWER}']\r\n", 1),
    ],
)
def test_the_files_of_other_tools(file, content, asked):
    done = init("custom", "new", "--records", write(file, content))
    assert done.stdout.count("input is the column") == asked
    assert found_in("new") == [(ANSWER, ["1"])]


CITED_BLOCK = {"type": "text", "text": "Cats purr.", "citations": [{"type": "char_location", "document_index": 0}]}


@pytest.mark.parametrize(
    "output", ["Cats purr [1].", "Cats purr ##0$$.", [{"role": "assistant", "content": [CITED_BLOCK]}]]
)
def test_citations_are_audited_where_outputs_have_them(output):
    init("question_answering", "--records", write("a.jsonl", [{"output": output, "docs": [ANSWER]}]))
    assert "count(cited - backed_by_citation) == 0" in attrspec.load("spec.yaml").require


def test_a_bot_that_cites_only_sometimes_need_not_cite_each_statement():
    records = [{"output": output, "docs": [ANSWER]} for output in ("Cats purr [1].", "Cats purr.")]
    init("question_answering", "--records", write("a.jsonl", records))
    assert attrspec.load("spec.yaml").require == [
        "coverage(supported) >= 0.8",
        "count(cited - backed_by_citation) == 0",
    ]
    assert attrspec.check("spec.yaml") == []


@pytest.mark.parametrize(
    ("record", "domain", "references"),
    [
        ({"output": "Cats purr [1].", "retrieved_files": "cats.md; dogs.md"}, "sources", "retrieved_files"),
        ({"output": "Cats purr [1].", "sources": [{"source": "docs/pets/cats.md"}]}, "sources", "sources"),
        ({"output": "Cats purr (cats.md, p. 1)."}, "sources", None),
        ({"output": "Cats purr [1].", "contexts": [ANSWER]}, "context", None),
    ],
)
def test_citations_of_a_folder_are_audited(record, domain, references):
    write("docs/pets/cats.md", ANSWER)
    write("docs/dogs.md", "Dogs bark.")
    init("question_answering", "--records", write("a.jsonl", [record]), "--sources", "docs")
    spec = attrspec.load("spec.yaml")
    assert (spec.attributions["cited"].domain, spec.domains["sources"].references) == (domain, references)
    assert "coverage(backed_by_citation) >= 0.8" in spec.require
    assert attrspec.check("spec.yaml") == []


def test_a_teams_use_case():
    needs = {"refutes": "a patient must hear\nrequire: []"}
    write("team/ours.yaml", {"title": "an\nanswer", "extends": "question_answering", "needs": needs, "trusted": True})
    records = write("a.jsonl", [{"output": ANSWER, "docs": [ANSWER]}])
    assert init("team/ours.yaml", "new", "--records", records).exit_code == 0
    spec = attrspec.load("new/spec.yaml")
    assert (spec.use_case, spec.name, "refuted" in spec.attributions) == ("../team/ours.yaml", "ours", True)
    assert attrspec.check("new/spec.yaml") == []
    assert "has no sample" in init("team/ours.yaml").stderr
    assert "cannot read the use case" in init("theirs.yaml", "--records", records).stderr


@pytest.mark.parametrize(
    ("name", "rows", "options", "message"),
    [
        ("custom", [{"answer": "a", "response": "b"}], [], "could be in any of `answer`, `response`"),
        ("custom", [{"said": "a"}], [], "--field output=COLUMN"),
        ("custom", "said,asked\na,b\n", [], "--field output=COLUMN"),
        ("custom", [{"said": "a"}], ["--field", "output=sayd"], "did you mean `said`?"),
        ("custom", [{"said": "a"}], ["--field", "outptu=said"], "did you mean `output`?"),
        ("custom", [{"answer": "a"}], [], "--field context=COLUMN`, or give `--sources PATH`"),
        ("custom", [{"answer": "a", "docs": [{"words": "a"}]}], [], "--field context.text=COLUMN"),
        ("custom", [{"answer": "a", "docs": "a"}, {"docs": "a"}], [], "records.jsonl:2: no field `answer`"),
        ("custom", [{"answer": "a", "docs": "a", "n": 1}], ["--field", "weight=n"], "no use for `weight`"),
        ("custom", [{"question": "a", "said": "b c", "docs": "a"}], ["--model", SMALL_LM], "could be in `said`"),
        ("custom", [{"input": "a", "output": "b", "docs": "a"}], ["--model", SMALL_LM, "--field", "output="], "rename"),
        ("custom", [{"answer": "a", "sources": ["a.pdf"]}], [], "has the names of files, not their texts"),
        ("custom", [], [], "no rows"),
        ("costum", [], [], "did you mean `custom`?"),
        ("document_generation", [], [], "--model NAME"),
        ("memorization", [], [], "--sources PATH"),
    ],
)
def test_it_asks_where_it_cannot_tell(name, rows, options, message):
    file = write("records.jsonl" if isinstance(rows, list) else "records.csv", rows)
    done = init(name, "new", "--records", file, *options)
    assert (done.exit_code, message in done.stderr, Path("new").exists()) == (2, True, False), done.stderr


@pytest.mark.parametrize("ending", ["parquet", "xlsx", "json"])
def test_tables_from_pandas(ending):
    tables = {
        "records": {"Question": [QUESTION], "Answer": [ANSWER]},
        "sources": {"doc_id": ["d1"], "content": [ANSWER]},
    }
    for name, columns in tables.items():
        getattr(pandas.DataFrame(columns), f"to_{ending.replace('xlsx', 'excel')}")(f"{name}.{ending}")
    init("custom", "--records", f"records.{ending}", "--sources", f"sources.{ending}")
    assert found_in(".") == [(ANSWER, ["d1"])]


@pytest.mark.skipif(os.name == "nt", reason="these are no file names there")
def test_names_and_paths_stay_text():
    column, file = "a: {b}, #c\nrequire: [] {{ 1 }}\x1b", "in [1]/no: 'x' #1.jsonl"
    write(file, [{column: ANSWER, "null": "r1"}])
    write("in [1]/~docs/a.txt", ANSWER)
    os.chdir("in [1]")
    options = ["--records", Path(file).name, "--sources", "./~docs/*.txt", "--field", f"output={column}"]
    done = init("custom", "../new", *options, "--field", "id=null")
    assert "\x1b" not in done.stdout
    assert found_in("../new") == [(ANSWER, ["in [1]/~docs/a.txt"])]
    assert attrspec.load("../new/spec.yaml").records.fields.id == "null"


@settings(max_examples=200)
@given(st.text(min_size=1) | st.text("01.-_:e/@~ nulYN'", min_size=1))
def test_any_text_is_written_as_itself(text):
    document = parse_document(SpecFile(Path("spec.yaml"), f"a: {yaml_scalar(text)}\nb: {{c: {yaml_scalar(text)}}}\n"))
    assert document.root.plain() == {"a": text, "b": {"c": text}}


def test_nothing_is_written_among_the_sources():
    write("docs/a.md", ANSWER)
    write("records.jsonl", [{"output": ANSWER}])
    options = "--records", "records.jsonl", "--sources", "docs"
    assert "all of which is read as data" in init("custom", "docs", *options).stderr
    assert init("custom", *options).exit_code == 0
    done = CliRunner().invoke(commands, ["run", "spec.yaml", "--out", "docs/out"])
    assert "all of which is read as data" in done.stderr
    write("docs/empty.csv", "text\n")
    assert sorted(path.name for path in Path("docs").iterdir()) == ["a.md", "empty.csv"]
    assert any("tables with no rows" in note for note in attrspec.compile("spec.yaml").run().notes)
