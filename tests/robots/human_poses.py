"""Human hands for tests in any folder, which load this file by its path."""

from veredit.robots.showing.poses import human_hand

__all__ = ["human_hand"]
