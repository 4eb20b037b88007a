"""Whether what was not asked about was left alone."""

from veredit.verify.keep.claims import claim
from veredit.verify.keep.strays import confined, single
from veredit.verify.keep.things import kept

__all__ = ["claim", "confined", "kept", "single"]
