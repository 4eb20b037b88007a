"""A server on loopback that speaks the four image services' protocols, and enforces their rules.

A conftest takes the fixture with `image_server = runpy.run_path(<this file>)["image_server"]`. Then:

    image_server.edit = lambda picture, prompt: 255 - picture
    load_hosted("openai", "", EditorSettings(base_url=image_server.url("openai")))

An order that breaks a rule gets the vendor's error and is listed in `rejected`. A sound one is listed in
`orders`, and gets `edit` of its first picture, at the size that it asked for. `script(*steps)` answers the
next orders otherwise: a step is a `Raw`, a picture file's bytes, or a function from the `Order` to either.
`polls` and `downloads` are lists of `Raw` that come before BFL's own answers.
"""

import base64
import email.policy
import io
import json
import math
import re
import socket
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

import numpy as np
import pytest
from PIL import Image

KEY = "sk-test-0123456789abcdef"
MB = 1_000_000


class Raw(NamedTuple):
    status: int | None
    """None hangs up without a word."""
    body: object = ""
    headers: dict = {}  # noqa: RUF012


class Order(NamedTuple):
    vendor: str
    model: str
    prompt: str
    pictures: list
    size_wh: tuple
    """Of the reply."""
    fields: dict
    mask: np.ndarray | None = None
    """True where to edit."""


class Broken(Exception):
    """A rule is. The arguments are the status and the message."""


def need(condition, message, status=400):
    if not condition:
        raise Broken(status, message)


def opened(data, mime, most_bytes):
    need(len(data) < most_bytes, "The image is too large.")
    image = Image.open(io.BytesIO(data))
    need(mime in (None, Image.MIME[image.format]), f"Unsupported mimetype {mime}.")
    need(image.format in ("PNG", "JPEG", "WEBP"), "Unsupported format.")
    return image


def pair(text, between):
    need(re.fullmatch(rf"\d+{between}\d+", str(text)), f"Invalid size {text}.")
    return tuple(map(int, text.split(between)))


def near_a_megapixel(ratio, side=1024):
    """Services round each side, so a reply's shape is only nearly that which was asked for."""
    return tuple(round(side * math.sqrt(a / b) / 32) * 32 for a, b in (ratio, ratio[::-1]))


def openai_order(path, headers, body):
    need(headers["content-type"].startswith("multipart/form-data"), "Expected multipart.")
    fields, files = {}, {}
    boundary = b"\r\n--" + headers["content-type"].partition("boundary=")[2].encode()
    for section in (b"\r\n" + body).split(boundary)[1:-1]:
        head, _, data = section.partition(b"\r\n\r\n")
        part = email.message_from_bytes(head.strip(), policy=email.policy.HTTP)
        name = part.get_param("name", header="content-disposition")
        if part.get_filename():
            files.setdefault(name, []).append((data, part.get_content_type()))
        else:
            fields[name] = data.decode()
    model, prompt = fields.pop("model", ""), fields.pop("prompt", "")
    need(model and 0 < len(prompt) <= 32_000, "Invalid model or prompt.")
    need(not re.fullmatch(r"gpt-image-1|dall-e-\d", model), f"The model '{model}' does not exist.")
    need(len(files.get("image", [])) <= 1, "Use image[] for a list.")
    images = [opened(*it, 50 * MB) for it in files.get("image") or files.get("image[]", [])]
    need(1 <= len(images) <= 16, "Expected 1 to 16 images.")
    size_wh = (1024, 1024) if fields.get("size", "auto") == "auto" else pair(fields["size"], "x")
    if model.startswith("gpt-image"):
        known = {"size", "quality", "background", "n", "store", "moderation", "output_format"}
        need(fields.keys() <= known, f"Unknown parameter: {sorted(fields.keys() - known)}.")
        short, long = sorted(size_wh)
        need(short % 16 == long % 16 == 0 and long <= min(3840, 3 * short), "Invalid size.")
        need(655_360 <= short * long <= 8_294_400, "Invalid size.")
        need("image-2" in model or (short == 1024 and long in (1024, 1536)), "Invalid size.")
    mask = None
    if "mask" in files:
        image = opened(*files["mask"][0], 4 * MB)
        need(image.format == "PNG" and image.mode == "RGBA", "The mask must be a PNG with alpha.")
        need(image.size == images[0].size, "The mask must have the size of the image.")
        mask = np.asarray(image)[..., 3] == 0
    return Order("openai", model, prompt, list(map(np.asarray, images)), size_wh, fields, mask)


def gemini_order(path, headers, body):
    need(len(body) < 20 * MB, "Request payload size exceeds the limit.")
    model, request = re.search(r"models/(.*):", path)[1], json.loads(body)
    need("-image" in model or "banana" in model, f"models/{model} is not found for API version v1beta", 404)
    (content,), fields = request["contents"], request["generationConfig"]
    need(fields.get("responseModalities") in (["IMAGE"], ["TEXT", "IMAGE"]), "No image was asked for.")
    need(-(2**31) <= fields.get("seed", 0) < 2**31, "Invalid value at 'seed' (TYPE_INT32).")
    blobs = [it["inlineData"] for it in content["parts"] if "inlineData" in it]
    need(1 <= len(blobs) <= 14 and all(len(it["data"]) <= 7 * MB for it in blobs), "Too much inline data.")
    mimes = [it.get("mimeType") or it["mime_type"] for it in blobs]
    images = [
        opened(base64.urlsafe_b64decode(it["data"]), m, 7 * MB) for it, m in zip(blobs, mimes, strict=True)
    ]
    ratios = "1:1 2:3 3:2 3:4 4:3 4:5 5:4 9:16 16:9 21:9" + " 1:4 4:1 1:8 8:1" * ("3.1-flash" in model)
    ratio, size = (fields["imageConfig"].get(it) for it in ("aspectRatio", "imageSize"))
    need(ratio in ratios.split(), "This model does not take that aspect ratio.")
    sides = {None: 1024} | ({} if "2.5" in model else {"512": 512, "1K": 1024, "2K": 2048, "4K": 4096})
    need(size in sides, "This model does not take that image size.")
    prompt = "".join(it.get("text", "") for it in content["parts"])
    size_wh = near_a_megapixel(pair(ratio, ":"), sides[size])
    return Order("gemini", model, prompt, list(map(np.asarray, images)), size_wh, fields)


def bfl_order(path, headers, body):
    model, fields = path.removeprefix("/bfl/v1/"), json.loads(body)
    need(re.fullmatch(r"flux-kontext-(pro|max)|flux-2-(pro|max|flex|klein-[49]b)", model), "Not Found", 404)
    is_kontext, prompt = "kontext" in model, fields.pop("prompt")
    names = ["input_image", *(f"input_image_{it}" for it in range(2, 5 if is_kontext else 9))]
    images = [opened(base64.b64decode(fields.pop(it)), None, 20 * MB) for it in names if it in fields]
    known = {"seed", "output_format", "safety_tolerance"}
    known |= {"aspect_ratio"} if is_kontext else {"width", "height"}
    need(fields.keys() <= known, f"Extra inputs are not permitted: {sorted(fields.keys() - known)}", 422)
    if is_kontext:
        ratio = pair(fields["aspect_ratio"], ":")
        need(9 * max(ratio) <= 21 * min(ratio), "aspect_ratio must be between 21:9 and 9:21", 422)
        size_wh = near_a_megapixel(ratio)
    else:
        size_wh = fields["width"], fields["height"]
        need(all(it % 16 == 0 and it >= 64 for it in size_wh) and math.prod(size_wh) <= 4e6, "Bad size", 422)
    return Order("bfl", model, prompt, list(map(np.asarray, images)), size_wh, fields)


def ark_order(path, headers, body):
    fields = {name: value for name, value in json.loads(body).items() if value is not None}
    model, prompt, urls = fields.pop("model"), fields.pop("prompt"), fields.pop("image")
    need("seedream" in model, "InvalidEndpointOrModel.NotFound", 404)
    urls = [urls] if isinstance(urls, str) else urls
    need(len(urls) <= 14 and all(len(it) <= 10 * MB for it in urls), "Too many or too large images.")
    parts = [re.fullmatch(r"data:(image/\w+);base64,(.*)", it).groups() for it in urls]
    images = [opened(base64.b64decode(data), mime, 10 * MB) for mime, data in parts]
    need(all(min(it.size) > 14 and max(it.size) <= 16 * min(it.size) for it in images), "Bad image shape.")
    need("mask" not in fields and fields.get("watermark") is False, "A mask, or a watermark.")
    need(fields.get("sequential_image_generation") == "disabled", "Several images would be billed.")
    need(fields.get("response_format") == "b64_json", "A link would be sent.")
    size_wh = {"2K": (2048, 2048), "4K": (4096, 4096)}.get(fields["size"]) or pair(fields["size"], "x")
    need(3_686_400 <= math.prod(size_wh) <= 16_777_216, "The parameter `size` is not valid.")
    return Order("ark", model, prompt, list(map(np.asarray, images)), size_wh, fields)


ROUTES = {
    r"/openai/v1/images/edits": (openai_order, "authorization"),
    r"/gemini/v1\w*/models/[^/]+:generateContent": (gemini_order, "x-goog-api-key"),
    r"/bfl/v1/[^/]+": (bfl_order, "x-key"),
    r"/ark/api/v3/images/generations": (ark_order, "authorization"),
}


class ImageServer:
    key = KEY
    raw = Raw
    hang_up = Raw(None)

    def __init__(self):
        self.edit = lambda picture, prompt: picture
        self.orders, self.rejected, self.polls, self.downloads = [], [], [], []
        self.gets = []
        """The path and the headers of every poll and download."""
        self.wants_key = True
        self._steps, self._tasks, self._stopped = [], [], threading.Event()
        self._http = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._http.answer = self._answer
        self.root = self.polling_root = f"http://127.0.0.1:{self._http.server_port}"
        threading.Thread(target=self._http.serve_forever, args=(0.01,), daemon=True).start()

    def url(self, vendor="openai"):
        return f"{self.root}/{vendor}" + {"openai": "/v1", "ark": "/api/v3"}.get(vendor, "")

    def script(self, *steps):
        self._steps = list(steps)

    def stop(self):
        """Connections are refused from now on. The port stays bound, so that nothing else can take it."""
        if not self._stopped.is_set():
            self._stopped.set()
            self._http.shutdown()
            self._http.server_close()
            self._placeholder = socket.socket()
            self._placeholder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
            self._placeholder.bind(self._http.server_address)

    def close(self):
        self.stop()
        self._placeholder.close()

    def silence(self, order):
        self._stopped.wait()
        return self.hang_up

    @staticmethod
    def error(status, message="Something went wrong.", headers=None, **fields):
        return Raw(status, {"error": {"message": message, **fields}}, headers or {})

    @staticmethod
    def file(picture, kind="PNG"):
        buffer = io.BytesIO()
        Image.fromarray(picture).save(buffer, kind, compress_level=1, quality=95)
        return buffer.getvalue()

    def _answer(self, method, path, headers, body):
        if method == "GET":
            return self._get(path, headers)
        try:
            route = next((it for pattern, it in ROUTES.items() if re.fullmatch(pattern, path)), None)
            need(route, "Not Found", 404)
            key = headers.get(route[1], "").removeprefix("Bearer ")
            need(key == KEY or not self.wants_key, f"Incorrect API key provided: {key}", 401)
            order = route[0](path, headers, body)
        except Broken as broken:
            status, message = broken.args
            self.rejected.append(message)
            return Raw(status, {"detail": message}) if "/bfl/" in path else self.error(status, message)
        self.orders.append(order)
        step = self._steps.pop(0) if self._steps else self._edited
        step = step(order) if callable(step) else step
        return step if isinstance(step, Raw) else self._delivery(order, step)

    def _edited(self, order):
        edited = Image.fromarray(self.edit(order.pictures[0], order.prompt)).resize(order.size_wh)
        is_jpeg = order.vendor == "ark" or (order.vendor == "bfl" and "output_format" not in order.fields)
        return self.file(np.asarray(edited), "JPEG" if is_jpeg else "PNG")

    def _delivery(self, order, file):
        name, encoded = f"request-{len(self.orders)}", base64.b64encode(file).decode()
        if order.vendor == "bfl":
            self._tasks.append(file)
            polling_url = f"{self.polling_root}/eu/get_result?id={len(self._tasks) - 1}"
            return Raw(200, {"id": name, "polling_url": polling_url, "cost": 3})
        if order.vendor == "gemini":
            part = {"inlineData": {"mimeType": "image/png", "data": encoded}}
            candidates = [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}]
            usage = {"totalTokenCount": 1290}
            return Raw(200, {"candidates": candidates, "responseId": name, "usageMetadata": usage})
        body = {"data": [{"b64_json": encoded}], "usage": {"total_tokens": 1290}}
        return Raw(200, body, {"x-request-id": name})

    def _get(self, path, headers):
        self.gets.append((path, headers))
        number = int(re.search(r"id=(\d+)", path)[1])
        if path.startswith("/delivery"):
            if {"x-key", "authorization"} & headers.keys():
                return Raw(400, "A signed link takes no key.")
            return self.downloads.pop(0) if self.downloads else Raw(200, self._tasks[number])
        sample = f"{self.root}/delivery?id={number}&signature=abc"
        return (
            self.polls.pop(0) if self.polls else Raw(200, {"status": "Ready", "result": {"sample": sample}})
        )


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        headers = {name.lower(): value for name, value in self.headers.items()}
        status, reply, extra = self.server.answer(self.command, self.path, headers, body)
        if status is None:
            return
        kind = {str: "text/html", bytes: "image/png"}.get(type(reply), "application/json")
        if not isinstance(reply, bytes):
            reply = (reply if isinstance(reply, str) else json.dumps(reply)).encode()
        self.send_response(status)
        for name, value in {"Content-Type": kind, "Content-Length": str(len(reply)), **extra}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(reply)

    do_GET = do_POST

    def log_message(self, *_):
        pass


@pytest.fixture
def image_server(monkeypatch):
    """A server, with its key and its addresses in the environment, so that no test can reach a vendor."""
    server = ImageServer()
    for vendor in ("openai", "gemini", "bfl", "ark"):
        monkeypatch.setenv(f"{vendor.upper()}_API_KEY", KEY)
        prefix = "GOOGLE_GEMINI" if vendor == "gemini" else vendor.upper()
        monkeypatch.setenv(f"{prefix}_BASE_URL", server.url(vendor))
    monkeypatch.setenv("no_proxy", "127.0.0.1,localhost")
    yield server
    server.close()
