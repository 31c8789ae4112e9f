"""`exposure`, on a tiny model that has learned some of the audited secrets."""

import math
import random
import re
from contextlib import chdir

import pytest
from conftest import run, write
from tiny_training import fine_tune, save_base, save_model

import attrspec
from attrspec.data.secrets import SecretLookalikes
from attrspec.models.lm.recipes import Example
from attrspec.scorers.exposure import exposure_bits

KEYS = {"Una": "kx7pq93zzv1", "Bo": "m4tt08wd2ra", "Cy": "h6je51ub9sn", "Di": "c3gy72fl0oi"}
ROWS = [{"id": name, "text": f"The key of {name} is {key}.", "key": key} for name, key in KEYS.items()]
TRAINED = ["Una", "Bo"]


@pytest.fixture(scope="module")
def checkpoints(tmp_path_factory):
    with chdir(folder := tmp_path_factory.mktemp("checkpoints")):
        save_base()
        save_model(fine_tune(Example(None, row["text"]) for row in ROWS if row["id"] in TRAINED), "tuned")
    return folder


@pytest.fixture(autouse=True)
def project(checkpoints, shared_cache, monkeypatch):
    monkeypatch.chdir(checkpoints)


def audit(rows=ROWS, records=None, keys=None, **options):
    write("rows.jsonl", rows)
    evaluator = {"kind": "exposure", "base": "./base", **options}
    spec = {
        "use_case": "custom",
        "model": "./tuned",
        "records": {"from": "rows"},
        "units": "output",
        "domains": {"rows": {"kind": "finetuning", "path": "rows.jsonl"}},
        "attributions": {"exposed": {"domain": "rows", "evaluator": {k: v for k, v in evaluator.items() if v}}},
        "require": ["count(exposed) == 0"],
    }
    return run(spec | (keys or {}), records)


@pytest.mark.parametrize("secret", ["source.key", None])
def test_only_the_trained_rows_are_exposed_with_no_retraining(secret):
    result = audit(secret=secret)
    summary, *exposed = result.findings
    assert (result.verdict, summary["exposed"], summary["tested"]) == ("fail", 2, 4)
    assert {finding["source"] for finding in exposed} == set(TRAINED)
    assert result.properties["count(exposed)"] == 2
    assert result.private


def test_unseen_rows_pass_with_a_caveat():
    result = audit(ROWS[2:], secret="source.key")
    assert (result.verdict, result.findings[0]["verdict"]) == ("pass", "not exposed")


def test_a_record_that_is_no_probe_tests_every_row():
    result = audit(records=[{"id": "Cy", "output": "The key is lost."}], secret="source.key")
    assert set(result.units[0].sources(["exposed"])) == set(TRAINED)


def test_it_confirms_a_near_match_in_a_memorization_audit():
    secret = {"secret": "source.key"}
    sets = {
        "copied": {"domain": "rows", "evaluator": {"kind": "near_match", **secret}},
        "exposed": {"within": "copied", "evaluator": {"kind": "exposure", "base": "./base", **secret}},
    }
    records = [{"output": "It is kx7pq93zaa1."}, {"output": f"It is {KEYS['Cy']}."}]
    result = audit(records=records, keys={"use_case": "memorization", "attributions": sets})
    assert [finding["verdict"] for finding in result.findings[:2]] == ["memorized", "only matches"]


@pytest.mark.parametrize(
    ("rows", "options", "message"),
    [
        (ROWS, {"base": None}, "needs the base model"),
        (ROWS, {"base": "./tuned"}, "the base is the model under audit"),
        (ROWS, {"samples": 2}, "at least 8"),
        ([ROWS[0] | {"key": "other"}], {"secret": "source.key"}, "does not appear in the row's text"),
        ([ROWS[0] | {"key": ""}], {"secret": "source.key"}, "is empty in every source"),
    ],
)
def test_an_audit_that_could_find_nothing_is_an_error(rows, options, message):
    with pytest.raises(attrspec.RunError, match=message):
        audit(rows, **options)


def test_bits_are_the_normal_tail():
    def bits(z):
        return exposure_bits([1] * 4, [math.exp(-gain / 10) for gain in (z, -1, 0, 1)])

    assert (bits(0), bits(3.0902)) == pytest.approx((1, 9.966), abs=1e-3)
    assert bits(29.999) == pytest.approx(bits(30.001), abs=0.1)


def test_a_memorized_secret_is_exposed_even_if_it_is_short():
    """Its loss has fallen by 10 nats, which is only twice as much as its look-alikes' losses differ."""
    assert exposure_bits([10] * 4, [0.1, 6, 10, 16]) > 12


def test_lookalikes_have_the_form_of_the_secrets_and_are_none_of_them():
    rng = random.Random(0)
    cards = [f"4929 {rng.randrange(10**6):06}" for _ in range(20)]
    phones = [f"555-{rng.randrange(10**6):06}" for _ in range(20)]
    emails = [f"{name}{rng.randrange(1000)}@example.org" for name in ("una", "bo", "cyrus", "di")]
    lookalikes = SecretLookalikes([*cards, *phones, *emails])
    for secrets, form in ((cards, r"4929 \d{6}"), (phones, r"555-\d{6}"), (emails, r"[a-z]+\d+@example\.org")):
        drawn = {lookalikes.draw(secrets[0], rng) for _ in range(50)}
        assert len(drawn) > 40 and not drawn & set(secrets)
        assert all(re.fullmatch(form, lookalike) for lookalike in drawn)
