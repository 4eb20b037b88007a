import hashlib
import io
import os
import runpy
import socket
import zipfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import pytest

from veredit.core.assets.weights import Published, find_published_file, published_file
from veredit.core.errors import AssetError
from veredit.metrics import networks
from veredit.metrics.networks import inception, lpips, lpips_weights

CONTENT = b"weights" * 999


def sha256(content):
    return hashlib.sha256(content).hexdigest()


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch, site):
    """Empty caches, no folder of weights, and the local server in place of every host."""
    for name in [name for name in os.environ if name.startswith(("PIP_", "UV_", "VEREDIT_"))]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("VEREDIT_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("TORCH_HOME", str(tmp_path / "torch"))
    monkeypatch.setenv("PIP_CONFIG_FILE", os.devnull)
    monkeypatch.setenv("PIP_INDEX_URL", f"{site.url}/simple")
    return tmp_path / "cache"


@pytest.fixture
def publish(site):
    def put(name, content):
        site.pages[f"/{name}"] = (302, {"Location": f"/store/{name}"}, b"")
        site.pages[f"/store/{name}"] = content
        return Published(f"{site.url}/{name}", sha256(content))

    return put


@pytest.fixture
def file(publish):
    return publish("net.pth", CONTENT)


def put(folder, content):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "net.pth").write_bytes(content)
    return folder / "net.pth"


def test_a_file_is_downloaded_once_and_again_if_damaged(file, site, cache):
    assert find_published_file(file) is None
    with ThreadPoolExecutor(3) as pool:
        [path] = set(pool.map(published_file, [file] * 3))
    assert path.is_relative_to(cache)
    assert find_published_file(file) == path
    assert site.asked.count("/net.pth") == 1
    path.write_bytes(CONTENT[:-1])
    assert published_file(file).read_bytes() == CONTENT


@pytest.mark.parametrize(
    ("page", "cause"),
    [
        ((404, {}, b""), r"404 Not Found.*/net\.pth, put it in a folder and set VEREDIT_WEIGHTS"),
        (b"<html>Sign in</html>", "not the pinned file.*discarded"),
        ((200, {"Content-Length": len(CONTENT)}, CONTENT[:99]), r"Cannot download net\.pth"),
        ((302, {"Location": "/net.pth"}, b""), r"Cannot download net\.pth"),
    ],
    ids=["gone", "altered", "cut short", "a loop"],
)
def test_a_bad_download_leaves_nothing_in_the_cache(file, site, cache, page, cause):
    site.pages["/net.pth"] = page
    with pytest.raises(AssetError, match=cause):
        published_file(file)
    assert [path for path in cache.rglob("*") if path.is_file() and path.suffix != ".lock"] == []


def test_offline_the_message_says_how_to_do_without(file):
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        with pytest.raises(AssetError, match=r"To work offline.*VEREDIT_WEIGHTS"):
            published_file(replace(file, url=f"http://127.0.0.1:{reserved.getsockname()[1]}/net.pth"))


def test_a_mirror_is_verified_and_never_overwritten(file, site, tmp_path, monkeypatch):
    monkeypatch.setenv("VEREDIT_MIRROR", str(tmp_path / "mirror"))
    mirrored = put(tmp_path / "mirror", CONTENT)
    assert published_file(file) == mirrored
    mirrored.write_bytes(b"other")
    with pytest.raises(AssetError, match=r"is damaged.*Replace it"):
        published_file(file)
    assert (mirrored.read_bytes(), site.asked) == (b"other", [])


def test_torchs_own_copy_is_used_only_if_it_is_the_very_file(file, site, tmp_path):
    theirs = put(tmp_path / "torch" / "hub" / "checkpoints", CONTENT)
    assert (published_file(file), site.asked) == (theirs, [])
    theirs.write_bytes(b"other")
    assert published_file(file).read_bytes() == CONTENT
    assert theirs.read_bytes() == b"other"


def test_a_file_in_a_public_folder_is_used_only_as_a_verified_copy(file, site, cache, tmp_path):
    file = replace(file, also_in=put(tmp_path / "public", b"other").parent)
    assert find_published_file(file) is None
    put(tmp_path / "public", CONTENT)
    path = published_file(file)
    assert path.is_relative_to(cache)
    assert (path.read_bytes(), site.asked) == (CONTENT, [])


def test_lpips_and_inception_fetch_their_files_and_then_bear_their_own_names(
    publish, site, tmp_path, monkeypatch
):
    tiny = runpy.run_path(str(Path(__file__).parents[1] / "tiny_networks.py"))
    folder = tiny["write_inception"](tiny["write_lpips"](tmp_path / "made"))
    alexnet, heads, scripted = ((folder / tiny[it]).read_bytes() for it in ("ALEXNET", "HEADS", "SCRIPTED"))
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        archive.writestr("lpips/weights/v0.1/alex.pth", heads)
    wheel = replace(
        lpips_weights.WHEEL, sha256=publish(lpips_weights.WHEEL.filename, buffer.getvalue()).sha256
    )
    link = f'<a href="/{wheel.filename}">{wheel.filename}</a>'
    site.pages["/simple/lpips/"] = (200, {"Content-Type": "text/html"}, link.encode())
    monkeypatch.setattr(lpips_weights, "WHEEL", wheel)
    monkeypatch.setattr(inception, "SCRIPTED", publish(tiny["SCRIPTED"], scripted))
    for module in (lpips, lpips_weights):
        monkeypatch.setattr(module, "ALEXNET", publish(tiny["ALEXNET"], alexnet))
        monkeypatch.setattr(module, "HEADS_SHA256", sha256(heads))

    monkeypatch.setenv("VEREDIT_WEIGHTS", str(tmp_path))
    for load in (networks.load_lpips, networks.load_inception):
        with pytest.raises(AssetError, match="VEREDIT_WEIGHTS names"):
            load()
    assert site.asked == []

    monkeypatch.delenv("VEREDIT_WEIGHTS")
    assert networks.load_lpips().name == "LPIPS-alex"
    assert networks.load_inception().name == "Inception-2015-12-05, clean"
