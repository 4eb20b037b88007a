import pytest

from veredit.core.errors import UsageError
from veredit.editors.robot import asks_for_robot, read_request


@pytest.mark.parametrize(
    ("instruction", "robots"),
    [
        ("replace my hands with Allegro hands", ["allegro"]),
        ("Please swap the person's hands for Shadow dexterous hands.", ["shadow"]),
        ("turn the hands into humanoid robot hands", ["allegro"]),
        ("make my hands robotic", ["allegro"]),
        ("Replace both human hands and arms with the Inspire RH56DFX", ["rh56dfx"]),
        ("replace my left and right hands with OrcaHand", ["orca"]),
        ("use LEAP and Wuji hands", ["leap", "wuji"]),
        ("replace my hands with Allegro hands and keep the shadow and the red cup", ["allegro"]),
        ("replace the hands holding the mug with Sharpa hands, without changing anything else", ["sharpa"]),
        ("Remove the human hands and add Revo2 hands in the same pose", ["revo2"]),
        ("I want to see Allegro hands instead of my hands", ["allegro"]),
        ("Shadow hands instead of Allegro", ["shadow"]),
        ("use Allegro hands, not Shadow", ["allegro"]),
        ("give me Wuji hands. Do not move the cup.", ["wuji"]),
        ("replace my hands with a robot gripper", ["gripper"]),
        ("replace my hands with robot arms", ["panda+allegro"]),
        ("replace my hands with panda+allegro", ["panda+allegro"]),
        ("replace my arms with panda+gripper", ["panda+gripper"]),
        ("replace my hands with Shadow hands on a UR5", ["ur5+shadow"]),
        ("Replace the arms with UR5 + Shadow Hand", ["ur5+shadow"]),
        ("swap my arms for KUKA arms", ["iiwa+sharpa"]),
        ("use xArm + Leap and RM75 + RoHand", ["xarm+leap", "rm75+rohand"]),
        ("use Leap and Wuji hands mounted on a Franka", ["panda+leap", "panda+wuji"]),
        ("give me Allegro hands, without a robot arm", ["allegro"]),
        ("give me Allegro hands and keep the toy panda", ["allegro"]),
    ],
)
def test_reads_the_robots(instruction, robots):
    request = read_request(instruction)
    assert ([hand.name for hand in request.robots], request.unread) == (robots, "")


@pytest.mark.parametrize(
    ("instruction", "unread"),
    [
        ("replace my hands with Allegro hands in red", "red"),
        ("replace my hands with red Allegro hands", "red"),
        ("give me Allegro hands and make the fingers red", "red"),
        ("give me Allegro hands and a blue background", "blue background"),
        ("replace my hands with Allegro hands holding a banana", "holding banana"),
        ("replace the cup with an Allegro hand", "cup"),
    ],
)
def test_reports_the_words_that_it_does_not_understand(instruction, unread):
    assert read_request(instruction).unread == unread


@pytest.mark.parametrize(
    ("instruction", "message"),
    [
        ("", "does not ask for robot hands"),
        ("make the sky blue", "does not ask for robot hands"),
        ("remove my hands", "does not ask for robot hands"),
        ("add a robot to the table", "does not ask for robot hands"),
        ("do not replace my hands with Allegro hands", "does not ask for robot hands"),
        ("replace my hands with Alegro hands", "Did you mean 'allegro'"),
        ("replace my hands with Atlas robot hands", "Unknown robot 'atlas'.*shadow"),
        ("replace my hands with the Tesla Optimus robot", "Unknown robot 'tesla optimus'"),
        ("give me robot hands, don't use Allegro", "declines the default"),
        ("replace my hands with Allegro hands and make the table blue", "make the table blue"),
        ("use Allegro hands, keep the cup, then remove the spoon", "remove the spoon"),
        ("replace my hands with a Robotiq gripper", "Unknown robot 'robotiq'"),
        ("remove the robot hands", "cannot be done"),
        ("replace my hands with panda+alegro", "Did you mean 'allegro'"),
        ("replace my left hand with a Shadow hand", "One hand cannot be replaced alone"),
        ("give me Allegro hands but keep my right hand", "One hand cannot be replaced alone"),
    ],
)
def test_refuses_what_would_go_undone(instruction, message):
    with pytest.raises(UsageError, match=message):
        read_request(instruction)


@pytest.mark.parametrize(
    "step",
    [
        "replace my hands with Allegro hands",
        "give me Shadow hands",
        "make my hands robotic",
        "replace my arms with panda+gripper",
        "swap my arms for Panda arms",
        "replace my hands with Alegro hands",
        "replace my left hand with a Shadow hand",
        "use Allegro",
    ],
)
def test_knows_a_step_for_the_robot(step):
    assert asks_for_robot(step)


@pytest.mark.parametrize(
    "step",
    [
        "remove the shadow",
        "add a panda",
        "replace the cat with a panda",
        "put a panda in her arms",
        "put a panda in his hand",
        "make the robot's arm red",
        "remove the robot hand",
        "replace the dog with a toy robot",
        "put a cup in her hand",
        "move the Allegro hand to the left",
    ],
)
def test_leaves_other_steps_to_other_editors(step):
    assert not asks_for_robot(step)
