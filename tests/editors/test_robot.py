import pytest

from veredit.core.errors import UsageError
from veredit.editors.robot import robots_requested


@pytest.mark.parametrize(
    ("instruction", "robots"),
    [
        ("replace my hands with Allegro hands", ["allegro"]),
        ("Please swap the person's hands for Shadow dexterous hands.", ["shadow"]),
        ("turn the hands into robot hands", ["allegro"]),
        ("make my hands robotic", ["allegro"]),
        ("Replace both human hands and arms with the Inspire RH56DFX", ["rh56dfx"]),
        ("replace my left and right hands with OrcaHand", ["orca"]),
        ("use LEAP and Wuji hands", ["leap", "wuji"]),
        ("replace my hands with Allegro hands and keep the shadow and the red cup", ["allegro"]),
        ("replace the hands holding the mug with Sharpa hands, without changing anything else", ["sharpa"]),
        ("Remove the human hands and add Revo2 hands in the same pose", ["revo2"]),
        ("replace my hands with Allegro hands <script>alert(1)</script>", ["allegro"]),
    ],
)
def test_reads_the_robots(instruction, robots):
    assert [hand.name for hand in robots_requested(instruction)] == robots


@pytest.mark.parametrize(
    ("instruction", "message"),
    [
        ("", "does not ask for robot hands"),
        ("make the sky blue", "does not ask for robot hands"),
        ("remove my hands", "does not ask for robot hands"),
        ("add a robot to the table", "does not ask for robot hands"),
        ("replace my hands with Alegro hands", "Did you mean 'allegro'"),
        ("replace my hands with Atlas robot hands", "Unknown robot 'atlas'.*shadow"),
        ("replace my hands with Allegro hands and make the table blue", "make the table blue"),
        ("use Allegro hands, keep the cup, then remove the spoon", "remove the spoon"),
        ("replace my hands with red Allegro hands", "red"),
        ("replace my hands with panda+allegro", "not available"),
        ("replace my hands with Shadow hands on a UR5", "not available"),
        ("replace my left hand with a Shadow hand", "One hand cannot be replaced alone"),
        ("do not replace my hands with Allegro hands", "does not ask for robot hands"),
    ],
)
def test_refuses_what_would_go_undone(instruction, message):
    with pytest.raises(UsageError, match=message):
        robots_requested(instruction)
