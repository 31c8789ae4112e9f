"""A cluster of two nodes on loopback gives what one process gives. The models are small and random."""

import os
import secrets
import signal
import socket
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from pathlib import Path

import pytest
from click.testing import CliRunner
from conftest import completion, matching_spec, read_jsonl, sources, write

import attrspec
from attrspec.cli.main import commands
from attrspec.engine.backends import open_engine
from attrspec.engine.job_runner import Jobs
from attrspec.engine.progress import Progress
from attrspec.scorers.job import Task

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
    return closing(Jobs(None, Path("cache"), (), Progress(False, None), open_engine("ray", address)))


def calling(function):
    """A task that gives `function(item, folder)`. Ray sends a function that has no module of its own."""
    return Task(lambda settings, items, folder: [function(own, folder) for (own,) in items], 1, (), whole=True)


def test_a_ray_of_its_own_keeps_to_loopback_outlives_its_thread_and_leaves_no_token(closed, monkeypatch, capfd):
    import psutil

    monkeypatch.delenv("RAY_AUTH_TOKEN")
    monkeypatch.setenv("HOME", str(Path.cwd()))
    try:
        with ThreadPoolExecutor(1) as thread:
            thread.submit(open_engine, "ray", None).result()
        with jobs_on(None) as jobs:
            ((process, folder),) = jobs.run(calling(lambda _, folder: (os.getpid(), str(folder))), {}, [("a",)])
        started, ends = {}, []
        for own in psutil.Process().children(recursive=True):
            # An idle worker may end at any time.
            with suppress(psutil.NoSuchProcess):
                started[own.pid] = own.cmdline()
                ends += [end for link in own.net_connections() for end in (link.laddr, link.raddr) if end]
        assert process in started and Path(folder).parent == Path("cache/models").absolute()
        assert {end.ip.removeprefix("::ffff:") for end in ends} - {"::1"} == {"127.0.0.1"}
        assert not any(word.endswith("dashboard.py") for words in started.values() for word in words)
        with pytest.raises(attrspec.RunError, match="already connected"):
            open_engine("ray", closed)
    finally:
        ray.shutdown()
    assert not Path(".ray").exists() and tuple(capfd.readouterr()) == ("", "")
    with pytest.raises(attrspec.RunError, match="shut down"), closing(jobs):
        jobs.run(calling(lambda *_: 1), {}, [("b",)])


@pytest.fixture
def closed():
    """An address of ours at which nothing listens."""
    with socket.socket() as own:
        own.bind(("127.0.0.1", 0))
        yield f"127.0.0.1:{own.getsockname()[1]}"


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
        own = Cluster()
        own.caches = [tmp_path_factory.mktemp("node") for _ in range(2)]
        for cache, options in zip(own.caches, [{"_system_config": QUICK_TO_NOTICE}, {}], strict=True):
            patch.setenv("ATTRSPEC_CACHE", str(cache))
            own.add_node(**options)
    yield own
    ray.shutdown()
    own.shutdown()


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
    meeting = calling(meet)
    with jobs_on(cluster.address) as jobs:
        first = jobs.map(lambda own: jobs.run(meeting, {"model": own}, [(own,)])[0], "ab")
        assert {Path(cache) for _, cache in first} == {*cluster.caches}
        assert [jobs.run(meeting, {"model": own}, [("again",)])[0] for own in "ba"] == first[::-1]
        assert jobs.peak_memory() > jobs.engine.peak_memory() > 20e6


def test_the_first_error_ends_the_other_calls(cluster, meet):
    def fail(item, folder):
        meet(item, folder)
        if item == "second":
            signal.pause()
        raise attrspec.NotAvailableError("here", item, "help")

    with jobs_on(cluster.address) as jobs, pytest.raises(attrspec.NotAvailableError) as raised:
        jobs.map(lambda own: jobs.run(calling(fail), {}, [(own,)]), ["first", "second"])
    assert str(raised.value) == "here: first\n  help: help"


def test_a_job_that_kills_every_worker_is_given_up(cluster, monkeypatch, capfd):
    monkeypatch.setattr(engine, "ATTEMPTS", 2)
    with jobs_on(cluster.address) as jobs, pytest.raises(attrspec.RunError, match="lost its worker 2 times"):
        jobs.run(calling(lambda *_: signal.raise_signal(signal.SIGKILL)), {}, [("a",)])
    assert not capfd.readouterr().out


def test_what_another_worker_would_not_mend_is_not_tried_again(cluster, caplog):
    def fail(*_):
        raise ValueError(own for own in "cannot be pickled")

    with jobs_on(cluster.address) as jobs:
        with pytest.raises(attrspec.RunError, match=r"could not run a job: .*ValueError"):
            jobs.run(calling(fail), {}, [("a",)])
        with pytest.raises(attrspec.RunError, match="`cuda:1` cannot be chosen"):
            jobs.run(calling(fail), {"device": "cuda:1"}, [("a",)])
    assert "lost its worker" not in caplog.text


def test_a_worker_with_another_library_is_refused(cluster, monkeypatch):
    monkeypatch.setattr(engine, "libraries_of", lambda task: {"numpy": "1.0"})
    with jobs_on(cluster.address) as jobs, pytest.raises(attrspec.RunError, match=r"has numpy .*, and the driver 1\.0"):
        jobs.run(calling(lambda *_: 1)._replace(libraries=("numpy",)), {}, [("a",)])


def test_a_damaged_copy_of_a_checkpoint_is_sent_again(cluster):
    open_engine("ray", cluster.address)
    folder = write("model/1_Pooling/config.json", "{}").parents[1]
    write("model/modules.json", '[{"path": "1_Pooling"}]')
    write("model/checkpoint-500/optimizer.pt", "large")
    listing = shipping.listing_of(folder)
    for _ in range(2):
        assert shipping.received(listing, None) is None
        copy = Path(shipping.received(listing, shipping.packed(folder, listing)))
        assert shipping.received(listing, None) == str(copy)
        (file,) = copy.glob("*/*")
        assert file.read_text() == "{}"
        file.write_text("[]")


def test_only_the_driver_asks_an_endpoint(cluster, server):
    server.answer = lambda prompt: completion("yes")
    spec = matching_spec(attribution={"evaluator": {"kind": "judge", "endpoint": server.url, "model": "m"}})
    pipeline = attrspec.compile(attrspec.Spec(**spec), engine="ray", address=cluster.address, allow_hosts="127.0.0.1")
    assert sources(pipeline.run([{"output": "It rains.", "sources": "a"}])) == [["1"]]
    # The nodes were started without it.
    assert server.requests[0][1] == f"Bearer {os.environ['OPENAI_API_KEY']}"


def on_both(cluster, monkeypatch, spec, records, kill):
    """`kill` is called with each worker and its batch, until it says that it has killed."""
    compute, killed = engine.Cluster._compute_on, []

    def after_a_kill(self, member, batch, abandoned):
        killed.extend([member] if not killed and kill(member, batch) else [])
        return compute(self, member, batch, abandoned)

    monkeypatch.setattr(engine.Cluster, "_compute_on", after_a_kill)
    write("spec.yaml", spec | {"records": {"path": str(write("records.jsonl", records))}})
    for out, options in {"here": ["--no-cache"], "there": ["--engine", "ray", "--address", cluster.address]}.items():
        done = CliRunner().invoke(commands, ["run", "spec.yaml", "--out", out, *options], catch_exceptions=False)
        assert done.exit_code == 0, done.output
    here, there = (
        [{own["source"]: own["score"] for own in unit["sets"]["found"]} for unit in read_jsonl(file)]
        for file in ("here/attributions.jsonl", "there/attributions.jsonl")
    )
    assert any(here) and there == [pytest.approx(own, rel=1e-2) for own in here]
    assert killed


def test_a_corroborative_spec_outlives_a_worker(cluster, monkeypatch):
    import transformers as hf
    from tiny import SIZES, TEXTS, save

    labels = dict(enumerate(("entailment", "neutral", "contradiction")))
    config = hf.BertConfig(**SIZES, id2label=labels, initializer_range=0.2)
    evaluator = {"kind": "entailment", "model": save("nli", hf.AutoModelForSequenceClassification, config)}
    spec = matching_spec(attribution={"evaluator": evaluator | {"plain": True}, "cutoff": 0.1})
    records = [{"output": text, "sources": TEXTS} for text in TEXTS]
    write("nli/.env", "secret")
    on_both(cluster, monkeypatch, spec, records, lambda member, _: ray.kill(member.actor) is None)
    copied = [{file.name for file in own.iterdir()} for cache in cluster.caches for own in cache.glob("checkpoints/*")]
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

    def kill(member, batch):
        if batch.settings["kept"]:
            return False
        monkeypatch.setattr(pool, "seats", seats)
        cluster.remove_node(node, allow_graceful=False)
        return True

    # The pool sees only the second node until that has been given a retraining.
    (node,), seats = cluster.worker_nodes, pool.seats
    monkeypatch.setattr(pool, "seats", lambda: [seat for seat in seats() if seat.node == node.node_id])
    open_engine("ray", cluster.address)._pool._staff(gpu=False)
    sizes = SIZES | {"hidden_size": 64, "intermediate_size": 64, "num_hidden_layers": 1}
    base = save("lm", hf.AutoModelForCausalLM, hf.GPTNeoXConfig(**sizes, **TOKENS))
    write("rows.jsonl", [{"text": text} for text in TEXTS])
    model = {"training": {"base": base, "data": "docs", "epochs": 20, "learning_rate": 0.005, "batch_size": 1}}
    spec = matching_spec(
        {"kind": "finetuning", "path": "rows.jsonl"}, {"evaluator": "counterfactual_loss"}, model=model
    )
    records = [{"input": " ".join(text.split()[:2]), "output": " ".join(text.split()[2:])} for text in TEXTS]
    on_both(cluster, monkeypatch, spec, records, kill)
