"""The `attrspec` command."""

import gc
import os
import sys
import traceback
from pkgutil import iter_modules, resolve_name
from typing import Any

import click

from attrspec.cli import commands as modules
from attrspec.cli.options import COULD_NOT_RUN, FAILED, INTERRUPTED
from attrspec.cli.printing import print_diagnostics, print_error
from attrspec.cli.streams import guard_standard_streams
from attrspec.engine.allocator import keep_freed_memory
from attrspec.errors import RunError, SpecError, out_of_memory_error


class _Commands(click.Group):
    """Only the command that is called is imported, to keep `check` quick."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(module.name for module in iter_modules(modules.__path__))

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        # click suggests the nearest of those that it has.
        for name in [cmd_name] if cmd_name in self.list_commands(ctx) else self.list_commands(ctx):
            self.add_command(resolve_name(f"{modules.__name__}.{name}:{name}"), name)
        return super().get_command(ctx, cmd_name)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except SpecError as error:
            print_diagnostics(error.diagnostics, err=True)
            ctx.exit(FAILED)
        except KeyboardInterrupt:
            click.echo("\ninterrupted", err=True)
            ctx.exit(INTERRUPTED)
        except (click.ClickException, click.exceptions.Exit, SystemExit):
            raise
        # Python and click would exit 1, which means a failed requirement. A panic in Rust is not an `Exception`.
        except BaseException as error:
            try:
                _report(error)
            finally:
                ctx.exit(COULD_NOT_RUN)


def _report(error: BaseException) -> None:
    if isinstance(error, RunError):
        print_error(error)
    if memory_error := out_of_memory_error(error):
        print_error(memory_error)
    elif isinstance(error, BrokenPipeError):
        # The reader has gone, as after `| head`. Python would fail again when it flushes stdout at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        print_error(RunError(None, "the output could not be written: broken pipe"))
    elif not isinstance(error, RunError):
        traceback.print_exception(error)
        help = "this is probably a bug in attrspec: please report it with the traceback above"
        print_error(RunError(None, f"stopped by an unexpected {type(error).__name__}", help))


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="attrspec")
def commands() -> None:
    """Check and run specs that attribute a language model's output to sources.

    Exit 0: all is well. 1: a design error, or a requirement that failed or was inconclusive. 2: could not run.
    """


def main() -> None:
    # Start-up and a run both make many objects that live to the end, and searching them for cycles is wasted time.
    gc.set_threshold(200_000, 20, 100)
    # Or else pydantic reads the metadata of every installed package.
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "1")
    guard_standard_streams()
    keep_freed_memory()
    try:
        commands(prog_name="attrspec")
    finally:
        gc.freeze()
