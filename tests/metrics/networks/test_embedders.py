import json
import shutil
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import torch
import transformers as hf
from PIL import Image
from safetensors.torch import load_file, save_file
from skimage import data

from veredit.core import assets
from veredit.core.errors import AssetError, UsageError
from veredit.metrics.network_names import REVISIONS
from veredit.metrics.networks import dino, load_clip, load_dino
from veredit.vision.torch_models import threads_each

SIZES = [(224, 224), (301, 150), (97, 403), (480, 641), (1, 1), (3, 40)]


@pytest.fixture(scope="module")
def folders(tiny, tmp_path_factory):
    return {it: getattr(tiny, f"write_{it}")(tmp_path_factory.mktemp(it)) for it in ("dinov2", "vit", "clip")}


@pytest.fixture(params=[False, True], ids=["floats", "integers"])
def in_integers(request, monkeypatch):
    monkeypatch.setattr(dino, "integers_are_quicker", lambda _: request.param)
    return request.param


@pytest.fixture(params=["dinov2", "clip"])
def spoilable(request, folders, tmp_path):
    """A copy of a model, and what loads it."""
    folder = shutil.copytree(folders[request.param], tmp_path / "model")
    return folder, lambda: (load_clip if request.param == "clip" else load_dino)(str(folder), "cpu")


def units(vectors):
    return torch.nn.functional.normalize(vectors).detach().numpy()


def processed(folder, pictures):
    kind = json.loads((folder / "preprocessor_config.json").read_text())["image_processor_type"]
    processor = getattr(hf, f"{kind}Pil").from_pretrained(folder)
    return processor([Image.fromarray(it) for it in pictures], return_tensors="pt")["pixel_values"]


@torch.inference_mode()
def class_tokens(folder, planes):
    return units(hf.AutoModel.from_pretrained(folder)(planes).last_hidden_state[:, 0])


def amend(path, **settings):
    path.write_text(json.dumps(json.loads(path.read_text()) | settings))


class TestDino:
    def test_the_real_dinov2_keeps_transformers_cosines(self, monkeypatch):
        name = "facebook/dinov2-small"
        folder = assets.hub_model(name, REVISIONS[name])
        pictures = [data.coffee(), data.coffee()[:301, 150:420], data.chelsea()[90:105, 100:400]]
        theirs = class_tokens(folder, processed(folder, pictures))
        for in_integers, allowed in [(False, 1e-5), (True, 3e-4)]:
            monkeypatch.setattr(dino, "integers_are_quicker", lambda _, answer=in_integers: answer)
            ours = load_dino(name, "cpu").embed(pictures)
            np.testing.assert_allclose(ours, theirs, atol=allowed)
            np.testing.assert_allclose(ours @ ours.T, theirs @ theirs.T, atol=allowed)

    @pytest.mark.parametrize(
        ("kind", "config"),
        [
            ("dinov2", {}),
            ("dinov2", {"use_swiglu_ffn": True}),
            ("dinov2", {"hidden_size": 24, "num_hidden_layers": 3}),
            ("vit", {}),
            ("vit", {"qkv_bias": False}),
        ],
        ids=str,
    )
    def test_class_tokens_are_transformers_own(self, tiny, tmp_path, in_integers, kind, config):
        folder, pictures = getattr(tiny, f"write_{kind}")(tmp_path, **config), tiny.pictures(SIZES)
        found = load_dino(str(folder), "cpu").embed(pictures)
        expected = class_tokens(folder, processed(folder, pictures))
        np.testing.assert_allclose(found, expected, atol=2e-4 if in_integers else 2e-6)

    def test_humanedit_takes_the_middle_224_of_a_shorter_side_of_256(self, tiny, folders):
        # Size, size after resizing, corner. As in torchvision, half a pixel of margin goes to the even side.
        cases = [
            ((512, 512), (256, 256), (16, 16)),
            ((480, 640), (256, 341), (16, 58)),
            ((134, 100), (343, 256), (60, 16)),
        ]
        pictures = tiny.pictures([size for size, _, _ in cases])
        middles = [
            np.asarray(Image.fromarray(it).resize(size[::-1], Image.BICUBIC))[top:, left:][:224, :224]
            for it, (_, size, (top, left)) in zip(pictures, cases, strict=True)
        ]
        planes = (np.array(middles) / 255 - (0.485, 0.456, 0.406)) / (0.229, 0.224, 0.225)
        expected = class_tokens(folders["vit"], torch.tensor(planes).float().permute(0, 3, 1, 2))
        embedder = load_dino(str(folders["vit"]), "cpu", "magicbrush")
        np.testing.assert_allclose(embedder.embed(pictures), expected, atol=2e-4)
        assert embedder.identity != load_dino(str(folders["vit"])).identity

    def test_a_sliver_is_not_enlarged_whole(self, tiny, folders):
        embedder, [sliver] = load_dino(str(folders["dinov2"]), "cpu"), tiny.pictures([(2, 200_000)])
        whole, middle = embedder.embed([sliver, sliver[:, 99_990:100_010]])
        assert whole @ middle > 0.9999

    def test_threads_share_one_and_leave_torchs_own_as_they_were(self, tiny, folders, in_integers):
        embedder, pictures = load_dino(str(folders["dinov2"]), "cpu"), tiny.pictures(SIZES)
        with threads_each(2), ThreadPoolExecutor(3) as pool:
            first, *others = pool.map(embedder.embed, [pictures] * 3)
            np.testing.assert_allclose([*others, embedder.embed(pictures)], [first] * 3, atol=1e-6)
            assert torch.get_num_threads() == 2
            assert set(pool.map(lambda _: torch.get_num_threads(), range(9))) == {2}

    def test_an_unknown_preprocessing_lists_the_known(self, folders):
        with pytest.raises(UsageError, match="own or magicbrush"):
            load_dino(str(folders["vit"]), "cpu", "imagenet")


class TestClip:
    @pytest.fixture
    def clip(self, folders):
        return load_clip(str(folders["clip"]), "cpu")

    def test_pictures_and_texts_are_transformers_own(self, tiny, folders, clip):
        folder, pictures, texts = (
            folders["clip"],
            tiny.pictures(SIZES),
            ["A red cup.", "", "Café  au lait ☕"],
        )
        tokens = hf.CLIPTokenizer.from_pretrained(folder)(texts, padding=True, return_tensors="pt")
        theirs = hf.CLIPModel.from_pretrained(folder)(**tokens, pixel_values=processed(folder, pictures))
        np.testing.assert_allclose(clip.embed(pictures), units(theirs.image_embeds), atol=2e-6)
        np.testing.assert_allclose(clip.embed_texts(texts), units(theirs.text_embeds), atol=2e-6)

    def test_a_text_is_cut_at_77_tokens_with_its_end_kept(self, clip):
        """Each of these words is one token, and two more mark the start and the end."""
        fits, longer, other = clip.embed_texts(["a " * 74 + it for it in ("b", "b" + " c" * 500, "d")])
        np.testing.assert_allclose(longer, fits, atol=1e-6)
        assert np.abs(other - fits).max() > 1e-4

    def test_a_text_does_not_depend_on_its_batch(self, clip):
        texts = ["a dog " * (count % 9) + str(count) for count in range(35)]
        alone = np.concatenate([clip.embed_texts([it]) for it in texts])
        np.testing.assert_allclose(clip.embed_texts(texts), alone, atol=2e-6)
        assert clip.embed_texts([]).shape == (0, 16)

    def test_the_name_of_a_special_token_stays_text(self, clip):
        one, other = clip.embed_texts(["a <|endoftext|> cat", "a <|endoftext|> dog \udce9"])
        assert np.abs(one - other).max() > 1e-3

    def test_without_a_tokenizer_it_embeds_pictures_alone(self, tiny, folders, tmp_path):
        ignore = shutil.ignore_patterns("tokenizer*", "vocab.json")
        clip = load_clip(str(shutil.copytree(folders["clip"], tmp_path / "clip", ignore=ignore)))
        assert clip.embed(tiny.pictures([(9, 9)])).shape == (1, 16)
        with pytest.raises(AssetError, match=r"no tokenizer\.json"):
            clip.embed_texts(["a cup"])


class TestEither:
    def test_a_picture_does_not_depend_on_its_batch(self, tiny, spoilable, in_integers):
        embedder, pictures = spoilable[1](), tiny.pictures(SIZES)
        alone = np.concatenate([embedder.embed([it]) for it in pictures])
        np.testing.assert_allclose(embedder.embed(pictures), alone, atol=2e-6)
        assert embedder.embed([]).shape == (0, alone.shape[1])
        with pytest.raises(ValueError, match="with pixels"):
            embedder.embed([*pictures, np.zeros((4, 0, 3), np.uint8)])

    def test_a_model_of_the_wrong_kind_is_refused(self, folders):
        with pytest.raises(AssetError, match=r"of the kind 'clip'\. Name a whole DINO"):
            load_dino(str(folders["clip"]))
        with pytest.raises(AssetError, match=r"of the kind 'dinov2'\. Name a whole CLIP"):
            load_clip(str(folders["dinov2"]))

    @pytest.mark.parametrize("name", ["config.json", "preprocessor_config.json", "model.safetensors"])
    def test_a_damaged_or_absent_file_is_named_with_the_cure(self, spoilable, name):
        folder, load = spoilable
        (folder / name).write_bytes((folder / name).read_bytes()[:30])
        with pytest.raises(AssetError, match=r"(cannot be|is damaged).*Name a whole"):
            load()
        (folder / name).unlink()
        with pytest.raises(AssetError, match=f"has no {name}.*Name a whole"):
            load()

    @pytest.mark.parametrize(("fault", "message"), [("absent", "lacks"), ("not numbers", "not finite")])
    def test_a_bad_weight_is_never_made_up(self, spoilable, fault, message):
        folder, load = spoilable
        weights = {key: it.clone() for key, it in load_file(folder / "model.safetensors").items()}
        name = max(it for it in weights if it.endswith("0.mlp.fc1.weight"))
        if fault == "absent":
            del weights[name]
        else:
            weights[name][0, 0] = torch.nan
        save_file(weights, folder / "model.safetensors")
        with pytest.raises(AssetError, match=message):
            load()

    def test_a_pickle_is_read_but_its_code_is_not_run(self, tiny, spoilable, trap):
        (folder, load), pictures = spoilable, tiny.pictures([(30, 40)])
        before, weights = load().embed(pictures), load_file(folder / "model.safetensors")
        torch.save(weights, folder / "pytorch_model.bin")
        (folder / "model.safetensors").rename(folder / "aside")
        np.testing.assert_allclose(load().embed(pictures), before, atol=1e-6)
        torch.save(weights | {"extra": trap}, folder / "pytorch_model.bin")
        with pytest.raises(AssetError, match="Name a whole"):
            load()
        assert not trap.sprung.exists()

    def test_the_identity_follows_the_preprocessing(self, spoilable):
        folder, load = spoilable
        before = load().identity
        amend(folder / "preprocessor_config.json", image_mean=[0.1, 0.2, 0.3])
        assert load().identity != before

    @pytest.mark.parametrize(
        ("settings", "cause"),
        [
            ({"do_center_crop": False}, "every picture one size"),
            ({"size": {"shortest_edge": "256"}}, "whole number of pixels, not '256'"),
            ({"image_mean": [0.5, float("nan"), 0.5]}, "must be finite"),
        ],
    )
    def test_preprocessing_that_cannot_be_followed_is_refused(self, spoilable, settings, cause):
        folder, load = spoilable
        amend(folder / "preprocessor_config.json", **settings)
        with pytest.raises(AssetError, match=rf"preprocessor_config\.json cannot be followed.*{cause}"):
            load()
