"""The errors that Veredit raises on purpose. Each message names the cause and the cure."""


class VereditError(Exception):
    """A problem that the user can act on. Front ends show it without a traceback."""


class UsageError(VereditError):
    """The call itself cannot work, such as one that names an unknown robot."""


class InputError(VereditError):
    """One input file cannot be used. The other inputs of a run go on."""


class NoHandError(VereditError):
    """An input is sound, but shows no hand to replace."""


class AssetError(VereditError):
    """A model or a robot description cannot be found, downloaded or verified."""


class RunFolderError(VereditError):
    """A run folder cannot be read or written."""


def own_fault(error: Exception) -> str:
    """What to tell the user about an error that Veredit did not raise on purpose."""
    return f"Veredit hit a fault of its own ({error!r}). Run again with --debug, and report the traceback."
