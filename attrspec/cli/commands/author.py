"""The commands that help to write a spec: `init`, `fmt`, `convert`, `schema` and `lsp`."""

import json
import shlex
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Literal

import click

import attrspec
from attrspec.cli.options import COULD_NOT_RUN, FAILED, PATH, allow_path_option, spec_argument
from attrspec.cli.printing import escape_commands, pluralize, print_diagnostics, print_error
from attrspec.diagnostics import printable, suggestion
from attrspec.errors import RunError, SpecError
from attrspec.installation import require_extra
from attrspec.syntax.boundary import Boundary, command_line_paths

if TYPE_CHECKING:
    from attrspec.spec.use_cases import UseCase


@click.command()
@click.argument("name", metavar="USE_CASE")
@click.argument("folder", metavar="[DIR]", type=PATH, default=".")
@click.option("--records", metavar="FILE", help="Your own records, instead of the sample's.")
@click.option("--sources", metavar="PATH", help="Your own sources or training data: a file, a folder or a glob.")
@click.option("--model", metavar="NAME", help="The model under audit: a Hugging Face name or a folder.")
@click.option("--base", metavar="NAME", help="For retraining, the model that its fine-tuning started from.")
@click.option("--recipe", metavar="FILE", help="For retraining, a trainer's YAML file, or a trainer_state.json.")
@click.option("--command", metavar="TEXT", help="For retraining, your own trainer, with {data}, {seed} and {out}.")
@click.option("--field", "fields", multiple=True, metavar="ROLE=COLUMN", help="Assign a column, as in output=answer.")
@click.option("--erased", metavar="COLUMN=VALUE|FILE", help="For gdpr_compliance, the rows that were erased.")
def init(
    name: str,
    folder: Path,
    records: str | None,
    sources: str | None,
    model: str | None,
    base: str | None,
    recipe: str | None,
    command: str | None,
    fields: tuple[str, ...],
    erased: str | None,
) -> None:
    """Write a first spec, with sample data or for your own files.

    USE_CASE is a name that `attrspec explain` lists, or a file that defines your team's use case.
    """
    from attrspec.spec.use_cases import builtin_use_case, is_use_case_path, use_case_names

    if name not in use_case_names() and not is_use_case_path(name):
        raise RunError(None, f"unknown use case `{name}`", suggestion(name, use_case_names()))
    if not all("=" in field for field in fields):
        raise click.BadParameter("write it like `--field output=answer`", param_hint="--field")
    if records or sources or fields or erased or recipe or command:
        from attrspec.init.user_files import InitOptions, from_user_files

        columns = dict(field.split("=", 1) for field in fields)
        options = InitOptions(
            records=records,
            sources=sources,
            model=model,
            base=base,
            erased=erased,
            fields=columns,
            recipe=recipe,
            command=command,
        )
        starter = from_user_files(
            _read_team_use_case(name) if is_use_case_path(name) else builtin_use_case(name), folder, options
        )
    elif is_use_case_path(name):
        raise RunError(name, "a team's use case has no sample", "give your own files as `--records` and `--sources`")
    else:
        from attrspec.init.starter import from_sample

        starter = from_sample(name, folder, model, base)
    paths = starter.write(folder)
    lines = [f"wrote {path}" for path in paths]
    lines += [f"  {role} is the column `{column}`" for role, column in starter.columns.items()]
    lines += [f"  {note}" for note in starter.notes]
    arguments = [str(paths[0]), *(word for path in starter.allow_paths for word in ("--allow-path", str(path)))]
    arguments += ["--allow-command"] if command else []
    lines += [f"next: attrspec {step} {shlex.join(arguments)}" for step in ("plan", "run")]
    click.echo(printable("\n".join(lines)))


def _read_team_use_case(name: str) -> "UseCase":
    from attrspec.spec.team_use_case import read_use_case
    from attrspec.syntax.files import read_document

    try:
        return read_use_case(name, read_document(Path(name)))
    except OSError as error:
        raise RunError(name, f"cannot read the use case: {error.strerror}") from None


@click.command()
@click.argument("paths", nargs=-1, type=PATH)
@click.option("--check", is_flag=True, help="Write nothing, and exit 1 if a file would change.")
@click.option("--diff", is_flag=True, help="Like --check, and also print the changes.")
@allow_path_option
def fmt(paths: tuple[Path, ...], check: bool, diff: bool, allow_paths: tuple[Path, ...]) -> None:
    """Format specs, keeping their comments and meaning.

    PATHS are files or folders; the default is the current folder.
    """
    from attrspec.syntax.discovery import find_specs
    from attrspec.syntax.files import read_document, rewrite_file
    from attrspec.syntax.format import format_document

    specs, bases, errors = find_specs(paths or [Path()], [*allow_paths, *command_line_paths(*paths)])
    dry_run = check or diff
    verb = "would reformat" if dry_run else "reformatted"
    changed = unchanged = malformed = 0
    for path in [*specs, *bases]:
        try:
            document = read_document(path)
            text = format_document(document)
            if text == document.file.text:
                unchanged += 1
                continue
            if not dry_run:
                rewrite_file(document.file, text)
            report = _unified_diff(path, document.file.text, text) if diff else f"{verb} {path}\n"
            click.echo(printable(report), nl=False)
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
        unparsed = f", {malformed} not parsed" if malformed else ""
        click.echo(f"{verb} {pluralize(changed, 'file')}, {unchanged} already formatted{unparsed}", err=diff)
    if errors:
        sys.exit(COULD_NOT_RUN)
    sys.exit(FAILED if malformed or (changed and dry_run) else 0)


def _unified_diff(path: Path, old: str, new: str) -> str:
    from difflib import unified_diff
    from io import StringIO

    lines = unified_diff(StringIO(old).readlines(), StringIO(new).readlines(), str(path), str(path))
    return "".join(line if line[-1] == "\n" else f"{line}\n\\ No newline at end of file\n" for line in lines)


@click.command()
@spec_argument
@click.option("--to", type=click.Choice(["yaml", "dsl"]), required=True)
@allow_path_option
def convert(spec: Path, to: Literal["yaml", "dsl"], allow_paths: tuple[Path, ...]) -> None:
    """Print a spec as YAML or in the DSL."""
    click.echo(escape_commands(attrspec.convert(spec, to, allow_paths=allow_paths)).encode(), nl=False)


@click.command()
def schema() -> None:
    """Print the JSON Schema of YAML specs."""
    from attrspec.spec.json_schema import json_schema

    click.echo(json.dumps(json_schema(), indent=2))


@click.command()
@click.option("--stdio", is_flag=True, hidden=True, expose_value=False, help="Some editors always pass it.")
@allow_path_option
def lsp(allow_paths: tuple[Path, ...]) -> None:
    """Start a Language Server Protocol server on stdio, for editors."""
    require_extra("lsp", "the language server")
    from attrspec.lsp.server import server

    server.files.allow_paths = Boundary().allowing(allow_paths).allowed
    server.start_io()
