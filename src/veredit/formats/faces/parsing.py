"""A face's parts, from its files as far as they go and from the networks for the rest."""

from functools import cached_property

from veredit.core.arrays import Rgb
from veredit.core.errors import InputError
from veredit.formats.faces.finding import parts_of_mesh, with_hair_and_neck
from veredit.formats.faces.networks import FaceNetworks
from veredit.formats.faces.parts import Parts
from veredit.formats.faces.reading import Face, read_parts


class FaceParser:
    @cached_property
    def networks(self) -> FaceNetworks:
        """Raises AssetError if they cannot be had."""
        return FaceNetworks()

    def parts(self, face: Face, rgb: Rgb) -> Parts:
        """Of the face whose picture is `rgb`.

        Raises:
            InputError: Its files of parts cannot be used, or it has none and shows no face.
            AssetError: The networks are needed, and cannot be had.
        """
        parts = read_parts(face, (rgb.shape[1], rgb.shape[0]))
        if parts and face.mask_prefix:
            return parts
        if parts is None:
            if (mesh_px := self.networks.mesh(rgb)) is None:
                raise InputError(f"No face was found in {face.picture.name}. Crop it to the head.")
            parts = parts_of_mesh(mesh_px, rgb.shape)
        return with_hair_and_neck(parts, rgb, self.networks.person(rgb))
