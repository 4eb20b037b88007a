"""The parts of retargeting: a hand as arrays, the goals that a human hand sets, and the solver."""
