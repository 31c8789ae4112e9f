"""`attrspec schema`."""

import json

import click


@click.command()
def schema() -> None:
    """Print the JSON Schema of YAML specs."""
    from attrspec.spec.json_schema import json_schema

    click.echo(json.dumps(json_schema(), indent=2))
