import json
import subprocess
import sys
from pathlib import Path

import pytest
import yaml
from hypothesis import HealthCheck, settings

import attrspec

ROOT = Path(__file__).parent.parent
SMALL_NLI = "cross-encoder/nli-MiniLM2-L6-H768"
SMALL_LM = "EleutherAI/pythia-70m"

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, suppress_health_check=HealthCheck)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
    """Each test works in an empty folder, with an empty cache."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("ATTRSPEC_CACHE", str(tmp_path / "cache"))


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
