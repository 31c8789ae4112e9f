"""A result folder is whole or absent, and nothing of the user's is lost in it."""

import errno
import json
import os
import shutil
import signal
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import count
from pathlib import Path

import pytest
from conftest import matching_spec, run, write

import attrspec
from attrspec.output.folder import check_writable, write_folder

OLD, NEW = ("old", "pairs.jsonl", "shares.csv"), ("new", "pairs.jsonl", "summary.json")
CHANGES = {"open", "os.mkdir", "os.rename", "os.link", "os.symlink", "os.remove", "os.rmdir"}


def save(folder, text, *names):
    write_folder(Path(folder), {"format": "attrspec-result", "text": text}, names, [(name, text) for name in names], [])


def shown(folder):
    """What a reader finds there."""
    files = {path.name: path.read_text() for path in Path(folder).glob("[!.]*") if path.is_file()}
    return {name: json.loads(text)["text"] if name == "manifest.json" else text for name, text in files.items()}


def whole(text, *names):
    return dict.fromkeys((*names, "manifest.json"), text)


def leftovers():
    return [path for path in Path().rglob("*") if path.name.startswith(".") or path.is_symlink()]


def stopped_at(step, number, work):
    """Whether a process that does the work got the signal, which comes just before that step on the disk."""
    if not (child := os.fork()):
        steps = count()
        signal.signal(signal.SIGINT, signal.default_int_handler)
        sys.addaudithook(lambda event, _: event in CHANGES and next(steps) == step and signal.raise_signal(number))
        with suppress(BaseException):
            work()
        os._exit(next(steps) > step)
    return bool(os.waitpid(child, 0)[1])


@pytest.mark.parametrize(
    ("earlier", "number"), [(False, signal.SIGKILL), (True, signal.SIGKILL), (True, signal.SIGINT)]
)
def test_stopped_at_any_step_it_is_all_old_or_all_new(earlier, number):
    notes, seen = {"notes.txt": "mine"} if earlier else {}, []
    for step in count():
        shutil.rmtree("out", ignore_errors=True)
        if earlier:
            save("out", *OLD)
            write("out/notes.txt", "mine")
        stopped = stopped_at(step, number, lambda: save("out", *NEW))
        seen.append([whole(*OLD) | notes if earlier else None, whole(*NEW) | notes].index(shown("out") or None))
        assert Path("out").exists() == bool(earlier or seen[-1])
        check_writable(Path("out"))
        save("out", *NEW)
        assert (shown("out"), leftovers()) == (whole(*NEW) | notes, [])
        if not stopped:
            break
    assert seen == sorted(seen) and {*seen} == {0, 1}


def test_a_file_system_with_no_links_never_mixes_two_results(monkeypatch):
    def refuse(*_):
        raise OSError(errno.EPERM, "no links")

    monkeypatch.setattr(os, "symlink", refuse)
    save("out", *OLD)
    for step in count():
        stopped = stopped_at(step, signal.SIGKILL, lambda: save("out", *NEW))
        assert len({*shown("out").values()}) <= 1
        assert "summary.json" not in shown("out") or shown("out") == whole(*NEW)
        save("out", *OLD)
        assert (shown("out"), leftovers()) == (whole(*OLD), [])
        if not stopped:
            break


def test_writers_of_one_folder_take_turns():
    def work(number):
        check_writable(Path("out"))
        save("out", str(number), *(OLD, NEW)[number % 2][1:])

    with ThreadPoolExecutor(6) as pool:
        list(pool.map(work, range(12)))
    assert (len(shown("out")), len({*shown("out").values()}), leftovers()) == (3, 1, [])


@pytest.mark.parametrize("out", [".", "link", "real/../real"])
def test_the_folder_itself_stays(out):
    labels = write("real/labels/mine.csv", "mine")
    Path("link").symlink_to("real")
    before = Path(out).stat()
    save(out, *OLD)
    save(out, *NEW)
    assert (shown(out), labels.read_text(), leftovers()) == (whole(*NEW), "mine", [Path("link")])
    assert os.path.samestat(before, Path(out).stat())


def test_a_link_to_nothing_is_followed_and_a_loop_is_refused():
    Path("link").symlink_to("deep/real")
    save("link", *NEW)
    assert shown("deep/real") == whole(*NEW)
    Path("loop").symlink_to("loop")
    with pytest.raises(attrspec.RunError, match="not a folder"):
        save("loop", *NEW)


@pytest.mark.parametrize("linked", [False, True])
def test_a_file_that_the_user_changed_is_kept(linked):
    result = run(matching_spec(), [{"output": "a", "sources": "a"}])
    result.save("out")
    path = Path("out/attributions.jsonl")
    if linked:
        path.symlink_to(path.rename("elsewhere").absolute())
    else:
        path.write_text(path.read_text().replace('"score"', '"label": 1, "score"'))
    before = path.read_text()
    with pytest.raises(attrspec.RunError, match=r"attributions\.jsonl: .* changed since"):
        result.save("out")
    assert (path.read_text(), path.is_symlink()) == (before, linked)


def test_a_result_whose_manifest_lists_no_files_is_replaced():
    run(matching_spec(), [{"output": "a", "sources": "a"}]).save("out")
    manifest = json.loads(Path("out/manifest.json").read_text())
    del manifest["files"]
    write("out/manifest.json", json.dumps(manifest))
    write("out/shares.csv", "mine")
    save("out", *NEW)
    assert shown("out") == whole(*NEW) | {"shares.csv": "mine"}
