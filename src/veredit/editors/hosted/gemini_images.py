"""Gemini's image models, through `generate_content` in Google's SDK."""

import math
import re
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from veredit.editors.base import EditorSetupError
from veredit.editors.hosted.pictures import decoded
from veredit.editors.hosted.service import Answer, Limits, Order, Service
from veredit.editors.hosted.sizes import Size, canvas_of_ratio, nearest_shape, read_pair
from veredit.llm.endpoint import Endpoint
from veredit.llm.gemini_api import gemini_client

if TYPE_CHECKING:
    from google.genai import types

_RATIOS = ((1, 1), (2, 3), (3, 2), (3, 4), (4, 3), (4, 5), (5, 4), (9, 16), (16, 9), (21, 9))
_STRIPS = ((1, 4), (4, 1), (1, 8), (8, 1))
_TAKES_STRIPS = "gemini-3.1-flash-image"
_TAKES_2K = re.compile(r"gemini-3\.1-flash-image|gemini-3-pro-image")
_PIXELS = {"512": 512**2, "1K": 1024**2, "2K": 2048**2, "4K": 4096**2}
_WORTH_2K_PIXELS = 2 * _PIXELS["1K"]
_REFUSED = re.compile(r"SAFETY|PROHIBITED|RECITATION|BLOCKLIST|SPII|LANGUAGE")


class GeminiImages(Service):
    default_model = "gemini-3.1-flash-image"
    vendor_url = "https://generativelanguage.googleapis.com"
    url_variable, key_variable = "GOOGLE_GEMINI_BASE_URL", "GEMINI_API_KEY"
    sdk = "google.genai"
    reserved = ("candidate_count", "http_options", "image_config")
    # The limits are 7 MB a picture and 20 MB a request, and base64 adds a third.
    limits = Limits(14, 5_200_000, bytes_in_all=14_500_000)

    def __init__(self, endpoint: Endpoint, extra: Mapping[str, Any], timeout_s: float) -> None:
        super().__init__(endpoint, extra, timeout_s)
        if extra:
            _check(extra)

    def prepare(self, size_wh: Size) -> tuple[Size, dict[str, Any]]:
        model, fields = self.endpoint.model, {}
        ratios = _RATIOS + _STRIPS if _TAKES_STRIPS in model else _RATIOS
        ratio = read_pair(self.extra.get("aspect_ratio"), ":") or nearest_shape(size_wh, ratios)
        if _TAKES_2K.search(model):
            fields["image_size"] = "2K" if math.prod(size_wh) > _WORTH_2K_PIXELS else "1K"
        asked = str(self.extra.get("image_size", fields.get("image_size")))
        canvas = canvas_of_ratio(size_wh, ratio, _PIXELS["512"], _PIXELS.get(asked, _PIXELS["1K"]))
        return canvas, {"aspect_ratio": "{}:{}".format(*ratio), **fields}

    def submit(self, order: Order) -> Answer:
        from google.genai.types import Content, Part

        parts = [Part.from_bytes(data=it.data, mime_type=it.mime) for it in order.pictures]
        # A redirect would take the key's header along, to any host.
        with gemini_client(self.endpoint, self.timeout_s, client_args={"follow_redirects": False}) as client:
            response = client.models.generate_content(
                model=self.endpoint.model,
                contents=Content(role="user", parts=[*parts, Part(text=order.prompt)]),
                config=_config(order.fields),
            )
        return _answer(response)


def _config(fields: Mapping[str, Any]) -> "types.GenerateContentConfig":
    """The fields of `ImageConfig` stand among those of `GenerateContentConfig`."""
    from google.genai import types

    of_image = {name: it for name, it in fields.items() if name in types.ImageConfig.model_fields}
    if "image_size" in of_image:
        of_image["image_size"] = str(of_image["image_size"])  # 512 comes as a number
    return types.GenerateContentConfig.model_validate(
        {
            "response_modalities": ["IMAGE"],
            "automatic_function_calling": {"disable": True},
            "image_config": of_image,
            **{name: it for name, it in fields.items() if name not in of_image},
        }
    )


def _check(extra: Mapping[str, Any]) -> None:
    from pydantic import ValidationError

    try:
        _config(extra)
    except ValidationError as error:
        first = error.errors()[0]
        raise EditorSetupError(
            f"Gemini cannot take the extra field {'.'.join(map(str, first['loc']))} ({first['msg']}). "
            "Use those of its GenerateContentConfig or ImageConfig, such as temperature or image_size."
        ) from None


def _answer(response: "types.GenerateContentResponse") -> Answer:
    usage = response.usage_metadata
    facts = {
        "request_id": response.response_id,
        "model_version": response.model_version,
        "usage": usage.model_dump(mode="json", exclude_none=True) if usage else None,
    }
    if not response.candidates:
        if (feedback := response.prompt_feedback) and feedback.block_reason:
            reason = f"{feedback.block_reason.value} {feedback.block_reason_message or ''}"
            return Answer(problem=f"the prompt was blocked: {reason}", is_refusal=True, facts=facts)
        return Answer(problem="an empty reply", facts=facts)
    candidate = response.candidates[0]
    parts = [it for it in (candidate.content.parts if candidate.content else None) or [] if not it.thought]
    for blob in (it.inline_data for it in reversed(parts)):
        if blob and blob.data and (blob.mime_type or "image/").startswith("image/"):
            return Answer(decoded(blob.data), facts=facts)
    finish = candidate.finish_reason.value if candidate.finish_reason else "STOP"
    words = " ".join(filter(None, [candidate.finish_message, *(it.text for it in parts)]))
    if finish == "STOP":
        return Answer(problem=f"it only said: {words}" if words else "an empty reply", facts=facts)
    return Answer(problem=f"{finish} {words}", is_refusal=bool(_REFUSED.search(finish)), facts=facts)
