"""Evidence from pixels alone: `compare` a result with its source, then `check` it."""

from veredit.verify.pixels.checks import CHECKS, check
from veredit.verify.pixels.checks.following import follow
from veredit.verify.pixels.comparison import Comparison, compare
from veredit.verify.pixels.regions import Region
from veredit.verify.pixels.source import SourcePixels

__all__ = ["CHECKS", "Comparison", "Region", "SourcePixels", "check", "compare", "follow"]
