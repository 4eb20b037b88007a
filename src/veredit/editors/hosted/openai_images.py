"""`images.edit` through OpenAI's SDK: at OpenAI, or at a server that speaks its protocol."""

import base64
import re
from typing import Any

from veredit.editors.hosted.faults import service_fault
from veredit.editors.hosted.pictures import decoded
from veredit.editors.hosted.service import Answer, Limits, Order, Service, Upload
from veredit.editors.hosted.sizes import Size, SizeRule, nearest_shape, read_pair
from veredit.llm.faults import RequestFault, Trouble
from veredit.llm.openai_api import openai_client

_ANY_SIZE = SizeRule(655_360, 2560 * 1440, most_ratio=3, longest_side=3840)
"""The service allows 8,294,400 pixels, but calls more than these experimental for some models."""
_FIXED_SIZES = ((1024, 1024), (1536, 1024), (1024, 1536))
_BEFORE_VERSION_2 = re.compile(r"gpt-image-1\b|chatgpt-image")
_STORES_EDITS = "gpt-image-2.6-sunburst"


class OpenAiImages(Service):
    default_model = "gpt-image-2.6-flare"
    vendor_url = "https://api.openai.com/v1"
    url_variable, key_variable = "OPENAI_BASE_URL", "OPENAI_API_KEY"
    sdk = "openai"
    reserved = ("model", "prompt", "image", "images", "mask", "n", "stream")
    limits = Limits(16, 49_000_000, prompt_characters=32_000, takes_mask=True, takes_seed=False)

    def prepare(self, size_wh: Size) -> tuple[Size, dict[str, Any]]:
        model = self.endpoint.model
        canvas = read_pair(self.extra.get("size"), "x") or (
            nearest_shape(size_wh, _FIXED_SIZES)
            if _BEFORE_VERSION_2.search(model)
            else _ANY_SIZE.canvas(size_wh)
        )
        unstored = {"store": False} if _STORES_EDITS in model else {}
        return canvas, {"size": "{}x{}".format(*canvas), **unstored}

    def submit(self, order: Order) -> Answer:
        import openai

        files = [_file(f"image-{number}", it) for number, it in enumerate(order.pictures, 1)]
        with openai_client(self.endpoint, self.timeout_s) as client:
            response = client.images.with_raw_response.edit(
                model=self.endpoint.model,
                prompt=order.prompt,
                image=files if len(files) > 1 else files[0],
                mask=_file("mask", order.mask) if order.mask else openai.omit,
                extra_body=dict(order.fields),
            ).http_response
        body = response.json()  # the SDK does not validate, and servers stray from its types
        if body.get("error"):  # gateways pass a failure on as HTTP 200
            raise service_fault(200, body)
        facts = {"request_id": response.headers.get("x-request-id"), "usage": body.get("usage")}
        first = (body.get("data") or [{}])[0]
        if first.get("b64_json"):
            return Answer(decoded(base64.b64decode(first["b64_json"])), facts=facts)
        if first.get("url"):
            raise RequestFault(Trouble.REQUEST, "it gives links unless it is sent response_format=b64_json")
        return Answer(problem="an empty reply", facts=facts)


def _file(stem: str, upload: Upload) -> tuple[str, bytes, str]:
    """Bare bytes would go as application/octet-stream, which is rejected."""
    return f"{stem}.{upload.mime.removeprefix('image/')}", upload.data, upload.mime
