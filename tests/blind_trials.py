"""What the tests of blind judging and of exports share. They load it with `runpy`."""

import pytest

from veredit.studio.blind import answering, plan, trials


@pytest.fixture
def sides(project):
    """Gives the ids of the records behind a trial, the left one first."""
    return lambda trial: project.db.column(
        "SELECT key FROM trials JOIN sightings ON sightings.id IN (on_left, on_right) "
        "JOIN items ON items.id = item WHERE token = ? ORDER BY sightings.id = on_right",
        [trial.token],
    )


@pytest.fixture
def ask_for(project, admin):
    def save(raters, repeat_percent=0):
        quota = plan.Quota(raters=raters, repeat_percent=repeat_percent)
        return plan.save(project, admin, plan.Plan(compare=quota, rate=quota), plan.load(project)[1])

    return save


@pytest.fixture
def compare_all(project, sides):
    """Answers all that a user gets, and gives the sides. `pick` names the better id, `tie` or `bad`."""

    def work(user, pick=min):
        seen = []
        while got := trials.next_trials(project, user, "compare"):
            seen.append(ids := sides(got[0]))
            picked = pick(ids)
            answering.choose(
                project, user, got[0].token, {ids[0]: "left", ids[1]: "right"}.get(picked, picked)
            )
        return seen

    return work


@pytest.fixture
def rate_all(project, sides):
    """The same for ratings. `point` gives an id's, for every axis."""

    def work(user, point=lambda id: 3):
        seen = []
        while got := trials.next_trials(project, user, "rate"):
            seen += sides(got[0])
            answering.rate(project, user, got[0].token, {it.name: point(seen[-1]) for it in plan.AXES})
        return seen

    return work


FIXTURES = {name: globals()[name] for name in ("sides", "ask_for", "compare_all", "rate_all")}
