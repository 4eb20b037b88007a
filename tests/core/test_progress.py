import os
import sys
from contextlib import suppress

import pytest

from veredit.core import progress


def test_without_a_terminal_only_notices_are_printed(capsys):
    assert list(progress.track(iter("abc"), "Working")) == ["a", "b", "c"]
    notice = "[bold]photo[/red] :smile: " + "long " * 40 + "end"
    progress.notify(notice)
    assert capsys.readouterr() == ("", notice + "\n")


@pytest.mark.skipif(sys.platform != "linux", reason="needs a Linux pseudo-terminal")
def test_on_a_terminal_bars_nest_keep_off_standard_output_and_give_the_cursor_back(python):
    script = """
from veredit.core import progress
try:
    for _ in progress.track("ab", "outer [/red]"):
        with progress.bar("inner", 2) as advance:
            advance(1)
            print("result")
        with progress.bar("next"):
            raise KeyError
except KeyError:
    pass
"""
    screen, terminal = os.openpty()
    process = python(script, stdout=-1, stderr=terminal, env={"TERM": "xterm", "COLUMNS": "100"})
    os.close(terminal)
    shown = b""
    with os.fdopen(screen, "rb", 0) as file, suppress(OSError):  # Linux ends the output with an error
        while chunk := file.read(4096):
            shown += chunk
    assert process.communicate()[0] == b"result\n"
    assert b"outer [/red]" in shown
    assert b"inner" in shown
    assert shown.rindex(b"\x1b[?25h") > shown.rindex(b"\x1b[?25l")
