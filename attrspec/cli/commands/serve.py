"""`attrspec serve`."""

import signal
import sys
from pathlib import Path

import click

import attrspec
from attrspec.cli.options import computing, spec_argument
from attrspec.cli.printing import print_diagnostics
from attrspec.diagnostics import printable
from attrspec.engine.extras import require_extra
from attrspec.server.limits import Limits

_USUAL, _COUNT = Limits(), click.IntRange(1)


@click.command(context_settings={"show_default": True})
@spec_argument
@click.option("--host", default="127.0.0.1", help="Any but a loopback address needs a token in ATTRSPEC_TOKEN.")
@click.option("--port", type=click.IntRange(0, 65535), default=8000, metavar="N", help="0 takes any free one.")
@computing
@click.option("--max-body", type=_COUNT, default=_USUAL.body, metavar="N", help="Bytes in a request.")
@click.option("--max-records", type=_COUNT, default=_USUAL.records, metavar="N", help="Records in a request.")
@click.option("--max-text", type=_COUNT, default=_USUAL.text, metavar="N", help="Characters in any one text.")
@click.option("--max-requests", type=_COUNT, default=_USUAL.requests, metavar="N", help="Requests held at once.")
def serve(
    spec: Path,
    host: str,
    port: int,
    no_cache: bool,
    device: str | None,
    allow_host: tuple[str, ...],
    allow_path: tuple[Path, ...],
    max_body: int,
    max_records: int,
    max_text: int,
    max_requests: int,
) -> None:
    """Attribute records that are sent over HTTP."""
    require_extra("serve", "the server")
    pipeline = attrspec.compile(spec, device=device, cache=not no_cache, allow_hosts=allow_host, allow_paths=allow_path)
    from attrspec.server.access import listen, read_token
    from attrspec.server.server import Server

    print_diagnostics(pipeline.diagnostics, err=True)
    token = read_token()
    server = Server(pipeline, token, Limits(max_body, max_records, max_text, max_requests))
    listener = listen(host, port, token)
    address, port = listener.getsockname()[:2]
    url = f"http://[{address}]:{port}" if ":" in address else f"http://{address}:{port}"

    def finish(*_: object) -> None:
        signal.signal(signal.SIGINT, signal.default_int_handler)
        server.stop()

    def on_ready(notes: list[str]) -> None:
        signal.signal(signal.SIGINT, finish)
        signal.signal(signal.SIGTERM, finish)
        for note in notes:
            click.echo(f"note: {printable(note)}", err=True)
        click.echo(f"ready: POST records to {url}/attribute, or open {url}/docs", err=True)

    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    click.echo(f"starting on {url}", err=True)
    server.run(listener, on_ready)
