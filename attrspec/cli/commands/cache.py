"""`attrspec cache`."""

import click

from attrspec.diagnostics import printable
from attrspec.store import cache_folder as contents
from attrspec.store.job_cache import default_folder


@click.group(invoke_without_command=True)
@click.pass_context
def cache(context: click.Context) -> None:
    """Show where the cache is, and the size of its parts."""
    if context.invoked_subcommand is None:
        folder = default_folder().absolute()
        sizes = contents.sizes(folder)
        click.echo(printable(str(folder)))
        for part, size in (*sizes.items(), ("total", sum(sizes.values()))):
            click.echo(f"  {part:12}{_amount(size):>9}")


@cache.command()
def clear() -> None:
    """Remove all that attrspec wrote to the cache, and nothing else."""
    folder = default_folder().absolute()
    size = sum(contents.sizes(folder).values())
    contents.clear(folder)
    click.echo(f"removed {_amount(size)} from {printable(str(folder))}")


def _amount(size: int) -> str:
    units = ((1e9, "GB"), (1e6, "MB"), (1e3, "kB"))
    return next((f"{size / scale:.1f} {unit}" for scale, unit in units if size >= scale), f"{size} B")
