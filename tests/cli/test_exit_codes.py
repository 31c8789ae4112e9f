"""Exit 1 means a fault of the spec or a failed requirement, and never a crash."""

import os
import subprocess
import sys

import numpy as np
import pytest
import torch
from click.testing import CliRunner
from conftest import matching_spec, write

from attrspec.cli.main import commands
from attrspec.errors import RunError
from attrspec.scorers.exact_match import ExactMatch


def fail_with(error):
    def fail():
        raise error

    return fail


def fail_while_loading():
    try:
        bytes(1 << 60)
    except MemoryError:
        raise RunError(None, "cannot load the model") from None


@pytest.fixture
def run_where_scoring_calls(monkeypatch):
    def run(function):
        write("records.jsonl", [{"output": "It floats.", "sources": "It floats."}])
        write("spec.yaml", matching_spec(records={"path": "records.jsonl"}))
        monkeypatch.setattr(ExactMatch, "search", lambda *_: function())
        return CliRunner().invoke(commands, ["run", "spec.yaml"])

    return run


@pytest.mark.parametrize(
    "allocate",
    [
        lambda: bytes(1 << 60),
        lambda: np.empty(1 << 57),
        lambda: torch.empty(1 << 57),
        fail_with(torch.OutOfMemoryError("CUDA out of memory. Tried to allocate 2.00 GiB")),
        fail_with(RuntimeError("CUDA error: CUBLAS_STATUS_ALLOC_FAILED when calling `cublasCreate(handle)`")),
        fail_while_loading,
    ],
)
def test_running_out_of_memory_exits_2_without_a_traceback(run_where_scoring_calls, allocate):
    done = run_where_scoring_calls(allocate)
    assert done.exit_code == 2
    assert "error: ran out of memory" in done.stderr and "Traceback" not in done.stderr


@pytest.mark.parametrize("error", [KeyError("lost"), EOFError(), RuntimeError("shapes differ"), BaseException("panic")])
def test_a_bug_exits_2_with_its_traceback(run_where_scoring_calls, error):
    done = run_where_scoring_calls(fail_with(error))
    assert done.exit_code == 2
    assert "Traceback" in done.stderr and f"error: stopped by an unexpected {type(error).__name__}" in done.stderr


def test_a_closed_pipe_exits_2():
    reader, writer = os.pipe()
    os.close(reader)
    with os.fdopen(writer, "wb") as pipe:
        done = subprocess.run([sys.executable, "-m", "attrspec", "schema"], stdout=pipe, stderr=subprocess.PIPE)
    assert (done.returncode, done.stderr) == (2, b"error: the output could not be written: broken pipe\n")
