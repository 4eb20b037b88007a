"""Options that every command has."""

from typing import Annotated

from typer import Option

AsJson = Annotated[bool, Option("--json", help="Print JSON instead.")]
Debug = Annotated[bool, Option("--debug", help="Show the traceback of an error.")]
