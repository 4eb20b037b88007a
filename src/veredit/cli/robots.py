"""The `robots` commands."""

import json

import typer

from veredit import api
from veredit.cli.options import AsJson
from veredit.cli.output import show_table

robots = typer.Typer(no_args_is_help=True, rich_markup_mode=None, help="The robots that can be named.")


@robots.command("list")
def list_robots(as_json: AsJson = False) -> None:
    """List the hands, with the licence of each one's model."""
    entries = api.list_robots()
    if as_json:
        fields = ("name", "title", "dof", "licence", "caution", "repo", "commit")
        typer.echo(json.dumps([{field: getattr(it, field) for field in fields} for it in entries], indent=2))
    else:
        rows = ((it.name, it.title, str(it.dof), it.licence) for it in entries)
        show_table(rows, ("Name", "Hand", "Motors", "Licence"))
