"""The time from an edit to its diagnostics, as an editor sees it; and `fmt` beside `check`, as whole processes."""

import argparse
import asyncio
import compileall
import statistics
import tempfile
import time
from pathlib import Path

from lsprotocol import types as lsp
from pygls.lsp.client import LanguageClient
from timing import ATTRSPEC, timed

import attrspec

ROUNDS = 21
SPECS = sorted((Path(__file__).parent.parent / "specs").glob("*/spec.yaml"))


async def keystrokes(files):
    """For each file's suffix, the seconds that each character took, as the file is typed from its start."""
    client, published, seconds = LanguageClient("benchmark", "1"), asyncio.Queue(), {}
    client.feature(lsp.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)(lambda params: published.put_nowait(params))
    await client.start_io(ATTRSPEC, "lsp")
    await client.initialize_async(lsp.InitializeParams(lsp.ClientCapabilities(), root_uri=files[0].parent.as_uri()))
    client.initialized(lsp.InitializedParams())
    for file in files:
        uri, text = file.as_uri(), file.read_text("utf-8")
        # Opened as a spec, so that no prefix is passed over as some other YAML.
        client.text_document_did_open(lsp.DidOpenTextDocumentParams(lsp.TextDocumentItem(uri, "", 0, "attrspec: 1")))
        await published.get()
        for length in range(1, len(text) + 1):
            change = [lsp.TextDocumentContentChangeWholeDocument(text[:length])]
            started = time.perf_counter()
            client.text_document_did_change(
                lsp.DidChangeTextDocumentParams(lsp.VersionedTextDocumentIdentifier(length, uri), change)
            )
            assert (await published.get()).version == length
            seconds.setdefault(file.suffix, []).append(time.perf_counter() - started)
    await client.shutdown_async(None)
    client.exit(None)
    await client.stop()
    return seconds


def main():
    argparse.ArgumentParser(description=__doc__).parse_args()
    # As an installed package has it.
    compileall.compile_dir(Path(attrspec.__file__).parent, quiet=1)
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        for spec in SPECS:
            (folder / f"{spec.parent.name}.yaml").write_bytes(spec.read_bytes())
            (folder / f"{spec.parent.name}.attr").write_text(attrspec.convert(spec, "dsl"), "utf-8")
        for suffix, seconds in asyncio.run(keystrokes(sorted(folder.iterdir()))).items():
            median, slow = (1000 * statistics.quantiles(seconds, n=100)[share - 1] for share in (50, 99))
            worst = 1000 * max(seconds)
            print(f"{suffix} {len(seconds)} edits: median {median:.1f} ms, 99% {slow:.1f} ms, worst {worst:.1f} ms")
        for target in (folder / "question_answering.yaml", folder / "question_answering.attr", folder):
            commands = ([ATTRSPEC, "check", target], [ATTRSPEC, "fmt", "--check", target])
            rounds = [[timed(command)[0] for command in commands] for _ in range(ROUNDS)]
            check, fmt = (statistics.median(times) for times in zip(*rounds, strict=True))
            print(f"{target.suffix or 'all'}: check {check:.3f} s, fmt {fmt:.3f} s")


if __name__ == "__main__":
    main()
