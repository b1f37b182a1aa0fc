"""An HTTP client that evens out how Chat Completions servers depart from OpenAI's replies."""

import json
import re
from collections.abc import AsyncIterator
from typing import Any

import httpx2

_ENDED_EARLY = re.compile("length|max_?tokens|abort|cancel|error|resource", re.IGNORECASE)
_ENDS_IN_PUNCTUATION = re.compile(r"[^\w\s,]\s*$")
_STALE_HEADERS = ("content-length", "content-encoding", "transfer-encoding")


class LenientClient(httpx2.AsyncClient):
    async def send(self, request: httpx2.Request, **options: Any) -> httpx2.Response:
        response = await super().send(request, **options)
        if response.status_code != 200 or not request.url.path.endswith("/chat/completions"):
            return response
        if "text/event-stream" in response.headers.get("content-type", ""):
            return httpx2.Response(
                200,
                headers=_fresh_headers(response),
                stream=_MendedStream(response),
                request=request,
            )
        try:
            body = json.loads(sent := await response.aread())
            status = _mend(body)
        except (ValueError, LookupError, TypeError, AttributeError):
            return response  # The provider's library will say what is wrong with it.
        if status == 200 and not options.get("stream") and body == json.loads(sent):
            return response
        headers = _fresh_headers(response)
        whole_for_a_stream = status == 200 and options.get("stream")
        content = _as_stream(body) if whole_for_a_stream else json.dumps(body)
        return httpx2.Response(status, headers=headers, content=content, request=request)


class _MendedStream(httpx2.AsyncByteStream):
    """A streamed reply, with its usage mended."""

    def __init__(self, response: httpx2.Response) -> None:
        self._response = response

    async def __aiter__(self) -> AsyncIterator[bytes]:
        unfinished = b""
        async for piece in self._response.aiter_bytes():
            *lines, unfinished = (unfinished + piece).split(b"\n")
            yield b"".join(_with_usage_mended(line) + b"\n" for line in lines)
        yield unfinished

    async def aclose(self) -> None:
        await self._response.aclose()


def _with_usage_mended(line: bytes) -> bytes:
    if b'"total_tokens"' not in line:
        return line
    try:
        chunk = json.loads(line.removeprefix(b"data:"))
        chunk["usage"] = _whole_usage(chunk["usage"])
    except (ValueError, LookupError, TypeError, AttributeError):
        return line
    return b"data: " + json.dumps(chunk).encode()


def _whole_usage(usage: dict[str, Any]) -> dict[str, Any]:
    """Count reasoning as output, as it is billed. Some servers report it only in the total."""
    read, total = usage.get("prompt_tokens") or 0, usage.get("total_tokens") or 0
    written = max(usage.get("completion_tokens") or 0, total - read)
    return usage | {"prompt_tokens": read, "completion_tokens": written, "total_tokens": total}


def _fresh_headers(response: httpx2.Response) -> list[tuple[str, str]]:
    return [pair for pair in response.headers.items() if pair[0] not in _STALE_HEADERS]


def _as_stream(body: dict[str, Any]) -> str:
    choices = [{"delta": choice.pop("message"), **choice} for choice in body["choices"]]
    chunk = body | {"object": "chat.completion.chunk", "choices": choices}
    return f"data: {json.dumps(chunk)}\n\ndata: [DONE]\n\n"


def _mend(body: dict[str, Any]) -> int:
    """Mend `body` in place, and return the status that it should have come with."""
    if body.get("error") and not body.get("choices"):
        code = str(body["error"].get("code")) if isinstance(body["error"], dict) else ""
        return int(code) if re.fullmatch(r"[45]\d\d", code) else 502
    body.update(id=str(body.get("id")), object="chat.completion")
    if type(body.get("created")) is not int or not 0 < body["created"] < 2**32:
        body["created"] = 1
    body["model"] = body.get("model") or ""
    body["usage"] = _whole_usage(body.get("usage") or {})
    for index, choice in enumerate(body["choices"]):
        choice["index"], choice["message"]["role"] = index, "assistant"
        reason, text = choice.get("finish_reason"), str(choice["message"].get("content"))
        if _ENDED_EARLY.search(reason) if reason else not _ENDS_IN_PUNCTUATION.search(text):
            choice["finish_reason"] = "length"
        elif reason != "content_filter":
            choice["finish_reason"] = "stop"
    return 200
