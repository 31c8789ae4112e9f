"""Which key and headers go to which endpoint. Requests are sent only to the test's own server."""

import pytest
from conftest import KEY, completion, matching_spec, write

import attrspec
from attrspec.models.endpoints.access import credentials_for

OTHER_KEY = "other-key-9876543210=="


@pytest.fixture(autouse=True)
def environment(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    monkeypatch.setenv("OPENAI_ADMIN_KEY", "private-admin")
    monkeypatch.setenv("OPENAI_ORG_ID", "private-org")
    monkeypatch.setenv("OPENAI_PROJECT_ID", "private-project")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Gate: private-1\nUser-Agent: private-2\nAuthorization: private-3")
    monkeypatch.delenv("OPENAI_BASE_URL", raising=False)
    monkeypatch.delenv("ATTRSPEC_API_KEYS", raising=False)


def judge(server):
    spec = matching_spec(attribution={"evaluator": {"kind": "judge", "model": "m", "endpoint": server.url}})
    pipeline = attrspec.compile(write("spec.yaml", spec), cache=False, allow_hosts=["127.0.0.1"])
    return pipeline.run([{"output": "The moon is grey.", "sources": "It is grey."}])


@pytest.mark.parametrize(
    ("base", "endpoint", "is_sent"),
    [
        ("", "https://api.openai.com/v1", True),
        ("", "https://API.openai.com:443/v1/", True),
        ("", "https://eu.api.openai.com/v1", True),
        ("", "http://api.openai.com/v1", False),
        ("", "https://api.openai.com:8443/v1", False),
        ("", "https://api.openai.com.example/v1", False),
        ("", "https://notapi.openai.com/v1", False),
        ("", "http://127.0.0.1:8000/v1", False),
        ("http://localhost:8000/v1/", "http://localhost:8000/v1", True),
        ("http://localhost:8000/v1", "http://localhost:8001/v1", False),
        ("https://gate.example/ours", "https://api.openai.com/v1", False),
        ("https://gate.example/ours", "http://gate.example/ours", False),
        ("https://gate.example/ours", "https://gate.example/ours/v1", True),
        ("https://gate.example/ours", "https://gate.example/oursx/v1", False),
        ("https://gate.example/ours", "https://gate.example/ours/../theirs", False),
        ("https://gate.example/ours", "https://gate.example/ours/%2e%2e/theirs", False),
    ],
)
def test_openais_variables_belong_to_one_url(monkeypatch, base, endpoint, is_sent):
    monkeypatch.setenv("OPENAI_BASE_URL", base)
    credentials = credentials_for(endpoint)
    assert (credentials.key, credentials.openai_headers) == (KEY if is_sent else "", is_sent)


def test_the_longest_listed_url_gives_the_key(monkeypatch):
    monkeypatch.setenv("ATTRSPEC_API_KEYS", "a.example=one, https://a.example/team=two\nhttp://b.example:81=three=")
    keys = {
        "https://a.example/v1": "one",
        "https://a.example/team/v1": "two",
        "http://a.example/v1": "",
        "http://b.example:81/v1": "three=",
        "http://b.example/v1": "",
    }
    assert {endpoint: credentials_for(endpoint).key for endpoint in keys} == keys


@pytest.mark.parametrize("entry", ["hunter2", "hunter2==", "a.example=", "ftp://a.example=hunter2", "a:b=hunter2"])
def test_a_malformed_entry_is_located_and_not_repeated(monkeypatch, entry):
    monkeypatch.setenv("ATTRSPEC_API_KEYS", f"a.example=one {entry}")
    with pytest.raises(attrspec.RunError, match="ATTRSPEC_API_KEYS, entry 2") as caught:
        credentials_for("https://a.example/v1")
    assert "hunter2" not in str(caught.value)


def test_the_host_of_the_base_url_gets_the_key_and_the_headers(server):
    server.answer = lambda prompt: completion("Yes")
    judge(server)
    sent = [server.headers[0][name] for name in ("Authorization", "OpenAI-Organization", "OpenAI-Project", "X-Gate")]
    assert sent == [f"Bearer {KEY}", "private-org", "private-project", "private-1"]


def test_another_host_gets_nothing_of_openais_and_the_error_says_how_to_give_it_a_key(server, monkeypatch):
    monkeypatch.delenv("OPENAI_BASE_URL")
    server.answer = lambda prompt: (401, {"error": f"bad key: {server.headers[-1]['Authorization']}"})
    with pytest.raises(attrspec.RunError, match="no key was sent") as caught:
        judge(server)
    assert f'ATTRSPEC_API_KEYS="{server.url}=YOUR_KEY"' in caught.value.help

    monkeypatch.setenv("ATTRSPEC_API_KEYS", f"{server.url}={OTHER_KEY}")
    with pytest.raises(attrspec.RunError, match=r"(?s)bad key: Bearer \[key\].*sent the key in ATTRSPEC_API_KEYS"):
        judge(server)
    assert [headers["Authorization"] for headers in server.headers] == [None, f"Bearer {OTHER_KEY}"]
    assert not any("private" in str(headers) or KEY in str(headers) for headers in server.headers)


def test_a_redirect_is_not_followed(server):
    server.answer = lambda prompt: (307, {})
    with pytest.raises(attrspec.RunError, match="answered 307"):
        judge(server)
    assert [path for path, _, _ in server.requests] == ["/v1/chat/completions"]
