"""HumanEdit's five measures, one picture at a time, on Pillow, NumPy and transformers' own models.

It shares no code with Veredit. The tests compare with it, and `benchmarks/humanedit.py` times it.
"""

import numpy as np
from PIL import Image

CLIP_COLOURS = (0.48145466, 0.4578275, 0.40821073), (0.26862954, 0.26130258, 0.27577711)
IMAGENET_COLOURS = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)


def pixel_errors(output, truth):
    truth = Image.open(truth).convert("RGB")
    output = Image.open(output).convert("RGB").resize(truth.size)
    difference = np.asarray(output, np.float32) / 255 - np.asarray(truth, np.float32) / 255
    return {"L1": float(np.abs(difference).mean()), "L2": float((difference**2).mean())}


class Networks:
    def __init__(self, clip, dino):
        import transformers as hf

        self.clip = hf.CLIPModel.from_pretrained(clip).eval()
        self.tokenizer = hf.AutoTokenizer.from_pretrained(clip)
        self.dino = hf.ViTModel.from_pretrained(dino, add_pooling_layer=False).eval()

    def __call__(self, output, truth, description):
        import torch

        with torch.no_grad():
            planes = torch.tensor(np.stack([_planes(it, 224, *CLIP_COLOURS) for it in (output, truth)]))
            tokens = self.tokenizer([description], truncation=True, max_length=77, return_tensors="pt")
            clip = self.clip(pixel_values=planes, **tokens)
            planes = torch.tensor(np.stack([_planes(it, 256, *IMAGENET_COLOURS) for it in (output, truth)]))
            dino = self.dino(planes).last_hidden_state[:, 0]
        pairs = {
            "CLIP-I": clip.image_embeds,
            "DINO": dino,
            "CLIP-T": (clip.image_embeds[0], clip.text_embeds[0]),
        }
        return {name: float(a @ b / (a.norm() * b.norm())) for name, (a, b) in pairs.items()}


def _planes(path, shorter_px, mean, std):
    image = Image.open(path).convert("RGB")
    width, height = (int(shorter_px * side / min(image.size)) for side in image.size)
    left, top = round((width - 224) / 2), round((height - 224) / 2)
    middle = image.resize((width, height), Image.Resampling.BICUBIC).crop((left, top, left + 224, top + 224))
    return ((np.asarray(middle) / 255 - mean) / std).transpose(2, 0, 1).astype(np.float32)
