import json
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
import yaml
from hypothesis import HealthCheck, settings

import attrspec
from attrspec.engine.resource_use import keep_freed_memory
from attrspec.models.endpoints import client as endpoint

ROOT = Path(__file__).parent.parent
SMALL_NLI = "cross-encoder/nli-MiniLM2-L6-H768"
SMALL_LM = "EleutherAI/pythia-70m"
KEY = "sk-test-0123456789"

# The CLI does this too. Training is much slower when every large tensor is mapped anew.
keep_freed_memory()

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, suppress_health_check=HealthCheck)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
    """Each test works in an empty folder, with an empty cache."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("ATTRSPEC_CACHE", str(tmp_path / "cache"))


@pytest.fixture(scope="module")
def module_cache(tmp_path_factory):
    return tmp_path_factory.mktemp("cache")


@pytest.fixture
def shared_cache(module_cache, own_folder, monkeypatch):
    """One cache for all of a file's tests that ask for it."""
    monkeypatch.setenv("ATTRSPEC_CACHE", str(module_cache))


@pytest.fixture
def use_kernels_for(monkeypatch):
    """Give a function that makes linear layers choose between oneDNN and MKL as on a CPU with `AVX2` or `AVX512`."""
    return lambda capability: monkeypatch.setattr("torch.backends.cpu.get_cpu_capability", lambda: capability)


def write(name, content):
    """Bytes and text as they are, a list as JSONL, and a mapping as YAML."""
    path = Path(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    if isinstance(content, list):
        content = "".join(json.dumps(row) + "\n" for row in content)
    elif isinstance(content, dict):
        content = yaml.safe_dump(content, sort_keys=False)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def matching_spec(domain=None, attribution=None, **keys):
    """A spec with one set, `found`, which needs no model."""
    found = {"domain": "docs", "evaluator": "exact_match"} | (attribution or {})
    docs = {"kind": "external"} | (domain or {"field": "sources"})
    return {"use_case": "custom", "domains": {"docs": docs}, "attributions": {"found": found}} | keys


def run(spec, records=None):
    return attrspec.compile(write("spec.yaml", spec)).run(records)


def sources(result, name="found"):
    return [[entry.source for entry in unit.sets[name]] for unit in result.units]


def cli(*arguments, **options):
    done = subprocess.run(
        [sys.executable, "-m", "attrspec", *map(str, arguments)], capture_output=True, encoding="utf-8", **options
    )
    assert "Traceback" not in done.stderr
    return done


def read_jsonl(path):
    return [json.loads(line) for line in Path(path).read_text("utf-8").splitlines()]


def completion(text, reason="stop"):
    return 200, {"choices": [{"message": {"content": text}, "finish_reason": reason}]}


@pytest.fixture
def server(monkeypatch):
    """An OpenAI-compatible server on this machine, whose `answer` to a prompt is a status, a body and headers."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            http_server.requests.append((self.path, self.headers["Authorization"], body))
            http_server.headers.append(self.headers)
            status, reply, *headers = http_server.answer(body["messages"][-1]["content"])
            self.send_response(status)
            for name, value in [("Location", "/elsewhere"), *headers]:
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(json.dumps(reply).encode())

        def log_message(self, *_):
            return

    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    monkeypatch.delenv("ATTRSPEC_API_KEYS", raising=False)
    monkeypatch.setattr(endpoint, "ATTEMPTS", 2)
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as http_server:
        http_server.requests, http_server.answer = (
            [],
            lambda prompt: completion("3,475 kilometers" if "NASA" in prompt else "Unknown"),
        )
        http_server.headers = []
        http_server.url = f"http://127.0.0.1:{http_server.server_port}/v1"
        monkeypatch.setenv("OPENAI_BASE_URL", http_server.url)
        threading.Thread(target=http_server.serve_forever, args=(0.01,)).start()
        yield http_server
        http_server.shutdown()
