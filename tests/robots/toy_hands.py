"""URDFs of plain shapes. In each, x leaves the palm, y points to a right thumb and z follows the fingers."""

import itertools

import trimesh


class Toy:
    def __init__(self, shape="visual"):
        self.parts, self.shape = [], shape

    def link(self, name, size=None, at=(0, 0, 0)):
        geometry = f'<origin xyz="{xyz(at)}"/><geometry><box size="{xyz(size)}"/></geometry>' if size else ""
        inertia = '<inertia ixx="1e-4" iyy="1e-4" izz="1e-4" ixy="1e-5" ixz="0" iyz="0"/>'
        shape = f"<{self.shape}>{geometry}</{self.shape}>" if size else ""
        self.parts.append(
            f'<link name="{name}"><inertial><mass value="0.1"/>{inertia}</inertial>{shape}</link>'
        )

    def joint(
        self, parent, child, at, axis=(0, 1, 0), limits=(0, 1.5), kind="revolute", rpy=(0, 0, 0), extra=""
    ):
        self.parts.append(
            f'<joint name="{child}_j" type="{kind}"><parent link="{parent}"/><child link="{child}"/>'
            f'<origin xyz="{xyz(at)}" rpy="{xyz(rpy)}"/><axis xyz="{xyz(axis)}"/>'
            f'<limit lower="{limits[0]}" upper="{limits[1]}" effort="1" velocity="2"/>{extra}</joint>'
        )

    def bone(self, parent, name, at, length, **joint):
        self.link(name, (0.016, 0.016, length), (0, 0, length / 2))
        self.joint(parent, name, at, **joint)

    def write(self, path, name="toy"):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f'<robot name="{name}">\n' + "\n".join(self.parts) + "\n</robot>\n")
        return path


def xyz(values):
    return " ".join(map(str, values))


def hand(count=5, side="right", toy=None, prefix="", mimic=False, **flexion):
    """The digit `d0` is the thumb, and `d1` the index finger. Each ends 28 mm past its link `dN_2`."""
    toy, y, palm = toy or Toy(), 1 if side == "right" else -1, f"{prefix}palm"
    toy.link(palm, (0.024, 0.08, 0.09), (0, 0, 0.045))
    for digit in range(count - 1, 0, -1):
        name = f"{prefix}d{digit}"
        toy.bone(palm, f"{name}_0", (0, y * (0.052 - 0.021 * digit), 0.09), 0.04, **flexion)
        toy.bone(f"{name}_0", f"{name}_1", (0, 0, 0.04), 0.025, **flexion)
        follows = f'<mimic joint="{name}_1_j" multiplier="0.8"/>' if mimic else ""
        toy.bone(f"{name}_1", f"{name}_2", (0, 0, 0.025), 0.028, extra=follows, **flexion)
    name = f"{prefix}d0"
    toy.link(f"{name}_base")
    toy.joint(palm, f"{name}_base", (0.012, y * 0.03, 0.02), (0, 0, -y))
    toy.bone(f"{name}_base", f"{name}_0", (0, 0, 0), 0.042, axis=(y, 0, 0), limits=(-0.2, 1), rpy=(-y, 0, 0))
    toy.bone(f"{name}_0", f"{name}_1", (0, 0, 0.042), 0.03, axis=(y, 0, 0))
    toy.bone(f"{name}_1", f"{name}_2", (0, 0, 0.03), 0.028, axis=(y, 0, 0))
    return toy


def limb(toy, parent, end, lengths, at=(0, 0, 0), prefix="arm"):
    """A chain of hinges from `parent` to the link `end`."""
    for index, (length, axis) in enumerate(zip(lengths, itertools.cycle([(0, 1, 0), (1, 0, 0)]))):
        toy.bone(parent, f"{prefix}{index}", at, length, axis=axis, limits=(-1, 1))
        parent, at = f"{prefix}{index}", (0, 0, length)
    toy.joint(parent, end, at, kind="fixed")
    return toy


def parallel_gripper(mimic=True):
    """It opens to 80 mm."""
    toy = Toy()
    toy.link("palm", (0.11, 0.04, 0.06), (0, 0, 0.03))
    for name, x in (("a", 1), ("b", -1)):
        follows = '<mimic joint="a_j"/>' if mimic and name == "b" else ""
        slide = {"axis": (x, 0, 0), "limits": (0, 0.04), "kind": "prismatic"}
        toy.bone("palm", name, (x * 0.008, 0, 0.06), 0.05, extra=follows, **slide)
    return toy


def linkage_gripper(mimic=True):
    """Two parallelograms, open at zero, 84 mm between the pads."""
    toy = Toy()
    toy.link("palm", (0.12, 0.04, 0.06), (0, 0, 0.03))
    for name, x in (("a", 1), ("b", -1)):

        def follows(sign, is_motor=False):
            return f'<mimic joint="a_j" multiplier="{sign}"/>' if mimic and not is_motor else ""

        turn = {"axis": (0, -x, 0), "limits": (0, 0.9)}
        toy.bone("palm", name, (x * 0.05, 0, 0.06), 0.06, extra=follows(1, name == "a"), **turn)
        toy.bone(
            name, f"{name}_pad", (0, 0, 0.06), 0.05, axis=(0, -x, 0), limits=(-0.9, 0), extra=follows(-1)
        )
        toy.link(f"{name}_lug", (0.034, 0.016, 0.016), (x * 0.012, 0, 0))
        toy.joint(f"{name}_pad", f"{name}_lug", (0, 0, 0), kind="fixed")
        toy.bone("palm", f"{name}_bar", (x * 0.072, 0, 0.06), 0.063, extra=follows(1), **turn)
    return toy


def hinged_gripper():
    """One jaw swings open from a fixed one."""
    toy = Toy()
    toy.link("palm", (0.05, 0.03, 0.05), (0, 0, 0.025))
    toy.bone("palm", "fixed", (-0.008, 0, 0.05), 0.07, kind="fixed")
    toy.bone("palm", "jaw", (0.008, 0, 0.05), 0.07, limits=(0, 1.4))
    return toy


def with_meshes(path, address="meshes/{}", unit_m=1.0, folder="meshes"):
    """Rewrite every box as an STL file."""
    text = path.read_text()
    for number, size in enumerate(sorted({it.partition('"')[0] for it in text.split('<box size="')[1:]})):
        (path.parent / folder).mkdir(parents=True, exist_ok=True)
        box = trimesh.creation.box([float(it) / unit_m for it in size.split()])
        box.export(path.parent / folder / f"part{number}.stl")
        text = text.replace(
            f'<box size="{size}"/>', f'<mesh filename="{address.format(f"part{number}.stl")}"/>'
        )
    path.write_text(text)
    return path
