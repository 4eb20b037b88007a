"""One leaderboard for every benchmark: ranks with intervals, paired comparisons, and their files."""

from veredit.bench.leaderboard.board import Leaderboard
from veredit.bench.leaderboard.ranking import rank
from veredit.bench.leaderboard.saving import write_leaderboard

__all__ = ["Leaderboard", "rank", "write_leaderboard"]
