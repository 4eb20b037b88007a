"""The hub models that the benchmarks' authors used."""

CLIP_B32 = "openai/clip-vit-base-patch32"
DINOV2_BASE = "facebook/dinov2-base"
DINO_S16 = "facebook/dino-vits16"

REVISIONS = {
    CLIP_B32: "3d74acf9a28c67741b2f4f2ea7635f0aaf6f0268",
    DINOV2_BASE: "f9e44c814b77203eaa57a6bdbbd535f21ede1415",
    DINO_S16: "abe3b354cb6a9b6f146096b14a4a9d7eecbcb4bd",
    "facebook/dinov2-small": "ed25f3a31f01632728cabb09d1542f84ab7b0056",
    "google/siglip-base-patch16-224": "7fd15f0689c79d79e38b1c2e2e2370a7bf2761ed",
}

FID_MODES = ("clean", "legacy_pytorch", "legacy_tensorflow")
