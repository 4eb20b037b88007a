"""The leaderboard that HandEdit's authors published."""

from veredit.bench.model import Published

SOURCE = "HandEdit's leaderboard (HandEdit/handedit.github.io, commit 6a79157)"

_COLUMNS = ("ROI-LPIPS", "ROI-FID", "Removal", "Fidelity-Shape", "Fidelity-ID", "Interaction", "VLM")
_ROWS = {
    "hand-only": {
        "GPT-Image-2": (0.482, 99.71, 0.953, 0.780, 0.852, 0.703, 0.663),
        "Nano-Banana-2": (0.501, 103.83, 0.925, 0.746, 0.792, 0.617, 0.692),
        "GPT-Image-1.5": (0.611, 123.14, 0.955, 0.730, 0.915, 0.435, 0.765),
        "Seedream-4.5": (0.537, 117.90, 0.931, 0.723, 0.758, 0.608, 0.570),
        "Flux-2-Pro": (0.683, 108.36, 0.939, 0.723, 0.759, 0.375, 0.672),
        "Hunyuan-Image-3.0": (0.667, 113.40, 0.933, 0.716, 0.851, 0.389, 0.662),
        "Nano-Banana": (0.713, 117.97, 0.923, 0.693, 0.753, 0.329, 0.432),
        "Qwen-Image-Edit-2511": (0.737, 142.18, 0.954, 0.670, 0.619, 0.306, 0.472),
        "Flux-Kontext-Max": (0.720, 136.10, 0.952, 0.660, 0.746, 0.274, 0.363),
        "Omnigen2": (0.752, 127.39, 0.904, 0.678, 0.529, 0.266, 0.471),
        "FireRed-Image-Edit-1.1": (0.728, 144.16, 0.952, 0.630, 0.890, 0.293, 0.292),
    },
    "hand-arm": {
        "GPT-Image-2": (0.514, 146.07, 0.983, 0.778, 0.563, 0.595, 0.786),
        "GPT-Image-1.5": (0.592, 152.34, 0.985, 0.744, 0.606, 0.421, 0.856),
        "Nano-Banana-2": (0.515, 158.15, 0.968, 0.726, 0.503, 0.634, 0.673),
        "Flux-2-Pro": (0.555, 157.08, 0.960, 0.743, 0.516, 0.541, 0.704),
        "Hunyuan-Image-3.0": (0.669, 161.39, 0.977, 0.744, 0.519, 0.336, 0.812),
        "Qwen-Image-Edit-2511": (0.599, 165.79, 0.982, 0.743, 0.468, 0.489, 0.705),
        "Seedream-4.5": (0.624, 167.19, 0.965, 0.702, 0.502, 0.424, 0.530),
        "Nano-Banana": (0.700, 164.08, 0.978, 0.706, 0.471, 0.275, 0.808),
        "FireRed-Image-Edit-1.1": (0.703, 190.08, 0.983, 0.707, 0.510, 0.270, 0.400),
        "Omnigen2": (0.741, 178.56, 0.912, 0.707, 0.417, 0.236, 0.380),
        "Flux-Kontext-Max": (0.727, 199.52, 0.983, 0.679, 0.470, 0.246, 0.351),
    },
}

PUBLISHED = tuple(
    Published(name=name, block=track, values=dict(zip(_COLUMNS, values, strict=True)), source=SOURCE)
    for track, rows in _ROWS.items()
    for name, values in rows.items()
)
