"""FLUX Kontext and FLUX.2 at Black Forest Labs, which has no SDK. An order starts a task, for `polling`."""

from collections.abc import Mapping
from itertools import product
from typing import Any

import httpx2

from veredit.editors.hosted.faults import body_of, service_fault
from veredit.editors.hosted.service import Answer, Limits, Order, Service
from veredit.editors.hosted.sizes import Size, SizeRule, canvas_of_ratio, nearest_shape, read_pair
from veredit.llm.endpoint import CONNECT_S, Endpoint
from veredit.llm.faults import RequestFault, Trouble

_KONTEXT_RATIOS = [(w, h) for w, h in product(range(1, 22), repeat=2) if 9 * max(w, h) <= 21 * min(w, h)]
_KONTEXT_PIXELS = 1024**2
_FLUX2_SIZES = SizeRule(500_000, 4_000_000, most_ratio=8)
"""The service goes down to 64 px, which is far below what the model draws well."""
_BYTES_EACH = 10_000_000


class Bfl(Service):
    default_model = "flux-2-pro"
    vendor_url = "https://api.bfl.ai"
    url_variable, key_variable = "BFL_BASE_URL", "BFL_API_KEY"
    sdk = None
    reserved = ("prompt", "input_image", "webhook_url")

    def __init__(self, endpoint: Endpoint, extra: Mapping[str, Any], timeout_s: float) -> None:
        super().__init__(endpoint, extra, timeout_s)
        self._is_kontext = "kontext" in endpoint.model
        self.limits = Limits(4 if self._is_kontext else 8, _BYTES_EACH)

    def prepare(self, size_wh: Size) -> tuple[Size, dict[str, Any]]:
        if self._is_kontext:
            ratio = read_pair(self.extra.get("aspect_ratio"), ":") or nearest_shape(size_wh, _KONTEXT_RATIOS)
            canvas = canvas_of_ratio(size_wh, ratio, _KONTEXT_PIXELS, _KONTEXT_PIXELS)
            return canvas, {"aspect_ratio": "{}:{}".format(*ratio), "output_format": "png"}
        width, height = _FLUX2_SIZES.canvas(size_wh)
        asked = f"{self.extra.get('width', width)}x{self.extra.get('height', height)}"
        width, height = read_pair(asked, "x") or (width, height)
        return (width, height), {"width": width, "height": height, "output_format": "png"}

    def submit(self, order: Order) -> Answer:
        first, *others = order.pictures
        references = {f"input_image_{number}": it.base64 for number, it in enumerate(others, 2)}
        response = httpx2.post(
            f"{self.endpoint.url.removesuffix('/v1')}/v1/{self.endpoint.model}",
            json={"prompt": order.prompt, "input_image": first.base64, **references, **order.fields},
            headers={"x-key": self.endpoint.key},
            timeout=httpx2.Timeout(self.timeout_s, connect=min(self.timeout_s, CONNECT_S)),
        )
        body = body_of(response)
        if not response.is_success:
            raise service_fault(response.status_code, body, response.headers)
        if not isinstance(body, dict) or not isinstance(url := body.get("polling_url"), str) or not url:
            raise RequestFault(Trouble.PASSING, "its reply names no polling URL")
        usage = {name: body[name] for name in ("cost", "input_mp", "output_mp") if body.get(name) is not None}
        return Answer(polling_url=url, facts={"request_id": body.get("id"), "usage": usage or None})
