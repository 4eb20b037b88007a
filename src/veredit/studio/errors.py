"""Why the studio turns a request down."""

from veredit.core.errors import VereditError


class InvalidError(VereditError):
    """What was asked for makes no sense as it stands."""


class MissingError(VereditError):
    """There is no such thing."""


class SignedOutError(VereditError):
    """Nobody is signed in, or the attempt to sign in failed."""


class ForbiddenError(VereditError):
    """This person may not do this."""


class ConflictError(VereditError):
    """Someone else got there first. Nothing was changed."""


class TooManyError(VereditError):
    """A limit on attempts or on waiting jobs is reached."""
