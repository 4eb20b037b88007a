"""The `veredit` command. It only wraps `veredit.api`."""

import gc

from veredit.cli.commands import app
from veredit.core.process import reuse_freed_memory


def main() -> None:
    reuse_freed_memory()
    try:
        app(prog_name="veredit")
    finally:
        gc.freeze()  # or the interpreter spends a second on torch's objects as it exits
