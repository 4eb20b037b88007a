"""What lies under the hands: a photo that ships inside scikit-image."""

import cv2
import numpy as np
import skimage.data

from veredit.core.arrays import Floats
from veredit.core.colour import to_linear
from veredit.demo.modelling import noise, ramp

PHOTOS = {
    "coffee": "'coffee' from scikit-image, by Rachel Michetti, courtesy of Pikolo Espresso Bar (CC0)",
    "brick": "'brick' from scikit-image, from CC0Textures (CC0)",
    "gravel": "'gravel' from scikit-image, from CC0Textures (CC0)",
    "chelsea": "'chelsea' from scikit-image, by Stefan van der Walt (CC0)",
    "astronaut": "'astronaut' from scikit-image, Eileen Collins by NASA (public domain)",
}
"""Each photo's credit, by its name."""
CREDIT = f"Photo: {PHOTOS['coffee']}. The hand, the sleeve and the apple are modelled."

# In the pixels of the coffee photo: the saucer, the cup's rim and the spoon's handle, as ellipses.
_CROCKERY = (
    ((278, 223), (202, 166), -4),
    ((291, 112), (118, 94), 3),
    ((404, 96), (13, 30), 14),
    ((278, 190), (196, 126), -4),
)
_BARE_WOOD_XY, _BARE_WOOD_WH, _GRAIN_DEG = (538, 215), (130, 100), -48


def backdrop(photo: str, width: int, height: int) -> Floats:
    """(height, width, 3) float32 linear light."""
    pixels = getattr(skimage.data, photo)()
    light = to_linear(pixels if pixels.ndim == 3 else np.dstack([pixels] * 3))
    if photo == "coffee":
        return _cafe_table(light, width, height)
    scale = max(width / light.shape[1], height / light.shape[0])
    covering = _resized(light, scale)
    top, left = (covering.shape[0] - height) // 2, (covering.shape[1] - width) // 2
    return covering[top : top + height, left : left + width]


def _resized(picture: Floats, scale: float) -> Floats:
    size = (int(np.ceil(picture.shape[1] * scale)), int(np.ceil(picture.shape[0] * scale)))
    return cv2.resize(picture, size, interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_LINEAR)


def _cafe_table(photo: Floats, width: int, height: int) -> Floats:
    """The photo is a close-up, beside which a hand would be tiny. So its cup is set on more of its table."""
    unit = min(width / 640, height / 480)
    table = _wood(photo, width, height, unit)

    outline = np.zeros(photo.shape[:2], np.uint8)
    for centre, half_axes, angle in _CROCKERY:
        cv2.ellipse(outline, centre, half_axes, angle, 0, 360, 255, -1, cv2.LINE_AA)
    alpha = (
        cv2.GaussianBlur(cv2.erode(outline, np.ones((5, 5), np.uint8)), (0, 0), 1).astype(np.float32) / 255
    )
    cup = _resized(np.dstack([photo * alpha[..., None], alpha]), 0.47 * unit)

    def placed(x: float, y: float) -> Floats:
        shift = np.array([[1, 0, round(width / 2 + x * unit)], [0, 1, round(height / 2 + y * unit)]], float)
        return cv2.warpAffine(cup, shift, (width, height))

    for (dx, dy), blur, depth in (((-7, 17), 9, 0.6), ((-2, 5), 3, 0.5)):
        table *= (
            1 - depth * cv2.GaussianBlur(placed(-322 + dx, -226 + dy)[..., 3], (0, 0), blur * unit)[..., None]
        )
    cup = placed(-322, -226)
    return table * (1 - cup[..., 3:]) + 0.9 * cup[..., :3]


def _wood(photo: Floats, width: int, height: int, unit: float) -> Floats:
    """A patch of the photo's bare wood, drawn out along its grain and laid in perspective."""
    turn = cv2.getRotationMatrix2D(_BARE_WOOD_XY, _GRAIN_DEG, 1)
    turn[:, 2] += np.array(_BARE_WOOD_WH) / 2 - _BARE_WOOD_XY
    patch = cv2.warpAffine(photo, turn, _BARE_WOOD_WH, borderMode=cv2.BORDER_REFLECT)
    grain = (patch / cv2.GaussianBlur(patch, (0, 0), 14)).mean(axis=2)

    x, y = np.meshgrid((np.arange(width) - width / 2) / unit, (np.arange(height) - height / 2) / unit)
    distance = 1 / (1 + 0.35 * np.tanh(y / 400))
    along, across = (0.94 * x - 0.42 * y) * distance, (0.34 * x + 1.15 * y) * distance
    place = np.stack([along, across, np.zeros_like(x)], axis=-1)
    place[..., 1] += 2.5 * noise(place, (190, 60, 1), seed=20)
    u, v = 0.3 * along + 45 * noise(place, (900, 23, 1), seed=21), 1.2 * place[..., 1]
    detail = cv2.remap(
        grain, u.astype(np.float32), v.astype(np.float32), cv2.INTER_LINEAR, borderMode=cv2.BORDER_REFLECT
    )
    figure = (
        0.09 * noise(place, (420, 26, 1), seed=22)
        + 0.07 * noise(place, (150, 4.5, 1), seed=23)
        + 0.06 * noise(place, (14, 1.3, 1), seed=24)
    )
    # Darker than in the photo, where it is the colour of skin; and a window's sheen toward the far right.
    colour = patch.mean(axis=(0, 1)) * (0.36, 0.42, 0.5)
    sheen = ramp(np.hypot(x - 230, y + 260), 560, 0)[..., None]
    return (colour * (detail * np.exp(figure))[..., None] * (0.75 + 0.7 * sheen) + 0.028 * sheen).astype(
        np.float32
    )
