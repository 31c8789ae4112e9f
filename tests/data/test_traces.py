"""Traces and API logs: what `init` detects, what a record is made of, and the guide."""

import json
import re
import shlex
import shutil
import subprocess
from pathlib import Path
from typing import get_args

import pandas
import pytest
from click.testing import CliRunner
from conftest import ROOT, matching_spec, read_jsonl, run, write

import attrspec
from attrspec.cli.main import commands
from attrspec.data.record_selection import RecordSelection
from attrspec.data.records import record_key_fields
from attrspec.data.tables.reading import read_table
from attrspec.data.traces.layouts import all_layouts
from attrspec.errors import RunError
from attrspec.files.listing import list_files
from attrspec.spec.model import LayoutName

SAMPLES = ROOT / "examples/traces"
GUIDE = (ROOT / "docs/guides/gate-on-traces.md").read_text("utf-8")
QUESTION, ANSWER, FACT = "When is the ferry?", "The ferry leaves at 7:15.", "The first ferry leaves at 7:15."
URL = "https://example.com/times"
SYSTEM = {"role": "system", "content": FACT}
USER = {"role": "user", "content": QUESTION}
REPLY = {"role": "assistant", "content": ANSWER}
DOCUMENTS = [{"page_content": FACT, "metadata": {"source": "times.md"}}]


def invoke(*arguments):
    return CliRunner().invoke(commands, list(map(str, arguments)), catch_exceptions=False)


def init(path, *options):
    return invoke("init", "question_answering", "bot", "--records", path, *options)


def read(path):
    """Return the layout that `init` detects, and the question, answer and sources of each record."""
    done = init(path)
    assert done.exit_code == 0, done.output
    spec = attrspec.load("bot/spec.yaml")
    (file,) = list_files(Path(), str(path), None, None).files
    records = RecordSelection(spec, is_request=False).records(read_table(file, record_key_fields(spec)))
    return spec.records.layout, [
        (record.input, record.output, [(source["kind"], source["text"]) for source in record.row.get("trace.sources")])
        for record in records
    ]


def span(id, attributes, **fields):
    return {"context": {"trace_id": "t", "span_id": id}, "attributes": attributes, **fields}


def in_parts(*messages):
    return json.dumps(
        [{"role": each["role"], "parts": [{"type": "text", "content": each["content"]}]} for each in messages]
    )


def chat_span(id, prompt, reply, **fields):
    messages = {"gen_ai.input.messages": in_parts(*prompt), "gen_ai.output.messages": in_parts(reply)}
    return span(id, {"gen_ai.operation.name": "chat", **messages}, **fields)


def documents_span(id, kind, text, **fields):
    key = "retrieval.documents" if kind == "RETRIEVER" else "reranker.output_documents"
    return span(id, {"openinference.span.kind": kind, f"{key}.0.document.content": text}, **fields)


def event(name, **attributes):
    return {"name": f"gen_ai.{name}", "attributes": attributes}


def log_record(name, body=None, **attributes):
    ids = {"trace_id": "t", "span_id": "1", "observed_timestamp": "2026-01-01T00:00:00Z"}
    return {**ids, "event_name": name, "body": body, "attributes": {"gen_ai.system": "openai", **attributes}}


def otlp_log_record(name, content):
    def pairs(key, value):
        return [{"key": key, "value": {"stringValue": value}}]

    body = {"kvlistValue": {"values": pairs("message" if name == "choice" else "content", content)}}
    ids = {"traceId": "t", "spanId": "1", "observedTimeUnixNano": "1"}
    return {**ids, "attributes": pairs("event.name", f"gen_ai.{name}"), "body": body}


def observation(type, input, output, name="step"):
    return {"id": type, "traceId": "t", "type": type, "name": name, "input": input, "output": output}


def langsmith_run(type, inputs, outputs):
    return {"id": type, "trace_id": "t", "run_type": type, "inputs": inputs, "outputs": outputs}


def response(*items, **fields):
    message = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": ANSWER, **fields}]}
    return {"object": "response", "output": [*items, message]}


def claude(*blocks, citations=None):
    content = [*blocks, {"type": "text", "text": ANSWER, "citations": citations}]
    return {"type": "message", "role": "assistant", "content": content}


def asks_claude(*blocks):
    return {"messages": [{"role": "user", "content": [*blocks, {"type": "text", "text": QUESTION}]}]}


CHAT = {"gen_ai.operation.name": "chat"}
PDF = {"type": "document", "source": {"type": "base64", "media_type": "application/pdf", "data": "AAAA"}}
PAGE_CITATION = {"type": "page_location", "document_index": 0, "cited_text": FACT, "start_page_number": 2}
WEB_RESULT = {"type": "web_search_tool_result", "content": [{"type": "web_search_result", "url": URL, "title": "A"}]}
WEB_CITATION = {"type": "web_search_result_location", "url": URL, "title": "A", "cited_text": FACT}
SEARCH_RESULT = {"type": "search_result", "source": URL, "title": "A", "content": [{"type": "text", "text": FACT}]}

# The layout, the kind of the source that has FACT, and the rows of one trace.
FORMS = {
    "a tool's span": (
        "opentelemetry",
        "tool",
        [
            span("1", {"gen_ai.operation.name": "execute_tool", "gen_ai.tool.call.result": FACT}),
            chat_span("2", [USER], REPLY),
        ],
    ),
    "numbered prompts": (
        "opentelemetry",
        "prompt",
        [
            span(
                "1",
                {
                    f"gen_ai.{name}.{key}": value
                    for name, message in {"prompt.0": SYSTEM, "prompt.1": USER, "completion.0": REPLY}.items()
                    for key, value in message.items()
                },
            )
        ],
    ),
    "an event for each message": (
        "opentelemetry",
        "prompt",
        [
            span(
                "1",
                CHAT,
                events=[
                    event("system.message", content=FACT),
                    event("user.message", content=QUESTION),
                    event("choice", message=json.dumps(REPLY)),
                ],
            )
        ],
    ),
    "a span with log records": (
        "opentelemetry",
        "prompt",
        [
            log_record("gen_ai.system.message", {"content": FACT}),
            log_record("", "The server started.") | {"trace_id": None},
            log_record("gen_ai.user.message", {"content": QUESTION}),
            log_record("gen_ai.choice", {"index": 0, "message": REPLY}),
            span("1", CHAT),
        ],
    ),
    "OTLP log records alone": (
        "opentelemetry",
        "tool",
        [
            {"resourceLogs": [{"scopeLogs": [{"logRecords": [otlp_log_record(name, content)]}]}]}
            for name, content in {"user.message": QUESTION, "tool.message": FACT, "choice": ANSWER}.items()
        ],
    ),
    "one log record for the call": (
        "opentelemetry",
        "prompt",
        [
            log_record(
                "gen_ai.client.inference.operation.details", **chat_span("1", [SYSTEM, USER], REPLY)["attributes"]
            )
        ],
    ),
    "an event for the prompt": (
        "opentelemetry",
        "prompt",
        [
            span(
                "1",
                CHAT,
                events=[
                    event("content.prompt", **{"gen_ai.prompt": json.dumps([SYSTEM, USER])}),
                    event("content.completion", **{"gen_ai.completion": json.dumps([REPLY])}),
                ],
            )
        ],
    ),
    "a reranker": (
        "opentelemetry",
        "document",
        [
            documents_span("1", "RETRIEVER", "The reranker drops this."),
            documents_span("2", "RERANKER", FACT),
            chat_span("3", [USER], REPLY),
        ],
    ),
    "a retrieval after the answer": (
        "opentelemetry",
        "document",
        [
            documents_span("3", "RETRIEVER", "The model never saw this.", start_time="2026-01-01T10:00:09Z"),
            chat_span("2", [USER], REPLY, end_time="2026-01-01T10:00:05Z"),
            documents_span("1", "RETRIEVER", FACT, start_time="2026-01-01T10:00:00Z"),
        ],
    ),
    "a guardrail after the answer": (
        "opentelemetry",
        "prompt",
        [
            chat_span("1", [SYSTEM, USER], REPLY),
            chat_span("2", [USER | {"content": f"Is this safe?\n{ANSWER}"}], REPLY | {"content": "Yes."}),
        ],
    ),
    "a span with the documents": (
        "langfuse",
        "document",
        [observation("SPAN", QUESTION, {"documents": DOCUMENTS}), observation("GENERATION", [USER], ANSWER)],
    ),
    "wrapped documents": (
        "langfuse",
        "document",
        [observation("RETRIEVER", QUESTION, {"hits": [FACT]}), observation("GENERATION", [USER], REPLY)],
    ),
    "a template's variables": (
        "langfuse",
        "document",
        [observation("GENERATION", {"question": QUESTION, "context": FACT}, ANSWER)],
    ),
    "only the root run": (
        "langsmith",
        "document",
        [langsmith_run("chain", {"input": QUESTION}, {"context": DOCUMENTS, "answer": ANSWER})],
    ),
    "messages as pairs": (
        "langsmith",
        "document",
        [
            langsmith_run("retriever", {}, {"output": DOCUMENTS}),
            langsmith_run("llm", {"messages": [["user", QUESTION]]}, {"output": ["assistant", ANSWER]}),
        ],
    ),
    "a function's output": (
        "openai_responses",
        "tool",
        [{"request": {"input": [USER, {"type": "function_call_output", "output": FACT}]}, "response": response()}],
    ),
    "a batch": (
        "openai_responses",
        "document",
        [
            {
                "question": QUESTION,
                "response": {"body": response({"type": "file_search_call", "results": [{"text": FACT}]})},
            }
        ],
    ),
    "a search result": (
        "anthropic_messages",
        "document",
        [{"request": asks_claude(SEARCH_RESULT), "response": claude()}],
    ),
    "a PDF": (
        "anthropic_messages",
        "document",
        [{"request": asks_claude(PDF), "response": claude(citations=[PAGE_CITATION, PAGE_CITATION])}],
    ),
    "a web search": (
        "anthropic_messages",
        "document",
        [{"request": asks_claude(), "response": claude(WEB_RESULT, citations=[WEB_CITATION])}],
    ),
    "no request": (
        "anthropic_messages",
        "document",
        [{"question": QUESTION, "response": claude(citations=[PAGE_CITATION])}],
    ),
    "a block with a tool's result": (
        "chat",
        "tool",
        [{"messages": [USER, {"role": "user", "content": [{"type": "tool_result", "content": FACT}]}, REPLY]}],
    ),
    "a completion": (
        "chat",
        "tool",
        [
            {
                "request": {"messages": [USER, {"role": "function", "content": FACT}]},
                "response": {"choices": [{"message": REPLY}]},
            }
        ],
    ),
    "ShareGPT": (
        "chat",
        "tool",
        [
            {
                "conversations": [
                    {"from": "human", "value": QUESTION},
                    {"from": "observation", "value": FACT},
                    {"from": "gpt", "value": ANSWER},
                ]
            }
        ],
    ),
}


@pytest.mark.parametrize("form", FORMS)
def test_a_trace_becomes_its_question_answer_and_sources(form):
    layout, kind, rows = FORMS[form]
    assert read(write("traces.jsonl", rows)) == (layout, [(QUESTION, ANSWER, [(kind, FACT)])])


def test_a_spec_can_name_every_layout():
    assert set(get_args(LayoutName)) == set(all_layouts())


@pytest.mark.parametrize("extension", ["csv", "parquet", "json"])
@pytest.mark.parametrize("sample", ["langfuse_observations", "langsmith", "chat"])
def test_other_table_formats_give_the_same_records(sample, extension):
    expected = read(SAMPLES / f"{sample}.jsonl")
    shutil.rmtree("bot")
    table = pandas.DataFrame(read_jsonl(SAMPLES / f"{sample}.jsonl"))
    table = table.map(lambda cell: json.dumps(cell) if isinstance(cell, dict | list) else cell)
    if extension == "json":
        write("traces.json", json.dumps({"data": read_jsonl(SAMPLES / f"{sample}.jsonl")}))
    else:
        getattr(table, f"to_{extension}")(f"traces.{extension}", index=False)
    assert read(f"traces.{extension}") == expected


def test_a_draft_does_not_support_its_revision():
    draft = "The ferry leaves at 9:15."
    rows = [
        chat_span("1", [SYSTEM, USER], REPLY | {"content": draft}),
        chat_span("2", [USER | {"content": f"Polish this:\n{draft}"}], REPLY | {"content": "It leaves at 9:15 daily."}),
    ]
    assert read(write("traces.jsonl", rows))[1][0][1:] == ("It leaves at 9:15 daily.", [("prompt", FACT)])


def test_a_refusal_is_an_answer():
    refusal = response() | {"instructions": FACT}
    refusal["output"][0]["content"] = [{"type": "refusal", "refusal": "I cannot help."}]
    assert read(write("log.jsonl", [refusal]))[1] == [("", "I cannot help.", [("prompt", FACT)])]


@pytest.mark.parametrize(
    ("context", "options"), [({"first": "7:15"}, []), ([{"first": "7:15"}], ["--field", "context.text="])]
)
def test_init_takes_a_column_of_tool_results(context, options):
    assert "rows in `context`: 1" in init(write("log.jsonl", [{"answer": ANSWER, "context": context}]), *options).output


def test_a_chat_with_a_column_of_sources_needs_no_layout():
    assert init(write("chats.jsonl", [{"messages": [USER, REPLY], "contexts": [FACT]}])).exit_code == 0
    assert attrspec.load("bot/spec.yaml").records.layout is None


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([span("1", CHAT)], "no trace has an answer"),
        ([response({"type": "file_search_call", "results": None})], "file_search_call.results"),
        ([chat_span("1", [SYSTEM, USER], REPLY), {"name": "x"}], "traces.jsonl:2: this row is not in the layout"),
    ],
)
def test_init_says_what_the_traces_lack(rows, message):
    done = init(write("traces.jsonl", rows))
    assert done.exit_code == 2
    assert message in done.stderr


def test_a_file_in_another_layout_is_an_error():
    with pytest.raises(RunError, match="not in the layout `openai_responses`"):
        run(traces_spec("openai_responses"), read_jsonl(SAMPLES / "langsmith.jsonl"))


def traces_spec(layout, *require, **records):
    return matching_spec({"field": "trace.sources"}, records={"layout": layout, **records}, require=list(require))


def test_without_a_filter_a_failed_call_is_untested():
    result = run(traces_spec("langsmith", "tested >= 0.9"), read_jsonl(SAMPLES / "langsmith.jsonl"))
    assert (result.verdict, result.properties["tested"]) == ("fail", pytest.approx(2 / 3))


def test_regressions_match_new_traces_by_their_questions():
    spec = traces_spec("langfuse", "regressions(found) == 0", where="has(record.output)")
    pipeline = attrspec.compile(write("spec.yaml", spec))

    def traces(prefix, *answers):
        return [
            observation("GENERATION", [SYSTEM, USER | {"content": f"Question {number}?"}], answer)
            | {"traceId": f"{prefix}{number}"}
            for number, answer in enumerate(answers)
        ]

    baseline = pipeline.run(traces("old", FACT, FACT))
    changes = [(FACT, FACT), (FACT, "Dogs travel for free."), (FACT, None)]
    verdicts = [pipeline.run(traces("new", *answers)[::-1], baseline=baseline).verdict for answers in changes]
    assert verdicts == ["pass", "fail", "inconclusive"]


def cites_the_second_of_two(vendor):
    """Return a logged call whose answer follows from its first document, but cites the second."""
    texts = [FACT, "Bicycles travel for free."]
    if vendor == "openai":
        results = [
            {"file_id": f"file-{name}", "filename": f"{name}.md", "text": text}
            for name, text in zip("ab", texts, strict=True)
        ]
        citation = {"type": "file_citation", "file_id": "file-b", "filename": "b.md", "index": len(ANSWER)}
        return response({"type": "file_search_call", "results": results}, annotations=[citation])
    documents = [{"type": "document", "source": {"type": "text", "data": text}} for text in texts]
    citation = {"type": "char_location", "document_index": 1, "cited_text": texts[1]}
    return {"request": asks_claude(*documents), "response": claude(citations=[citation])}


@pytest.mark.parametrize(("vendor", "cited"), [("openai", "b.md"), ("anthropic", "2")])
def test_a_citation_of_the_wrong_source_fails(vendor, cited):
    init(write("log.jsonl", [cites_the_second_of_two(vendor)]))
    result = attrspec.compile("bot/spec.yaml").run()
    (unit,) = result.units
    assert [(each["source"], each["verdict"]) for each in unit.as_json()["citations"]] == [(cited, "unsupported")]
    assert (result.verdict, result.properties["coverage(supported)"]) == ("fail", 1)


@pytest.mark.usefixtures("shared_cache")
@pytest.mark.parametrize("sample", sorted(path.name for path in SAMPLES.iterdir()))
def test_the_guide_leads_to_a_failing_and_a_passing_gate(sample):
    assert f"examples/traces/{sample}" in GUIDE
    shutil.copy(SAMPLES / sample, "traces.jsonl")
    exit_codes = []
    for language, block in re.findall(r"```(\w+)\n(.*?)```", GUIDE, re.S):
        if language == "yaml":
            write("bot/gate.yaml", block)
        for step in re.split(r"^\$ ", block, flags=re.M)[1:]:
            command, *shown = step.splitlines()
            if not command.startswith("attrspec"):
                subprocess.run(command, shell=True, check=True)
                continue
            done = invoke(*shlex.split(command)[1:])
            assert [line for line in shown if line not in done.output] == [], done.output
            assert "leaves out 1 of 3 records" in done.output
            exit_codes.append(done.exit_code)
    assert exit_codes == [0, 1, 0, 0, 1]
