"""`attrspec explain`."""

from pathlib import Path
from typing import Literal

import click

import attrspec
from attrspec.cli.options import allow_path_option, spec_at
from attrspec.diagnostics import printable
from attrspec.errors import RunError


@click.command()
@click.argument("topic", required=False, metavar="[RULE|USE_CASE|SCORER|PROPERTY|FILE]")
@click.option("--format", "form", type=click.Choice(["text", "markdown"]), default="text", show_default=True)
@allow_path_option
def explain(topic: str | None, form: Literal["text", "markdown"], allow_path: tuple[Path, ...]) -> None:
    """Explain a spec, a use case, a rule, a scorer or a property. With none, list their names."""
    try:
        text = attrspec.explain(topic, form, allow_paths=allow_path)
    except RunError:
        # A folder is often named after its use case, and then the name comes first.
        if not topic or spec_at(Path(topic)) == Path(topic):
            raise
        text = attrspec.explain(spec_at(Path(topic)), form, allow_paths=allow_path)
    click.echo(printable(text))
