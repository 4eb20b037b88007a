"""How to read a leaderboard, in the same words on the page and in Markdown."""

from veredit.bench.leaderboard.board import Leaderboard

PUBLISHED = "Measured on other data. These rows are not ranked, and do not compare with those above."


def legend(board: Leaderboard) -> dict[str, str]:
    return {
        "Ranks": (
            "The rank follows the mean. A range with it marks a tie: it holds every rank that the paired "
            "comparisons leave open. The best value of a column is bold."
        ),
        "Intervals": (
            f"95%, from {board.draws:,} bootstrap draws (seed {board.seed}) that keep related cases, such as "
            "one clip's frames, together. Few such groups widen them, and a single one gives none. "
            "Where all cases have one value, the interval is what a rare exception, not yet seen, could do."
        ),
        "Comparisons": (
            "Two editors on the same cases and draws. The p-value comes from flipping the signs of their "
            "differences, and is multiplied by the number of pairs in the table. A verdict needs 0.05 or "
            "less. The interval has no such correction, so it can leave out zero in a tie."
        ),
        "Failures": (
            "A missing or unreadable prediction counts as the metric's worst value. “Own” is the figure over "
            "the editor's scored predictions alone, and is never ranked. On a metric of a whole set, such as "
            "FID, an editor with failures has only that."
        ),
        "Clipped": "A value beyond the metric's bounds, such as an infinite PSNR, counts as the bound.",
        "Unscored": (
            "A prediction that a judge or model could not score gets no value. Its case is left out for "
            "every editor that did not fail it, and a lead counts only if it would hold whatever that "
            "prediction deserves."
        ),
    }
