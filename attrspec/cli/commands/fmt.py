"""`attrspec fmt`."""

import sys
from pathlib import Path

import click

from attrspec.cli.options import COULD_NOT_RUN, FAILED, PATH, allow_path_option
from attrspec.cli.printing import counted, print_diagnostics, print_error
from attrspec.diagnostics import printable
from attrspec.errors import RunError, SpecError
from attrspec.syntax.boundary import command_line_paths


@click.command()
@click.argument("paths", nargs=-1, type=PATH)
@click.option("--check", is_flag=True, help="Write nothing, and exit 1 if a file would change.")
@click.option("--diff", is_flag=True, help="As --check, and print the changes.")
@allow_path_option
def fmt(paths: tuple[Path, ...], check: bool, diff: bool, allow_path: tuple[Path, ...]) -> None:
    """Lay out specs in one style, keeping their comments and meaning.

    PATHS are files or folders; the default is the current folder.
    """
    from attrspec.syntax.discovery import find_specs
    from attrspec.syntax.files import read_document
    from attrspec.syntax.format import formatted
    from attrspec.syntax.rewriting import rewrite

    specs, bases, errors = find_specs(paths or [Path()], [*allow_path, *command_line_paths(*paths)])
    did = "would reformat" if check or diff else "reformatted"
    changed = unchanged = malformed = 0
    for path in [*specs, *bases]:
        try:
            document = read_document(path)
            text = formatted(document)
            if text == document.file.text:
                unchanged += 1
                continue
            if not (check or diff):
                rewrite(document.file, text)
            click.echo(_diff(path, document.file.text, text) if diff else printable(f"{did} {path}\n"), nl=False)
            changed += 1
        except SpecError as error:
            print_diagnostics(error.diagnostics, err=True)
            malformed += 1
        except RunError as error:
            errors.append(error)
        except OSError as error:
            errors.append(RunError(str(path), f"cannot read the spec: {error.strerror}"))
    for failure in errors:
        print_error(failure)
    if changed or unchanged or malformed:
        unparsed = f", {malformed} not parsed" * bool(malformed)
        click.echo(f"{did} {counted(changed, 'file')}, {unchanged} already formatted{unparsed}", err=diff)
    sys.exit(COULD_NOT_RUN if errors else FAILED if malformed or (changed and (check or diff)) else 0)


def _diff(path: Path, old: str, new: str) -> str:
    from difflib import unified_diff
    from io import StringIO

    lines = unified_diff(StringIO(old).readlines(), StringIO(new).readlines(), str(path), str(path))
    return printable("".join(line if line[-1] == "\n" else f"{line}\n\\ No newline at end of file\n" for line in lines))
