"""The paper's rows (arXiv 2412.04280, v2)."""

from veredit.bench.model import Published

FULL_SIZE = 5751
CORE_SIZE = 400

_COLUMNS = ("L1", "L2", "CLIP-I", "DINO", "CLIP-T")
_FULL = {
    "InstructPix2Pix": (0.1601, 0.0551, 0.7716, 0.5335, 0.2591),
    "MGIE": (0.1240, 0.0535, 0.8697, 0.7221, 0.2661),
    "HIVE SD1.5": (0.1014, 0.0278, 0.8526, 0.7726, 0.2777),
    "MagicBrush": (0.0807, 0.0298, 0.8915, 0.7963, 0.2676),
    "Blended Latent Diffusion SDXL": (0.0481, 0.0151, 0.9178, 0.8481, 0.2681),
    "GLIDE": (0.0391, 0.0120, 0.9388, 0.8800, 0.2676),
    "aMUSEd": (0.0673, 0.0187, 0.9149, 0.8588, 0.2771),
    "Meissonic": (0.0627, 0.0177, 0.9324, 0.8806, 0.2710),
}
_CORE = {
    "InstructPix2Pix": (0.1625, 0.0570, 0.7627, 0.5349, 0.2533),
    "MagicBrush": (0.0760, 0.0283, 0.8946, 0.8121, 0.2619),
    "GLIDE": (0.0379, 0.0113, 0.9413, 0.8961, 0.2656),
}
_GLIDE_L1 = {
    "Add": 0.0315,
    "Remove": 0.0313,
    "Replace": 0.0495,
    "Action": 0.0384,
    "Counting": 0.0392,
    "Relation": 0.0553,
}
_WITH_MASKS = {"Blended Latent Diffusion SDXL", "GLIDE", "aMUSEd", "Meissonic"}


def published_rows(full_block: str | None, core_block: str) -> list[Published]:
    """Without a block for the full set, only the core set's."""
    rows = [_row(name, core_block, values, "core set") for name, values in _CORE.items()]
    if full_block:
        rows += [_row(name, full_block, values, "full set") for name, values in _FULL.items()]
        rows += [_row("GLIDE", kind, (l1,), f"full set, {kind}") for kind, l1 in _GLIDE_L1.items()]
    return rows


def _row(name: str, block: str, values: tuple[float, ...], data: str) -> Published:
    return Published(
        name=name,
        block=block,
        values=dict(zip(_COLUMNS, values, strict=False)),
        source=f"HumanEdit (arXiv 2412.04280), {data}",
        had_masks=name in _WITH_MASKS,
    )
