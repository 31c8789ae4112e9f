"""`attrspec init`."""

import shlex
from pathlib import Path
from typing import TYPE_CHECKING

import click

from attrspec.cli.options import PATH
from attrspec.diagnostics import printable, suggestion
from attrspec.errors import RunError

if TYPE_CHECKING:
    from attrspec.spec.use_cases import UseCase


@click.command()
@click.argument("name", metavar="USE_CASE")
@click.argument("folder", metavar="[DIR]", type=PATH, default=".")
@click.option("--records", metavar="FILE", help="Your own records, in place of the sample's.")
@click.option("--sources", metavar="PATH", help="Your own sources or training data: a file, a folder or a glob.")
@click.option("--model", metavar="NAME", help="The model under audit: a Hugging Face name or a folder.")
@click.option("--base", metavar="NAME", help="For retraining, the model that its fine-tuning started from.")
@click.option("--field", "fields", multiple=True, metavar="ROLE=COLUMN", help="Say which column is what.")
@click.option("--erased", metavar="COLUMN=VALUE|FILE", help="For gdpr_compliance, the rows that were erased.")
def init(
    name: str,
    folder: Path,
    records: str | None,
    sources: str | None,
    model: str | None,
    base: str | None,
    fields: tuple[str, ...],
    erased: str | None,
) -> None:
    """Write a first spec, with sample data or for your own files.

    USE_CASE is a name that `attrspec explain` lists, or the file of a team's own.
    """
    from attrspec.spec.use_cases import is_file_name, use_case, use_case_names

    if name not in use_case_names() and not is_file_name(name):
        raise RunError(None, f"unknown use case `{name}`", suggestion(name, use_case_names()))
    if not all("=" in field for field in fields):
        raise click.BadParameter("write it like `--field output=answer`", param_hint="--field")
    if records or sources or fields or erased:
        from attrspec.init.own_files import Given, from_own_files

        columns = {role: column for role, _, column in (field.partition("=") for field in fields)}
        case = _teams(name) if is_file_name(name) else use_case(name)
        starter = from_own_files(case, folder, Given(records, sources, model, base, erased, columns))
    elif is_file_name(name):
        raise RunError(name, "a team's use case has no sample", "give your own files as `--records` and `--sources`")
    else:
        from attrspec.init.samples import from_sample

        starter = from_sample(name, folder, model, base)
    paths = starter.write(folder)
    lines = [f"wrote {path}" for path in paths]
    lines += [f"  {role} is the column `{column}`" for role, column in starter.columns.items()]
    lines += [f"  {note}" for note in starter.notes]
    arguments = [str(paths[0]), *(word for path in starter.allow_paths for word in ("--allow-path", str(path)))]
    lines += [f"next: attrspec {command} {shlex.join(arguments)}" for command in ("plan", "run")]
    click.echo(printable("\n".join(lines)))


def _teams(name: str) -> "UseCase":
    from attrspec.spec.use_cases.team import read_use_case
    from attrspec.syntax.files import read_document

    try:
        return read_use_case(name, read_document(Path(name)))
    except OSError as error:
        raise RunError(name, f"cannot read the use case: {error.strerror}") from None
