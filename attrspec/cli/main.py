"""The entry point of the `attrspec` command. It finds the subcommand, and turns exceptions into exit codes."""

import gc
import os
import sys
import traceback
from pkgutil import resolve_name
from typing import Any

import click

from attrspec.cli.options import COULD_NOT_RUN, FAILED, INTERRUPTED
from attrspec.cli.printing import guard_standard_streams, print_diagnostics, print_error
from attrspec.errors import RunError, SpecError, out_of_memory_error

# The module of cli/commands that defines each command.
_MODULES = {
    **dict.fromkeys(("init", "fmt", "convert", "schema", "lsp"), "author"),
    **dict.fromkeys(("check", "explain", "diff"), "review"),
    **dict.fromkeys(("run", "plan", "replay", "calibrate", "serve", "cache"), "run"),
    "prune": "prune",
}


class _LazyGroup(click.Group):
    """A group that imports only the module of the command that is called, so that `check` starts quickly."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(_MODULES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        # For an unknown name, click needs all the commands to suggest the nearest one.
        for name in [cmd_name] if cmd_name in _MODULES else _MODULES:
            self.add_command(resolve_name(f"attrspec.cli.commands.{_MODULES[name]}:{name}"), name)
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
                _print_crash(error)
            finally:
                ctx.exit(COULD_NOT_RUN)


def _print_crash(error: BaseException) -> None:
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


@click.group(cls=_LazyGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="attrspec")
def commands() -> None:
    """Check and run specs that attribute a language model's output to sources.

    Exit codes: 0 success; 1 an error in the spec, or a failed or inconclusive requirement; 2 could not run.
    """


def main() -> None:
    # Most objects of start-up and of a run live until exit, so frequent garbage collection wastes time.
    gc.set_threshold(200_000, 20, 100)
    # Otherwise pydantic reads the metadata of every installed package.
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "1")
    guard_standard_streams()
    # Only a run has large arrays, and this imports ctypes.
    if sys.argv[1:] and _MODULES.get(sys.argv[1]) in ("run", "prune"):
        from attrspec.engine.resource_use import keep_freed_memory

        keep_freed_memory()
    try:
        commands(prog_name="attrspec")
    finally:
        gc.freeze()
