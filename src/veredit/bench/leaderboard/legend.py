"""How to read a leaderboard, in the same words on the page and in Markdown."""

from veredit.bench.leaderboard.board import Leaderboard

PUBLISHED = "Measured on other data by their authors. They are not ranked, and cannot be compared with ours."


def legend(board: Leaderboard) -> dict[str, str]:
    return {
        "Ranks": "The rank follows the mean. The range beside it holds every rank that the paired comparisons "
        "leave open: two editors that the data cannot part are tied. The best value of a column is bold.",
        "Intervals": f"95%, from {board.draws:,} bootstrap draws (seed {board.seed}) that keep related cases, "
        "such as one clip's frames, together. They are widened where there are few, and one alone gives none.",
        "Comparisons": "Two editors on the same cases and draws. The p-value is that of flipping the signs of "
        "their differences, times the number of pairs in the table, and the verdict needs 0.05 or less. "
        "The interval has no such correction, so it can leave out zero in a tie.",
        "Failures": "A missing or unreadable prediction counts as the metric's worst value. “Own” is the figure "
        "over the editor's scored predictions alone, and is never ranked. A metric of a whole set, such as "
        "FID, has only that for an editor with failures.",
        "Unscored": "A prediction that a judge or model could not score gets no value. Its case is left out "
        "for every editor, and a lead counts only if it would hold whatever that prediction deserves.",
    }
