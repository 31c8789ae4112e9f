"""A server's memory stays bounded, and the library leaves its caller's process as it found it."""

import gc
import json
import random
import re
import subprocess
import sys
from contextlib import closing
from http.client import HTTPConnection

import psutil
from conftest import matching_spec, run, write

from attrspec.indexes.bm25 import InvertedIndex
from attrspec.indexes.substrings import SubstringIndex

RUN_AS_A_LIBRARY = """
import gc, sys
import attrspec
from attrspec.data import domains

domains.STORED_BYTES = 0
symbols, thresholds = [], gc.get_threshold()
sys.addaudithook(lambda event, arguments: event == "ctypes.dlsym" and symbols.append(arguments[1]))
assert attrspec.compile("spec.yaml").run([{"output": "It floats."}]).units[0].sets["found"]
assert "mallopt" not in symbols and gc.get_threshold() == thresholds and not gc.get_freeze_count()
"""
RANKED = {"relevance": {"function": "bm25", "top": 3}}


def test_a_server_does_not_grow_with_large_requests():
    chance, path = random.Random(0), write("spec.yaml", matching_spec(attribution=RANKED))
    words = [f"word{number}" for number in range(3000)]
    command = [sys.executable, "-m", "attrspec", "serve", path, "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            port = int(re.search(r":(\d+)/", next(line for line in process.stderr if line.startswith("ready")))[1])
            sizes = []
            for _ in range(50):
                sources = [" ".join(chance.choices(words, k=9000)) for _ in range(10)]
                with closing(HTTPConnection("127.0.0.1", port)) as connection:
                    body = json.dumps({"output": sources[0][:80], "sources": sources})
                    connection.request("POST", "/attribute", body, {"Content-Type": "application/json"})
                    assert connection.getresponse().status == 200
                sizes.append(psutil.Process(process.pid).memory_info().rss)
        finally:
            process.terminate()
    # The texts and indexes of one request take about 3 MB.
    assert sizes[-1] - sizes[9] < 30e6


def test_the_indexes_of_a_records_sources_are_freed_without_a_garbage_collection():
    def indexes():
        return sum(type(value) in (InvertedIndex, SubstringIndex) for value in gc.get_objects())

    gc.disable()
    try:
        before = indexes()
        run(matching_spec(attribution=RANKED), [{"output": "It floats.", "sources": "It floats."}] * 20)
        assert indexes() - before <= 2
    finally:
        gc.enable()


def test_the_library_tunes_neither_the_allocator_nor_the_collector():
    write("spec.yaml", matching_spec({"path": str(write("manual.txt", "It floats."))}, RANKED))
    subprocess.run([sys.executable, "-c", RUN_AS_A_LIBRARY], check=True)
