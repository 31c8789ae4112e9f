import http.client
import json
import queue
import re
import signal
import socket
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from unittest import mock

import jsonschema
import pytest
import tiny
import transformers as hf
from click.testing import CliRunner
from conftest import ROOT, SMALL_NLI, completion, matching_spec, read_jsonl, write

import attrspec
from attrspec.cli.main import commands
from attrspec.data import domains
from attrspec.errors import RunError
from attrspec.files.opening import DataFile
from attrspec.models import checkpoints
from attrspec.models.encoders import encoder as encoders
from attrspec.models.gradients import influence
from attrspec.models.lm import generation, training
from attrspec.models.lm import weights as language
from attrspec.server import answering
from attrspec.server.access import listen
from attrspec.server.batching import Batcher
from attrspec.server.limits import Limits
from attrspec.server.server import Server
from attrspec.spec.values import ModelName

TOKEN = "a-token-for-the-tests"
JSON = {"Content-Type": "application/json"}
GOOD = {"output": "The ferry leaves at nine.", "sources": ["The ferry leaves at nine."]}
FACTS = [f"Shelf {number} holds jars of {fruit}." for number, fruit in enumerate(["plums", "pears", "figs", "limes"])]


def call(port, body=None, headers=JSON, path="/attribute"):
    """A POST if there is a body. Gives the response, with what it holds as `json` or `text`."""
    with closing(http.client.HTTPConnection("127.0.0.1", port, timeout=120)) as connection:
        data = json.dumps(body) if isinstance(body, dict | list) else body
        connection.request("GET" if body is None else "POST", path, data, headers)
        response = connection.getresponse()
        response.text = response.read().decode(errors="replace")
    response.json = json.loads(response.text) if "json" in response.headers["Content-Type"] else None
    return response


@contextmanager
def starting(spec, token=None, cache=True, **limits):
    """The port, and a queue that gets an item when the server is ready."""
    path = write("private/spec.yaml", spec).absolute() if isinstance(spec, dict) else spec
    server, ready = Server(attrspec.compile(path, cache=cache), token, Limits(**limits)), queue.Queue()
    listener = listen("127.0.0.1", 0, token)
    with ThreadPoolExecutor(1) as pool:
        port, running = listener.getsockname()[1], pool.submit(server.run, listener, ready.put)
        running.add_done_callback(ready.put)
        try:
            yield port, ready
        finally:
            server.stop()
            running.result()


@contextmanager
def serving(spec, **options):
    with starting(spec, **options) as (port, ready):
        ready.get()
        yield port


def until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


@pytest.fixture
def together(monkeypatch):
    """Sends each body from a client of its own, and has all of them answered in one batch."""

    def send(port, bodies):
        answer, submit, release, submitted = answering.Attributor._together, Batcher.submit, threading.Event(), []
        sizes = []

        def held(self, requests, execution):
            sizes.append(len(requests))
            release.wait(60)
            return answer(self, requests, execution)

        with monkeypatch.context() as patch, ThreadPoolExecutor(len(bodies) + 1) as pool:
            patch.setattr(answering.Attributor, "_together", held)
            patch.setattr(Batcher, "submit", lambda *given: (submit(*given), submitted.append(1))[0])
            pool.submit(call, port, [])
            until(lambda: sizes)
            responses = pool.map(lambda body: call(port, body), bodies)
            until(lambda: len(submitted) > len(bodies))
            release.set()
            responses = list(responses)
        send.runs = sizes[1:]
        return responses

    return send


def from_the_cli(spec, records):
    """As the server would answer, less the notes."""
    arguments = ["run", str(spec), "--records", str(write("records.jsonl", records)), "--out", "out", "--no-cache"]
    done = CliRunner().invoke(commands, arguments)
    assert done.exit_code in (0, 1), done.output
    findings = [line for line in json.loads(Path("out/summary.json").read_text())["findings"] if "record" in line]
    lines = {"attributions": read_jsonl("out/attributions.jsonl"), "skipped": read_jsonl("out/skipped.jsonl")}
    ids = [str(record.get("id", number)) for number, record in enumerate(records, 1)]
    return [
        {"id": id}
        | {
            kind: [line for line in kind_lines if line["record"] == id]
            for kind, kind_lines in (lines | {"findings": findings}).items()
        }
        for id in ids
    ]


def without_notes(answers):
    """Keeps what a run's files have for each record, which is neither notes nor verdicts."""
    return [{key: answer[key] for key in ("id", "attributions", "skipped", "findings")} for answer in answers]


def close_to(value):
    """Padding moves the last digits of a model's scores."""
    if isinstance(value, dict):
        return {key: close_to(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(close_to, value))
    return pytest.approx(value, rel=1e-3, abs=1e-4) if isinstance(value, float) else value


def test_a_request_of_spans_gets_an_answer_for_each_trace():
    spec = matching_spec({"field": "trace.sources"}, records={"layout": "langsmith", "where": "has(record.output)"})
    runs = read_jsonl(ROOT / "examples/traces/langsmith.jsonl")
    with serving(spec) as port:
        answers = call(port, runs).json
        refused = call(port, [row for row in runs if row["trace_id"].endswith("30")])
    expected = [unit.as_json() for unit in attrspec.compile("private/spec.yaml").run(runs).units]
    assert [unit for answer in answers for unit in answer["attributions"]] == json.loads(json.dumps(expected))
    assert [len(answer["attributions"]) for answer in answers] == [2, 2]
    assert "leaves out 1 of 3 records" in answers[0]["notes"][-1]
    assert refused.status == 422
    assert "no record meets `records.where`" in refused.json["error"]["message"]


def test_clients_with_the_same_ids_or_none_get_the_answers_of_the_cli(together):
    write("private/facts.jsonl", [{"id": f"s{n}", "text": fact, "not_for": f"r{n}"} for n, fact in enumerate(FACTS)])
    domain = {"path": "facts.jsonl", "where": "source.not_for != record.id"}
    spec = matching_spec(domain, {"relevance": {"function": "bm25", "top": 2}}, use_case="question_answering")
    bodies = [
        [
            {"output": f"# Stock\n\n{FACTS[n % 4]} Client {n} likes 🍐."} | ({"id": "r1"} if n % 3 else {}),
            {"output": ["", "I cannot help with that.", FACTS[2]][n % 3]},
        ]
        for n in range(16)
    ]
    with serving(spec) as port:
        responses = together(port, bodies)
        single = call(port, bodies[0][0]).json
    assert together.runs == [16]
    for body, response in zip(bodies, responses, strict=True):
        assert without_notes(response.json) == from_the_cli("private/spec.yaml", body)
    assert single == responses[0].json[0]
    assert [finding["verdict"] for finding in single["findings"]] == ["supported", "unsupported"]
    assert responses[1].json[0]["findings"][0]["verdict"] == "unsupported"
    assert responses[0].json[1]["notes"] == ["there is nothing to attribute"]


def test_sixteen_clients_of_a_real_model_get_the_answers_of_the_cli(together, monkeypatch):
    write("private/facts.jsonl", [{"text": fact, "date": "2024-01-01"} for fact in FACTS])
    sets = {
        name: {
            "domain": "docs",
            "evaluator": {"kind": kind, "model": SMALL_NLI},
            "relevance": {"function": "bm25", "top": top},
        }
        for name, kind, top in (("backed", "entailment", 2), ("denied", "contradiction", 1))
    }
    spec = matching_spec({"path": "facts.jsonl", "trusted": True}, use_case="fact_checking", attributions=sets)
    fruits = ["plums", "pears", "figs", "limes"]
    records = [{"id": f"c{n}", "output": f"There are {fruits[n // 4]} on shelf {n % 4}."} for n in range(16)]
    with serving(spec) as port, monkeypatch.context() as patch:
        patch.setattr(encoders, "load_network", None)
        answers = [response.json for response in together(port, records)]
    assert together.runs == [16]
    assert without_notes(answers) == close_to(from_the_cli("private/spec.yaml", records))
    assert {"supported", "refuted"} <= {answer["findings"][0]["verdict"] for answer in answers}
    assert not list(Path("cache").rglob("*.sqlite"))


def test_each_answer_gets_the_verdict_of_a_run_on_it_alone(together):
    live = ["coverage(found) >= 0.6", "precision(found) == 1"]
    spec = matching_spec(None, {"oracle": "cited"}, use_case="question_answering", require=live)
    cited = f"{FACTS[0]} [1]"
    outputs = [cited, f"{cited} Shelf 9 is empty.", "I cannot help with that.", ""]
    records = [*({"output": output, "sources": FACTS} for output in outputs), {"output": FACTS[0], "sources": []}]
    with serving(spec | {"require": [f"{live[0]} and regressions(found) == 0", live[1], "seconds < 99"]}) as port:
        answers = [response.json for response in together(port, records)]
    assert [answer["verdict"] for answer in answers] == ["pass", "fail", *["inconclusive"] * 3]
    assert answers[0]["untested_requirements"] == ["regressions(found) == 0", "seconds < 99"]
    alone = attrspec.compile(attrspec.Spec(**spec))
    for answer, record in zip(answers, records, strict=True):
        assert answer["requirements"] == json.loads(json.dumps(alone.run([record]).summary()["requirements"]))


@pytest.mark.parametrize("require", [[], ["tested == 1", "regressions(found) == 0"]])
def test_an_answer_does_not_pass_if_nothing_is_required_of_its_sources(require):
    with serving(matching_spec(require=require)) as port:
        assert call(port, GOOD).json["verdict"] == "inconclusive"


def test_a_stored_domain_is_served_as_it_was_at_the_start(monkeypatch):
    monkeypatch.setattr(domains, "STORED_BYTES", 0)
    write("private/facts.jsonl", [{"text": fact} for fact in FACTS])
    spec = matching_spec({"path": "facts.jsonl", "split": "sentence"}, {"evaluator": "cited"})
    records = [{"output": f"{FACTS[1][:-1]} [2]."}]
    expected = from_the_cli(write("private/spec.yaml", spec), records)
    for _ in ("built", "from the cache"):
        with serving(spec) as port:
            moved = Path("private/facts.jsonl").rename("moved.jsonl")
            assert without_notes(call(port, records).json) == expected
            moved.rename("private/facts.jsonl")
    assert expected[0]["attributions"][0]["sets"]["found"]


def test_an_oracle_marks_the_pairs_as_it_does_in_a_run():
    spec = matching_spec(None, {"evaluator": "cited", "oracle": "exact_match"}, use_case="question_answering")
    records = [{"output": f"{FACTS[0][:-1]} [{number}].", "sources": FACTS} for number in (1, 2, 9)]
    with serving(spec) as port:
        answers = call(port, records).json
    assert without_notes(answers) == from_the_cli("private/spec.yaml", records)
    assert [answer["findings"][0]["verdict"] for answer in answers] == ["supported", "unsupported", "miscited"]


def test_a_table_of_labels_is_read_once_and_sees_each_client_s_own_ids(together):
    labels = write("private/labels.csv", "record,source,label\na,1,1\n")
    with serving(matching_spec(None, {"evaluator": {"kind": "labels", "path": "labels.csv"}})) as port:
        labels.write_text("record,source,label\nb,1,1\n")
        responses = together(port, [GOOD | {"id": id} for id in "aba"])
    assert [len(response.json["attributions"][0]["sets"]["found"]) for response in responses] == [1, 0, 1]


def test_a_bad_record_fails_only_its_request_and_shows_no_path(together):
    spec = matching_spec({"field": "sources", "where": "record.plan == 'pro'"})
    good = GOOD | {"plan": "pro"}
    faults = {
        "no field `output`": [good, {"answer": "x"}],
        "already used at record 1": [good | {"id": 1}, good | {"id": 1}],
        "no field `sources`": [good, {"output": "Yes it is.", "plan": "pro"}],
        "`where` in the spec reads it": [good, GOOD],
    }
    with serving(spec) as port:
        responses = together(port, [good, *faults.values(), good])
    assert [response.status for response in responses] == [200, 422, 422, 422, 422, 200]
    assert responses[0].json == responses[-1].json
    for cause, response in zip(faults, responses[1:], strict=False):
        assert response.json["error"]["place"] == "record 2"
        assert cause in response.text
        assert "private" not in response.text


def test_a_field_that_cannot_be_compared_is_the_record_s_fault():
    write("private/facts.jsonl", [{"text": "x", "level": 3}])
    with serving(matching_spec({"path": "facts.jsonl", "where": "source.level < record.level"})) as port:
        response = call(port, [GOOD | {"level": 4}, GOOD | {"level": "high"}])
    assert (response.status, response.json["error"]["place"]) == (422, "record 2")


def test_a_fault_in_the_server_s_data_goes_to_its_log(caplog):
    write("private/facts.jsonl", [{"text": "x", "plan": "pro"}])
    with serving(
        matching_spec({"path": "facts.jsonl", "where": "source.plan == record.plan and source.secret"})
    ) as port:
        assert call(port, GOOD | {"plan": "free"}).json["notes"] == ["`docs` has no sources"]
        response = call(port, GOOD | {"plan": "pro"})
    assert response.status == 500
    assert "facts.jsonl" not in response.text
    assert "facts.jsonl:1: no field `secret`" in caplog.text


def test_malformed_and_oversized_requests_are_refused_and_the_server_goes_on():
    def field(text):
        return b'{"output": "x", "sources": [], "more": %s}' % text

    cases = [
        (b"", 400, "line 1, column 1"),
        (b'{"output": "x",\n}', 400, "line 2, column 1"),
        (field(b'"caf\xe9"'), 400, "byte 44"),
        (field(b'["\\ud83d"]'), 400, "`more.0` has a lone surrogate"),
        (field(b'"\xed\xa0\xbd"'), 400, "lone surrogate"),
        (field(b'{"\\ud83d": 1}'), 400, "lone surrogate"),
        (field(b"NaN"), 400, "`more` is not a finite number"),
        (field(b"1e999"), 400, "not a finite number"),
        (field(b"9" * 5000), 400, "digits"),
        (field(b"[" * 150 + b"]" * 150), 400, "nests too deeply"),
        (b"[" * 9000, 400, "nests too deeply"),
        (b'{"output": "x", "output": "y"}', 400, "`output` is given twice"),
        (b"null", 422, "a record is an object"),
        ([GOOD, "text"], 422, "record 2"),
        (GOOD | {"output": {"a": 1}}, 422, "not a text"),
        ([GOOD] * 4, 413, "a request may have 3"),
        (GOOD | {"sources": ["x" * 101]}, 413, "`sources.0` has 101 characters"),
        (b" " * 20_000_000, 413, "more than 10,000 bytes"),
        (iter([b" " * 6000] * 3000), 413, "more than 10,000 bytes"),
    ]
    with serving(matching_spec(), body=10_000, records=3, text=100) as port:
        expected = call(port, GOOD).json
        for body, status, cause in cases:
            response = call(port, body, JSON | {"Connection": "close"})
            assert (response.status, cause in response.text) == (status, True), (cause, response.text)
            assert call(port, GOOD).json == expected
        text = json.dumps(GOOD)
        for body in (text.encode("utf-8-sig"), text.encode("utf-16"), iter([text[:9].encode(), text[9:].encode()])):
            assert call(port, body).json == expected
        assert call(port, []).json == []
        assert call(port, GOOD, JSON | {"Connection": "Upgrade", "Upgrade": "h2c"}).json == expected
        with suppress(ConnectionError):
            assert call(port, GOOD, JSON | {"Cookie": "x" * 1_000_000}).status in (400, 431)
        assert call(port, GOOD, JSON | {"Content-Encoding": "gzip"}).status == 415
        assert [call(port, path=path).json["error"]["message"] for path in ("/", "/attribute")] == [
            "not found",
            "method not allowed",
        ]


def test_a_body_that_stalls_gives_up_its_place():
    with serving(matching_spec(), requests=1, seconds=0.2) as port:
        assert call(port, b"{", JSON | {"Content-Length": "50"}).status == 408
        # In one piece, so that this body cannot be late.
        with socket.create_connection(("127.0.0.1", port)) as client:
            head = b"POST /attribute HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n"
            client.sendall(head + b"Content-Length: 2\r\n\r\n[]")
            assert client.recv(12) == b"HTTP/1.1 200"


def test_with_no_token_a_web_page_is_kept_out():
    with serving(matching_spec()) as port:
        for headers, status in [
            ({"Host": f"localhost:{port}", "Origin": f"http://localhost:{port}"}, 200),
            ({"Host": f"[::1]:{port}", "Content-Type": "Application/JSON; charset=utf-8"}, 200),
            ({"Host": f"pages.example:{port}"}, 403),
            ({"Host": "127.0.0.1.pages.example"}, 403),
            ({"Origin": "http://pages.example"}, 403),
            ({"Origin": "null"}, 403),
            ({"Content-Type": "text/plain; application/json"}, 415),
        ]:
            assert call(port, GOOD, JSON | headers).status == status, headers
        assert call(port, GOOD, {}).status == 415
        assert call(port, None, {"Host": "pages.example"}, "/openapi.json").status == 403


def test_a_token_is_needed_for_all_but_health_and_the_docs():
    with serving(matching_spec(), token=TOKEN) as port:
        for given in ("", "Bearer", f"Bearer {TOKEN[:-1]}", f"Bearer {TOKEN}x", f"Basic {TOKEN}", "Bearer é"):
            response = call(port, GOOD, JSON | {"Authorization": given})
            assert (response.status, response.headers["WWW-Authenticate"]) == (401, "Bearer")
        assert call(port, GOOD, JSON | {"Authorization": f"Bearer {TOKEN}", "Host": "team.example"}).status == 200
        assert call(port, path="/health").json == {"status": "ready"}
        described = call(port, path="/openapi.json")
    assert described.json["components"]["securitySchemes"]["token"]["scheme"] == "bearer"
    assert TOKEN not in described.text


def test_the_docs_need_no_other_site_and_their_example_works():
    spec = matching_spec({"field": "found.*.passage"}, records={"fields": {"output": "reply.text", "weight": "paid"}})
    with serving(spec) as port:
        page = call(port, path="/docs").text
        files = re.findall(r'(?:src|href)="([^"]+)"', page)
        assert len(files) == 3
        assert all(file.startswith("/") and call(port, path=file).status == 200 for file in files)
        openapi = call(port, path="/openapi.json").json
        operation = openapi["paths"]["/attribute"]["post"]
        assert list(openapi["components"]["schemas"]["Sets"]["properties"]) == ["found"]
        example = operation["requestBody"]["content"]["application/json"]["example"]
        for body, status in ((example, 200), ([example], 200), ({}, 422)):
            response = call(port, body)
            assert response.status == status
            schema = operation["responses"][str(status)]["content"]["application/json"]["schema"]
            jsonschema.validate(response.json, schema | {"components": openapi["components"]})


@pytest.fixture
def writing_spec(server, monkeypatch):
    """Its model is the test's endpoint, which can hold the server up."""
    monkeypatch.setenv("ATTRSPEC_ALLOW_HOSTS", f"127.0.0.1:{server.server_port}")
    return matching_spec(model={"endpoint": {"url": server.url, "model": "m"}})


def test_it_is_not_ready_before_it_is_warm_and_pushes_back_when_full(server, writing_spec):
    go_on, asking = threading.Event(), {"input": "When?", "sources": GOOD["sources"]}
    server.answer = lambda prompt: go_on.wait(60) and completion(GOOD["output"])
    with starting(writing_spec, requests=1) as (port, ready), ThreadPoolExecutor(1) as pool:
        for response in (call(port, path="/health"), call(port, GOOD)):
            assert (response.status, response.headers["Retry-After"]) == (503, "1")
        go_on.set()
        ready.get()
        go_on.clear()
        held = pool.submit(call, port, asking)
        until(lambda: len(server.requests) == 2)
        response = call(port, GOOD)
        assert (response.status, response.headers["Retry-After"]) == (429, "1")
        assert call(port, path="/health").status == 200
        go_on.set()
        assert held.result().json["output"] == GOOD["output"]
        assert call(port, GOOD).status == 200
    assert not any(path.is_file() for path in Path("cache").rglob("*"))


@pytest.mark.skipif(sys.platform == "win32", reason="it has no SIGTERM to handle")
def test_the_command_answers_what_it_has_taken_before_it_stops(server, writing_spec, monkeypatch):
    monkeypatch.setenv("ATTRSPEC_TOKEN", TOKEN)
    command = [sys.executable, "-m", "attrspec", "serve", write("spec.yaml", writing_spec), "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            ready = next(line for line in process.stderr if line.startswith("ready"))
            port = int(re.search(r"http://127\.0\.0\.1:(\d+)", ready)[1])

            def is_closed():
                with socket.socket() as client:
                    return client.connect_ex(("127.0.0.1", port)) != 0

            def stop_then_answer(prompt):
                process.send_signal(signal.SIGTERM)
                until(is_closed)
                return completion("Late.")

            server.answer = stop_then_answer
            response = call(port, {"input": "When?", "sources": []}, JSON | {"Authorization": f"Bearer {TOKEN}"})
            assert response.json["output"] == "Late."
            assert (process.wait(60), process.stderr.read()) == (0, "")
        finally:
            process.kill()


def test_what_cannot_be_served_is_refused_at_the_start(monkeypatch):
    def refusal(*arguments):
        done = CliRunner().invoke(commands, ["serve", "--port", "0", *map(str, arguments)])
        assert done.exit_code == 2, done.output
        return done.output

    spec = write("spec.yaml", matching_spec())
    monkeypatch.setenv("ATTRSPEC_TOKEN", " ")
    with monkeypatch.context() as patch:
        patch.setattr(socket, "create_server", lambda *_, **__: pytest.fail("it went on to listen"))
        for host in ("0.0.0.0", "::", "0"):
            assert "needs a token" in refusal(spec, "--host", host)
    assert "for every request" in refusal(ROOT / "specs/memorization/spec.yaml")
    with listen("localhost", 0, None) as taken:
        assert "cannot listen" in refusal(spec, "--port", taken.getsockname()[1])
    monkeypatch.setenv("ATTRSPEC_TOKEN", "hunter2")
    assert "hunter2" not in (output := refusal(spec))
    assert "16 or more" in output
    monkeypatch.setitem(sys.modules, "uvicorn", None)
    assert "pip install '.[serve]'" in refusal(spec)


def test_a_domain_that_cannot_be_read_stops_the_start():
    with pytest.raises(RunError, match=r"missing\.jsonl"), serving(matching_spec({"path": "missing.jsonl"})):
        pass


@pytest.fixture
def tiny_lm():
    tiny.save("private/lm", hf.AutoModelForCausalLM, hf.LlamaConfig(**tiny.SIZES, **tiny.TOKENS))
    return "./lm"


def test_contexts_are_kept_apart_under_one_id(together, tiny_lm):
    judged = {"evaluator": "counterfactual_loss", "cutoff": 1e-4, "relevance": {"function": "saliency", "top": 2}}
    spec = matching_spec({"kind": "context", "field": "sources"}, judged, model={"name": tiny_lm})
    records = [{"input": "Say it.", "output": text, "sources": [text, *FACTS[:n]]} for n, text in enumerate(tiny.TEXTS)]
    records.append(records[0] | {"output": "Bells ring at Ostrel."})
    with serving(spec) as port:
        answers = [response.json for response in together(port, records)]
    assert any(answer["attributions"][0]["sets"]["found"] for answer in answers)
    for record, answer in zip(records, answers, strict=True):
        assert without_notes([answer]) == close_to(from_the_cli("private/spec.yaml", [record]))


@pytest.mark.parametrize("template", [None, "{{ raise_exception('no system') if messages|length > 1 else 'Go.' }}"])
def test_a_chat_that_the_model_cannot_take_is_the_record_s_fault(tiny_lm, template):
    if template:
        write("private/lm/chat_template.jinja", template)
    spec = matching_spec(model={"name": tiny_lm, "generation": {"max_new_tokens": 2}})
    chat = {"messages": [{"role": "system", "content": "Be brief."}, {"role": "user", "content": "When?"}]}
    with serving(spec) as port:
        response = call(port, [GOOD, chat | {"sources": []}])
    assert (response.status, response.json["error"]["place"]) == (422, "record 2")
    assert "chat template" in response.text and "private" not in response.text


def test_starting_up_asks_a_local_model_for_one_token(tiny_lm):
    spy = mock.patch.object(generation, "generate", wraps=generation.generate)
    with spy as generate, serving(matching_spec(model=tiny_lm)):
        assert [asked.args[-1].max_new_tokens for asked in generate.call_args_list] == [1]


def test_influence_trains_and_fits_once_also_with_no_cache(together, tiny_lm, monkeypatch):
    write("private/rows.jsonl", [{"text": text} for text in tiny.TEXTS])
    model = {"training": {"base": tiny_lm, "data": "docs", "epochs": 2}}
    spec = matching_spec({"kind": "finetuning", "path": "rows.jsonl"}, {"evaluator": "influence"}, model=model)
    records = [{"input": text[:8], "output": text[8:]} for text in tiny.TEXTS]
    with serving(spec, cache=False) as port, monkeypatch.context() as patch:
        once = {
            training.Trainer: "__init__",
            influence.GradientProducts: "__init__",
            language: "_loaded",
            DataFile: "sha256",
        }
        for owner, name in once.items():
            patch.setattr(owner, name, None)
        answers = [response.json for response in together(port, records)]
        too_long = call(port, {"input": "Count.", "output": tiny.LONG * 4})
    assert (too_long.status, too_long.json["error"]["place"]) == (422, "record 1")
    for record, answer in zip(records, answers, strict=True):
        assert without_notes([answer]) == close_to(from_the_cli("private/spec.yaml", [record]))


def test_a_model_s_folder_is_hashed_again_once_it_changes():
    def revision(weights):
        write("model/weights.bin", weights)
        return checkpoints.find_checkpoint(ModelName.parse("./model", Path()), "")[0].revision

    write("model/config.json", "{}")
    assert revision("one") != revision("other") != revision("one") == revision("one")
