"""`veredit data`: what a data set holds, and taking it elsewhere."""

import typer

data = typer.Typer(
    no_args_is_help=True, rich_markup_mode=None, help="Describe and export data sets of edits."
)
