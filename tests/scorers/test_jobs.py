"""Job keys, and the two ways in which a job gets a language model's weights."""

from dataclasses import replace
from pathlib import Path

import pytest

from attrspec.cost.hardware import ModelShape
from attrspec.cost.meter import CostMeter
from attrspec.engine.job_runner import job_keys
from attrspec.models.checkpoints import Checkpoint
from attrspec.models.lm.prompts import Prompt
from attrspec.models.lm.recipes import Example, Examples, Recipe, Variant
from attrspec.scorers.job import JobCall
from attrspec.scorers.lm_jobs import ExampleLosses, Inference, OutputLosses, PromptedOutput, Retraining
from attrspec.scorers.plugin import Pair, PluginScores

BASE = Checkpoint("org/model", "a" * 40)
ITEMS = [PromptedOutput(Prompt("The cat", "raw"), output, False) for output in (" sleeps.", " purrs.")]


def variant(*texts):
    return Variant(BASE, Recipe(Examples.of(Example(None, text) for text in texts), 1, 3e-4, 2, 0, "all", None))


def test_a_key_does_not_depend_on_the_jobs_module(monkeypatch):
    call = JobCall(Retraining(variant("a"), None, OutputLosses()), ITEMS)
    keys = job_keys(call)
    for moved in (Retraining, OutputLosses):
        monkeypatch.setattr(moved, "__module__", "elsewhere")
    assert job_keys(call) == keys


def test_a_key_depends_on_the_class_each_setting_and_the_item():
    job = Retraining(variant("a", "b"), None, OutputLosses())
    jobs = [
        job,
        Inference(**vars(job)),
        replace(job, variant=variant("b", "a")),
        replace(job, device="cpu"),
        replace(job, evaluation=ExampleLosses("all")),
        replace(job, evaluation=ExampleLosses("completion")),
    ]
    assert len({key for job in jobs for key in job_keys(JobCall(job, ITEMS))}) == len(jobs) * len(ITEMS)
    assert job_keys(JobCall(replace(job, variant=variant("a", "b")), ITEMS)) == job_keys(JobCall(job, ITEMS))


@pytest.mark.parametrize(("kind", "trainings", "retrainings"), [(Inference, 1, 0), (Retraining, 0, 2)])
def test_the_target_model_is_trained_once_and_a_retraining_once_for_each_call(kind, trainings, retrainings):
    meter = CostMeter("cuda")
    meter.shapes[BASE] = ModelShape()
    for _ in range(2):
        kind(variant("a"), "cuda", OutputLosses()).cost(ITEMS, Path("cache"), meter)
    assert (meter.work.trainings, meter.work.retrainings) == (trainings, retrainings)


def test_a_plugin_is_priced_by_its_declared_cost():
    job = PluginScores("trial", "package:score", "1", "", {}, score_range=(0, 1), binary=False, libraries=())
    meter = CostMeter("cuda")
    job.cost([Pair("A claim.", "A source.")], None, meter)
    assert meter.work.seconds > 0
    assert "`trial` is priced by its declared cost, `model`" in meter.assumptions
