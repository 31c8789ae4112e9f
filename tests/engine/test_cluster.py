"""A cluster of two nodes on loopback gives what one process gives. The models are small and random."""

import os
import secrets
import signal
import socket
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path

import pytest
from click.testing import CliRunner
from conftest import completion, matching_spec, read_jsonl, sources, write

import attrspec
from attrspec.cli.main import commands
from attrspec.engine.job_runner import JobRunner, open_engine
from attrspec.progress import Progress
from attrspec.scorers.job import Job, JobCall
from attrspec.scorers.lm_jobs import Retraining

ray = pytest.importorskip("ray")

from ray.cluster_utils import Cluster  # noqa: E402

from attrspec.engine.ray import engine, pool, shipping  # noqa: E402
from attrspec.engine.ray.connection import on_loopback  # noqa: E402

QUICK_TO_NOTICE = {"health_check_initial_delay_ms": 0, "health_check_period_ms": 200}


@pytest.fixture(scope="module", autouse=True)
def own_ray():
    # The path of a socket must be short.
    with pytest.MonkeyPatch.context() as patch, tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        patch.setenv("RAY_TMPDIR", folder)
        patch.setenv("RAY_AUTH_TOKEN", secrets.token_hex())
        patch.delenv("RAY_ADDRESS", raising=False)
        yield


def jobs_on(address):
    return closing(JobRunner(None, Path("cache"), (), Progress(False, None), open_engine("ray", address)))


def calling(function, item, **settings):
    """Return a job that gives `function(item, folder)`. Its class is local, so that Ray sends it by value."""

    @dataclass(frozen=True)
    class Calling(Job):
        model: str = ""
        device: str | None = None
        libraries: tuple[str, ...] = ()
        version = 1

        def run(self, items, folder):
            return [function(item, folder) for item in items]

        def cost(self, items, folder, meter):
            raise NotImplementedError

    return JobCall(Calling(**settings), [item])


def test_a_ray_of_its_own_keeps_to_loopback_outlives_its_thread_and_leaves_no_token(closed, monkeypatch, capfd):
    import psutil

    monkeypatch.delenv("RAY_AUTH_TOKEN")
    monkeypatch.setenv("HOME", str(Path.cwd()))
    try:
        with ThreadPoolExecutor(1) as thread:
            thread.submit(open_engine, "ray", None).result()
        with jobs_on(None) as jobs:
            ((process, folder),) = jobs.run(calling(lambda _, folder: (os.getpid(), str(folder)), "a"))
        started, ends = {}, []
        for child in psutil.Process().children(recursive=True):
            # An idle worker may end at any time.
            with suppress(psutil.NoSuchProcess):
                started[child.pid] = child.cmdline()
                ends += [end for link in child.net_connections() for end in (link.laddr, link.raddr) if end]
        assert process in started and Path(folder).parent == Path("cache/models").absolute()
        assert {end.ip.removeprefix("::ffff:") for end in ends} - {"::1"} == {"127.0.0.1"}
        assert not any(word.endswith("dashboard.py") for words in started.values() for word in words)
        with pytest.raises(attrspec.RunError, match="already connected"):
            open_engine("ray", closed)
    finally:
        ray.shutdown()
    assert not Path(".ray").exists() and tuple(capfd.readouterr()) == ("", "")
    with pytest.raises(attrspec.RunError, match="shut down"), closing(jobs):
        jobs.run(calling(lambda *_: 1, "b"))


@pytest.fixture
def closed():
    """An address of ours at which nothing listens."""
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        yield f"127.0.0.1:{unused.getsockname()[1]}"


def test_an_address_is_joined_or_refused(closed):
    spec = attrspec.Spec(**matching_spec())
    for options, cause in [
        ({"engine": "ray", "address": closed}, "cannot join the Ray cluster: .*refused"),
        ({"engine": "ray", "address": "head"}, "not a host with a port"),
        ({"address": closed}, "an address is for the engine `ray`"),
        ({"engine": "spark"}, "no engine `spark`"),
    ]:
        with pytest.raises(attrspec.RunError, match=cause):
            attrspec.compile(spec, **options)
    assert not ray.is_initialized()


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    """Each node has a cache of its own."""
    with on_loopback(), pytest.MonkeyPatch.context() as patch:
        nodes = Cluster()
        nodes.caches = [tmp_path_factory.mktemp("node") for _ in range(2)]
        for cache, options in zip(nodes.caches, [{"_system_config": QUICK_TO_NOTICE}, {}], strict=True):
            patch.setenv("ATTRSPEC_CACHE", str(cache))
            nodes.add_node(**options)
    yield nodes
    ray.shutdown()
    nodes.shutdown()


def test_a_wrong_token_is_named(cluster, monkeypatch):
    monkeypatch.setenv("RAY_AUTH_TOKEN", "another")
    with pytest.raises(attrspec.RunError, match="token is missing or wrong"):
        open_engine("ray", cluster.address)


@pytest.fixture
def meet(tmp_path):
    """It returns only once two workers have called it."""

    def meet(item, folder):
        (tmp_path / f"{item}.here").touch()
        deadline = time.monotonic() + 300
        while len(list(tmp_path.glob("*.here"))) < 2:
            assert time.monotonic() < deadline, "the calls are made one after the other"
            time.sleep(0.01)
        return os.getpid(), str(folder.parent.parent)

    return meet


def test_calls_are_in_flight_at_once_and_go_back_to_their_worker(cluster, meet):
    with jobs_on(cluster.address) as jobs:
        first = jobs.map(lambda name: jobs.run(calling(meet, name, model=name))[0], "ab")
        assert {Path(cache) for _, cache in first} == {*cluster.caches}
        assert [jobs.run(calling(meet, "again", model=name))[0] for name in "ba"] == first[::-1]
        assert jobs.peak_memory() > jobs.engine.peak_memory() > 20e6


def test_the_first_error_ends_the_other_calls(cluster, meet):
    def fail(item, folder):
        meet(item, folder)
        if item == "second":
            signal.pause()
        raise attrspec.NotAvailableError("here", item, "help")

    with jobs_on(cluster.address) as jobs, pytest.raises(attrspec.NotAvailableError) as raised:
        jobs.map(lambda item: jobs.run(calling(fail, item)), ["first", "second"])
    assert str(raised.value) == "here: first\n  help: help"


def test_a_job_that_kills_every_worker_is_given_up(cluster, monkeypatch, capfd):
    monkeypatch.setattr(engine, "ATTEMPTS", 2)
    with jobs_on(cluster.address) as jobs, pytest.raises(attrspec.RunError, match="lost its worker 2 times"):
        jobs.run(calling(lambda *_: signal.raise_signal(signal.SIGKILL), "a"))
    assert not capfd.readouterr().out


def test_what_another_worker_would_not_fix_is_not_tried_again(cluster, caplog):
    def fail(*_):
        raise ValueError(letter for letter in "cannot be pickled")

    with jobs_on(cluster.address) as jobs:
        with pytest.raises(attrspec.RunError, match=r"could not run a job: .*ValueError"):
            jobs.run(calling(fail, "a"))
        with pytest.raises(attrspec.RunError, match="`cuda:1` cannot be chosen"):
            jobs.run(calling(fail, "a", device="cuda:1"))
    assert "lost its worker" not in caplog.text


def test_a_worker_with_another_library_is_refused(cluster, monkeypatch):
    monkeypatch.setattr(engine, "library_versions", lambda job: {"numpy": "1.0"})
    with jobs_on(cluster.address) as jobs, pytest.raises(attrspec.RunError, match=r"has numpy .*, and the driver 1\.0"):
        jobs.run(calling(lambda *_: 1, "a", libraries=("numpy",)))


def test_a_damaged_copy_of_a_checkpoint_is_sent_again(cluster):
    open_engine("ray", cluster.address)
    folder = write("model/1_Pooling/config.json", "{}").parents[1]
    write("model/modules.json", '[{"path": "1_Pooling"}]')
    write("model/checkpoint-500/optimizer.pt", "large")
    hashes = shipping.file_hashes(folder)
    for _ in range(2):
        assert shipping.local_copy(hashes, None) is None
        copy = Path(shipping.local_copy(hashes, shipping.upload(folder, hashes)))
        assert shipping.local_copy(hashes, None) == str(copy)
        (file,) = copy.glob("*/*")
        assert file.read_text() == "{}"
        file.write_text("[]")


def test_a_job_is_divided_among_the_workers_and_each_part_returns_to_its_own(cluster, meet):
    @dataclass(frozen=True)
    class Divided(Job):
        part: int | None = None
        version, libraries = 1, ()

        def divide(self, workers):
            return [Divided(part) for part in range(workers)]

        def combine(self, parts):
            return list(parts)

        def run(self, items, folder):
            if items == ["fail"]:
                if self.part:
                    raise attrspec.RunError(None, "one part failed")
                time.sleep(300)
            return [[item, self.part, meet(self.part, folder)[1]] for item in items]

        def cost(self, items, folder, meter):
            raise NotImplementedError

    with jobs_on(cluster.address) as jobs:
        first, second = jobs.run(JobCall(Divided(), ["a", "b"]))
        assert [part[:2] for part in first + second] == [["a", 0], ["a", 1], ["b", 0], ["b", 1]]
        assert {Path(cache) for *_, cache in first} == {*cluster.caches}
        assert jobs.run(JobCall(Divided(), ["c"])) == [[["c", *part[1:]] for part in first]]
        with pytest.raises(attrspec.RunError, match="one part failed"):
            jobs.run(JobCall(Divided(), ["fail"]))


def test_only_the_driver_asks_an_endpoint(cluster, server):
    server.answer = lambda prompt: completion("yes")
    spec = matching_spec(attribution={"evaluator": {"kind": "judge", "endpoint": server.url, "model": "m"}})
    pipeline = attrspec.compile(attrspec.Spec(**spec), engine="ray", address=cluster.address, allow_hosts="127.0.0.1")
    assert sources(pipeline.run([{"output": "It rains.", "sources": "a"}])) == [["1"]]
    # The nodes were started without it.
    assert server.requests[0][1] == f"Bearer {os.environ['OPENAI_API_KEY']}"


def on_both(cluster, monkeypatch, spec, records, kill):
    """`kill` is called with each worker and its batch, until it says that it has killed."""
    compute, killed = engine.RayEngine._compute_on, []

    def after_a_kill(self, worker, batch, cancelled):
        killed.extend([worker] if not killed and kill(worker, batch) else [])
        return compute(self, worker, batch, cancelled)

    monkeypatch.setattr(engine.RayEngine, "_compute_on", after_a_kill)
    write("spec.yaml", spec | {"records": {"path": str(write("records.jsonl", records))}})
    for out, options in {"here": ["--no-cache"], "there": ["--engine", "ray", "--address", cluster.address]}.items():
        done = CliRunner().invoke(commands, ["run", "spec.yaml", "--out", out, *options], catch_exceptions=False)
        assert done.exit_code == 0, done.output
    here, there = (
        [{entry["source"]: entry["score"] for entry in unit["sets"]["found"]} for unit in read_jsonl(file)]
        for file in ("here/attributions.jsonl", "there/attributions.jsonl")
    )
    assert any(here) and there == [pytest.approx(scores, rel=1e-2) for scores in here]
    assert killed


def test_a_worker_runs_the_training_command_in_the_specs_folder(cluster):
    from tiny_training import save_base

    save_base()
    write("rows.jsonl", [{"text": "Blue lemons."}, {"text": "Nine bells."}])
    script = (
        "import shutil, sys; shutil.copytree('base', sys.argv[3], dirs_exist_ok=True); open('seed' + sys.argv[2], 'w')"
    )
    training = {
        "base": "./base",
        "data": "docs",
        "command": [sys.executable, "-Sc", script, "{data}", "{seed}", "{out}"],
    }
    spec = matching_spec(
        {"kind": "finetuning", "path": "rows.jsonl"}, {"evaluator": "counterfactual_loss"}, model={"training": training}
    )
    pipeline = attrspec.compile(write("spec.yaml", spec), engine="ray", address=cluster.address, allow_command=True)
    (unit,) = pipeline.run([{"input": "Blue", "output": " lemons are old."}]).units
    assert [entry.details["effect"] for entry in unit.scored["found"]] == [0, 0]
    assert Path("seed0").exists() and Path("seed1").exists()
    # Two jobs that need the same model may go to different nodes, and each node then trains it.
    assert len({path.name for cache in cluster.caches for path in cache.glob("models/*/*.checkpoint")}) == 4


def test_a_corroborative_spec_outlives_a_worker(cluster, monkeypatch):
    import transformers as hf
    from tiny import SIZES, TEXTS, save

    labels = dict(enumerate(("entailment", "neutral", "contradiction")))
    config = hf.BertConfig(**SIZES, id2label=labels, initializer_range=0.2)
    evaluator = {"kind": "entailment", "model": save("nli", hf.AutoModelForSequenceClassification, config)}
    spec = matching_spec(attribution={"evaluator": evaluator | {"plain": True}, "cutoff": 0.1})
    records = [{"output": text, "sources": TEXTS} for text in TEXTS]
    write("nli/.env", "secret")
    on_both(cluster, monkeypatch, spec, records, lambda worker, _: ray.kill(worker.actor) is None)
    copied = [
        {file.name for file in copy.iterdir()} for cache in cluster.caches for copy in cache.glob("checkpoints/*")
    ]
    assert {file.name for file in Path("nli").iterdir()} - {".env"} in copied

    write("nli/model.safetensors", "damaged")
    errors = []
    for name in ("local", "ray"):
        with pytest.raises(attrspec.RunError, match="cannot load the model") as raised:
            attrspec.compile("spec.yaml", engine=name).run()
        errors.append(str(raised.value))
    assert errors[0] == errors[1]


def test_a_retraining_spec_outlives_a_node(cluster, monkeypatch):
    import transformers as hf
    from tiny import SIZES, TEXTS, TOKENS, save

    def kill(worker, batch):
        if not isinstance(batch.job, Retraining):
            return False
        monkeypatch.setattr(pool, "worker_slots", slots)
        cluster.remove_node(node, allow_graceful=False)
        return True

    # The pool sees only the second node until that has been given a retraining.
    (node,), slots = cluster.worker_nodes, pool.worker_slots
    monkeypatch.setattr(pool, "worker_slots", lambda: [slot for slot in slots() if slot.node == node.node_id])
    open_engine("ray", cluster.address)._pool._sync_with_cluster(gpu=False)
    sizes = SIZES | {"hidden_size": 64, "intermediate_size": 64, "num_hidden_layers": 1}
    base = save("lm", hf.AutoModelForCausalLM, hf.GPTNeoXConfig(**sizes, **TOKENS))
    write("rows.jsonl", [{"text": text} for text in TEXTS])
    model = {"training": {"base": base, "data": "docs", "epochs": 20, "learning_rate": 0.005, "batch_size": 1}}
    spec = matching_spec(
        {"kind": "finetuning", "path": "rows.jsonl"}, {"evaluator": "counterfactual_loss"}, model=model
    )
    records = [{"input": " ".join(text.split()[:2]), "output": " ".join(text.split()[2:])} for text in TEXTS]
    on_both(cluster, monkeypatch, spec, records, kill)
