"""Seedream at BytePlus or Volcengine, through the Ark SDK."""

import base64
import uuid
from collections.abc import Mapping
from dataclasses import replace
from typing import Any
from urllib.parse import urlsplit

from veredit.editors.hosted.faults import service_fault
from veredit.editors.hosted.pictures import decoded
from veredit.editors.hosted.service import Answer, Limits, Order, Service
from veredit.editors.hosted.sizes import Size, SizeRule, read_pair
from veredit.llm.endpoint import CONNECT_S, Endpoint

_SIZES = SizeRule(3_686_400, 16_777_216, most_ratio=16)
_IN_CHINA = ".volces.com"
_ONE_PLAIN_PICTURE = {
    "watermark": False,
    "sequential_image_generation": "disabled",
    "response_format": "b64_json",
}


class Ark(Service):
    default_model = "seedream-4-5-251128"
    vendor_url = "https://ark.ap-southeast.bytepluses.com/api/v3"
    url_variable, key_variable = "ARK_BASE_URL", "ARK_API_KEY"
    sdk = "volcenginesdkarkruntime"
    reserved = ("model", "prompt", "image", "stream", "response_format", "sequential_image_generation")
    limits = Limits(14, 7_400_000)  # 10 MB once in base64

    def __init__(self, endpoint: Endpoint, extra: Mapping[str, Any], timeout_s: float) -> None:
        if (urlsplit(endpoint.url).hostname or "").endswith(_IN_CHINA) and endpoint.model.startswith("seed"):
            endpoint = replace(endpoint, model=f"doubao-{endpoint.model}")
        super().__init__(endpoint, extra, timeout_s)

    def prepare(self, size_wh: Size) -> tuple[Size, dict[str, Any]]:
        canvas = read_pair(self.extra.get("size"), "x") or _SIZES.canvas(size_wh)
        return canvas, {"size": "{}x{}".format(*canvas), **_ONE_PLAIN_PICTURE}

    def submit(self, order: Order) -> Answer:
        import httpx
        import volcenginesdkarkruntime

        pictures = [f"data:{it.mime};base64,{it.base64}" for it in order.pictures]
        request_id = uuid.uuid4().hex  # the SDK does not pass on the server's
        timeout = httpx.Timeout(self.timeout_s, connect=min(self.timeout_s, CONNECT_S))
        with volcenginesdkarkruntime.Ark(
            base_url=self.endpoint.url, api_key=self.endpoint.key, timeout=timeout, max_retries=0
        ) as client:
            reply = client.images.generate(
                model=self.endpoint.model,
                prompt=order.prompt,
                image=pictures if len(pictures) > 1 else pictures[0],
                extra_headers={"X-Client-Request-Id": request_id},
                extra_body=dict(order.fields),
            )
        body = reply.model_dump(exclude_none=True, warnings=False)
        first = (body.get("data") or [{}])[0]
        facts = {"request_id": request_id, "usage": body.get("usage")}
        if first.get("b64_json"):
            return Answer(decoded(base64.b64decode(first["b64_json"])), facts=facts)
        if error := body.get("error") or first.get("error"):
            raise service_fault(200, error)
        return Answer(problem="an empty reply", facts=facts)
