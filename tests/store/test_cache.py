"""A run goes on where it was stopped, whatever has become of its cache."""

import random
import resource
import shutil
import signal
import sqlite3
import subprocess
import sys
import threading
import time
from contextlib import closing
from pathlib import Path

import pytest
from click.testing import CliRunner
from conftest import cli, completion, matching_spec, write

import attrspec
from attrspec.cli.main import commands
from attrspec.store.job_cache import CachedJob, JobCache

RECORDS = [
    {"output": f"Bell {number} rings.", "sources": [f"Bell {number} rings.", "It is mute."]} for number in range(32)
]
JOBS = {bytes([number] * 32): CachedJob([number / 7] * number * 20, number / 3) for number in range(20)}
DATABASE = Path("cache/jobs.sqlite")
RUN = "run", "spec.yaml", "--allow-host", "127.0.0.1", "--out", "out"


def results(folder):
    names = "attributions.jsonl", "pairs.jsonl", "sources.jsonl", "summary.json"
    return [Path(folder, name).read_text() for name in names]


@pytest.fixture
def pipeline(server):
    """Its 64 jobs go to the server, several at a time. `whole` holds the result of an uninterrupted run."""
    server.answer = lambda prompt: completion("no" if "mute" in prompt else "yes")
    judge = {"evaluator": {"kind": "judge", "endpoint": server.url, "model": "m", "prompt": "{source}|{claim}"}}
    write("spec.yaml", matching_spec(attribution=judge, records={"path": str(write("records.jsonl", RECORDS))}))
    attrspec.compile("spec.yaml", cache=False, allow_hosts=["127.0.0.1"]).run().save("whole")
    server.requests.clear()
    return attrspec.compile("spec.yaml", allow_hosts=["127.0.0.1"])


def test_runs_that_are_killed_at_random_add_up_to_a_whole_one(pipeline, server):
    rng = random.Random(0)
    for number in (signal.SIGKILL, signal.SIGINT, signal.SIGKILL, signal.SIGKILL):
        moment = len(server.requests) + rng.randint(8, 16)
        with subprocess.Popen([sys.executable, "-m", "attrspec", *RUN], stderr=subprocess.PIPE, text=True) as process:
            while len(server.requests) < moment and process.poll() is None:
                time.sleep(0.001)
            time.sleep(rng.uniform(0, 0.005))
            process.send_signal(number)
            assert "Traceback" not in process.stderr.read()
        assert not Path("out").exists() or results("out") == results("whole")
    result = pipeline.run()
    result.save("out")
    assert results("out") == results("whole")
    assert result.manifest["jobs"]["cached"] > 0


def test_a_full_disk_stops_a_run_and_loses_nothing(pipeline):
    def stopped(size):
        done = cli(*RUN, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size)))
        assert done.returncode == 2
        return done.stderr

    assert "cannot use the cache" in stopped(4 * 4096 - 1)
    result = pipeline.run()
    result.save("out")
    assert 0 < result.manifest["jobs"]["cached"] < 64
    assert "cannot write the result" in stopped(20_000)
    assert results("out") == results("whole")
    assert not list(Path().rglob(".*"))


def test_two_runs_share_a_cache_and_a_result_folder(pipeline):
    command = [sys.executable, "-m", "attrspec", *RUN]
    runs = [subprocess.Popen(command, stdout=subprocess.DEVNULL) for _ in range(2)]
    assert [run.wait() for run in runs] == [0, 0]
    assert results("out") == results("whole")
    assert pipeline.run().manifest["jobs"]["computed"] == 0


def test_a_changed_value_that_is_still_json_is_computed_again(pipeline):
    pipeline.run()
    with closing(sqlite3.connect(DATABASE)) as database, database:
        database.execute("update jobs set result = replace(result, 'yes', 'no')")
    result = pipeline.run()
    result.save("out")
    assert (results("out"), result.manifest["jobs"]["computed"]) == (results("whole"), 32)
    assert pipeline.run().manifest["jobs"]["computed"] == 0


def test_no_damage_gives_an_error_or_a_wrong_result():
    with closing(JobCache(DATABASE.parent)) as store:
        store.put(JOBS)
    intact, rng = DATABASE.read_bytes(), random.Random(0)
    offsets = [*range(14, 108), *range(3980, 4110, 3), *rng.sample(range(len(intact)), 40)]
    flipped = [intact[:i] + bytes([intact[i] ^ rng.randint(1, 255)]) + intact[i + 1 :] for i in offsets]
    for damaged in (b"", intact[:50], intact[:9000], rng.randbytes(9000), *flipped):
        DATABASE.write_bytes(damaged)
        with closing(JobCache(DATABASE.parent)) as store:
            found = store.get(JOBS)
            assert found == {key: JOBS[key] for key in found}
            store.put(JOBS)
            assert store.get(JOBS) == JOBS


def test_results_that_a_damaged_index_hides_are_found_after_one_rewrite():
    with closing(JobCache(DATABASE.parent)) as store:
        store.put(JOBS)
    intact, hidden = DATABASE.read_bytes(), 0
    for key in list(JOBS)[1:]:
        # The index is on the third page.
        at = intact.index(key, 2 * 4096, 3 * 4096)
        DATABASE.write_bytes(intact[:at] + b"\xff" + intact[at + 1 :])
        with closing(JobCache(DATABASE.parent)) as store:
            missing = JOBS.keys() - store.get(JOBS).keys()
            store.put({key: JOBS[key] for key in missing})
            assert missing <= store.get(JOBS).keys()
        hidden += len(missing) > 1
    assert hidden


def test_a_cache_may_be_deleted_under_a_run():
    with closing(JobCache(DATABASE.parent)) as store:
        store.put({b"first": CachedJob(1, 1)})
        shutil.rmtree("cache")
        store.put(JOBS)
    with closing(JobCache(DATABASE.parent)) as store:
        assert store.get([b"first", *JOBS]) == JOBS


def test_runs_that_meet_the_same_damage_all_go_on():
    write(DATABASE, b"garbage" * 1000)
    found = []

    def work():
        with closing(JobCache(DATABASE.parent)) as store:
            store.put(JOBS)
            found.append(store.get(JOBS))

    threads = [threading.Thread(target=work) for _ in range(4)]
    for step in (threading.Thread.start, threading.Thread.join):
        list(map(step, threads))
    assert found == [JOBS] * 4


def test_the_command_shows_and_clears_only_what_attrspec_wrote():
    with closing(JobCache(DATABASE.parent)) as store:
        store.put(JOBS)
    write("cache/models/0123456789abcdef/weights.safetensors", bytes(2500))
    write(f"cache/indexes/{'ab' * 16}/terms", bytes(700))
    mine = [write(f"cache/{name}", "mine") for name in ("notes.txt", "models/mine/model.safetensors", "models/face")]
    shown = [line.split() for line in CliRunner().invoke(commands, ["cache"]).output.splitlines()]
    assert shown[0] == [str(Path("cache").absolute())]
    assert ["models", "2.5", "kB"] in shown and ["indexes", "700", "B"] in shown
    assert CliRunner().invoke(commands, ["cache", "clear"]).exit_code == 0
    assert {path for path in Path("cache").rglob("*") if path.is_file()} == {*mine}
    assert CliRunner().invoke(commands, ["cache"]).output.split()[-3:] == ["total", "0", "B"]


def test_another_programs_database_is_neither_used_nor_cleared():
    DATABASE.parent.mkdir()
    with closing(sqlite3.connect(DATABASE)) as database:
        database.execute("create table jobs (title text)")
    before = DATABASE.read_bytes()
    with pytest.raises(attrspec.RunError, match="another program's database"):
        JobCache(DATABASE.parent).put(JOBS)
    assert CliRunner().invoke(commands, ["cache", "clear"]).exit_code == 0
    assert DATABASE.read_bytes() == before


@pytest.mark.parametrize("adapter", [False, True])
def test_a_checkpoint_in_bin_form_gives_tensors_and_runs_no_code(adapter):
    import torch
    import transformers as hf
    from peft import LoraConfig, get_peft_model
    from safetensors.torch import load_file
    from tiny import SIZES, TOKENS, save

    class Code:
        def __reduce__(self):
            return open, ("ran", "w")

    def written(weights):
        torch.save(weights, Path(name, "adapter_model.bin" if adapter else "pytorch_model.bin"))
        spec = attrspec.Spec(**matching_spec(model={"name": name, "generation": {"max_new_tokens": 1}}))
        return attrspec.compile(spec).run([{"input": "The ferry", "sources": "a"}]).outputs

    name = save("lm", hf.AutoModelForCausalLM, hf.LlamaConfig(**SIZES, **TOKENS))
    if adapter:
        get_peft_model(hf.AutoModelForCausalLM.from_pretrained(name), LoraConfig()).save_pretrained(name := "./lora")
    (file,) = Path(name).glob("*.safetensors")
    weights = load_file(file.rename("weights"))
    assert written(weights)["1"][0] == "The ferry"
    with pytest.raises(attrspec.RunError, match="cannot load the model"):
        written(weights | {"more": Code()})
    assert not Path("ran").exists()
