"""The `veredit` command. It only wraps `veredit.api`."""

from veredit.cli.commands import app


def main() -> None:
    app(prog_name="veredit")
