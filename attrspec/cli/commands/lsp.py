"""`attrspec lsp`."""

from pathlib import Path

import click

from attrspec.cli.options import allow_path_option
from attrspec.engine.extras import require_extra
from attrspec.syntax.boundary import Boundary


@click.command()
@click.option("--stdio", is_flag=True, hidden=True, expose_value=False, help="Some editors always pass it.")
@allow_path_option
def lsp(allow_path: tuple[Path, ...]) -> None:
    """Serve an editor over stdio, by the Language Server Protocol."""
    require_extra("lsp", "the language server")
    from attrspec.lsp.server import server

    server.texts.allow_paths = Boundary().allowing(allow_path).allowed
    server.start_io()
