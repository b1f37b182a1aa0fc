"""One call to one model. It never retries: the engine does, so that every attempt is logged."""

import asyncio
import json
import math
import ssl
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urlsplit

import httpx2
from pydantic_ai import messages as wire
from pydantic_ai.direct import model_request, model_request_stream
from pydantic_ai.models import Model, ModelRequestParameters
from pydantic_ai.output import OutputObjectDefinition
from pydantic_ai.settings import ModelSettings

from tholos.models.faults import diagnose, without_key
from tholos.models.lenient import LenientClient
from tholos.models.names import ModelRef
from tholos.models.prompt import Ending, Message, Profile, Prompt, Response, estimate_tokens
from tholos.models.providers import build_model
from tholos.text.plain import LOOPBACK

_CONNECT_SECONDS = 15
_PREVIEW_SECONDS = 0.05


@dataclass(frozen=True)
class Request:
    prompt: Prompt
    profile: Profile
    max_tokens: int
    timeout: float
    seed: int | None = None
    on_text: Callable[[str], None] | None = None
    """Stream the reply, and call this with all of it so far."""

    @property
    def messages(self) -> list[Message]:
        """The messages as they are sent."""
        if self.prompt.schema is None or self.profile.takes_schema:
            return self.prompt.messages
        *earlier, last = self.prompt.messages
        schema = json.dumps(self.prompt.schema, ensure_ascii=False)
        return [*earlier, Message("user", f"{last.text}\n\nThe JSON schema to follow:\n{schema}")]


@dataclass
class Client:
    ref: ModelRef
    http: httpx2.AsyncClient
    url: str | None
    key: str | None = field(repr=False)
    _models: dict[bool, Model] = field(default_factory=dict)

    def model(self, profile: Profile) -> Model:
        variant = profile.takes_max_tokens
        if variant not in self._models:
            self._models[variant] = build_model(self.ref, profile, self.http, self.key, self.url)
        return self._models[variant]

    async def call(self, request: Request) -> Response:
        """Raises `CallError` where no reply came."""
        try:
            async with asyncio.timeout(request.timeout):
                reply = await self._send(request)
        except Exception as error:  # A malformed body can raise anything in a provider's SDK.
            streamed = request.on_text is not None
            raise diagnose(
                error, self.ref, request.prompt, request.profile, self.key, streamed=streamed
            ) from None
        text = _text(reply)
        if words := request.prompt.weigh:
            return Response(json.dumps(_weights(reply, words)), reply.usage.input_tokens, 1)
        return Response(
            text=without_key(text, self.key),
            # A server that counts nothing must not make a budget endless.
            input_tokens=reply.usage.input_tokens or request.prompt.tokens,
            output_tokens=reply.usage.output_tokens or (estimate_tokens(text) if text else 0),
            ending=_ending(reply, streamed=request.on_text is not None),
        )

    async def _send(self, request: Request) -> wire.ModelResponse:
        model, messages = self.model(request.profile), list(map(_to_wire, request.messages))
        options: dict[str, Any] = {
            "model_settings": self._settings(request),
            "model_request_parameters": _parameters(request),
            "instrument": False,
        }
        if request.on_text is None:
            return await model_request(model, messages, **options)
        async with model_request_stream(model, messages, **options) as stream:
            on_text, due = request.on_text, list[asyncio.TimerHandle]()

            def show() -> None:
                due.clear()
                on_text(without_key(_text(stream.get()), self.key))

            try:
                async for _ in stream:
                    if not due:  # A timer shows all that has come, even if the stream stalls.
                        due.append(asyncio.get_running_loop().call_later(_PREVIEW_SECONDS, show))
            finally:
                for timer in due:
                    timer.cancel()
            return stream.get()

    def _settings(self, request: Request) -> ModelSettings:
        settings = ModelSettings(max_tokens=request.max_tokens)
        if request.prompt.temperature is not None:
            settings["temperature"] = request.prompt.temperature
        if request.seed is not None:
            settings["seed"] = request.seed
        if request.prompt.weigh:
            settings["max_tokens"] = 1
            settings["extra_body"] = {"logprobs": True, "top_logprobs": 20}
        if request.prompt.outline:
            settings["extra_body"] = {
                "grammar": _grammar(request.prompt.outline),
                # Favouring the full stop ends a sentence at its first natural end, not its third.
                # A lone space can only be followed by digits, and leads into runs of them.
                "logit_bias": [[".", 2.5], [" ", -6]],
            }
        return settings


@asynccontextmanager
async def connect(
    ref: ModelRef, profile: Profile, *, url: str | None, key: str | None, timeout: float
) -> AsyncIterator[Client]:
    address = urlsplit(url or "")
    loopback = address.hostname in LOOPBACK
    # Loading the system's certificates is slow, and plain HTTP needs none.
    is_plain = loopback and address.scheme == "http"
    async with LenientClient(
        timeout=httpx2.Timeout(timeout, connect=_CONNECT_SECONDS),
        limits=httpx2.Limits(max_connections=None, max_keepalive_connections=100),
        # A proxy cannot reach this machine's loopback, and must not see its prompts.
        trust_env=not loopback,
        verify=ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT) if is_plain else True,
    ) as http:
        client = Client(ref, http, url, key)
        client.model(profile)  # This moves the slow imports out of the first call.
        yield client


def _text(reply: wire.ModelResponse) -> str:
    return "".join(part.content for part in reply.parts if isinstance(part, wire.TextPart))


def _ending(reply: wire.ModelResponse, streamed: bool) -> Ending:
    if reply.finish_reason == "content_filter":
        return "refused"
    # A stream that simply stops looks like a whole reply, except that it gives no reason.
    stopped = streamed and reply.finish_reason is None
    return "cut_off" if stopped or reply.finish_reason in ("length", "error") else "complete"


def _weights(reply: wire.ModelResponse, words: tuple[str, ...]) -> dict[str, float]:
    steps = (reply.provider_details or {}).get("logprobs") or [{"top_logprobs": []}]
    weights = dict.fromkeys(words, 0.0)
    for candidate in steps[0]["top_logprobs"]:
        if (word := candidate["token"].strip().lower()) in weights:
            weights[word] += math.exp(candidate["logprob"])
    return weights


def _to_wire(message: Message) -> wire.ModelMessage:
    if message.role == "assistant":
        return wire.ModelResponse([wire.TextPart(message.text)])
    if message.role == "system":
        return wire.ModelRequest([wire.SystemPromptPart(message.text)])
    return wire.ModelRequest([wire.UserPromptPart(message.text)])


def _parameters(request: Request) -> ModelRequestParameters:
    schema: dict[str, Any] | None = request.prompt.schema
    if schema is None or not request.profile.takes_schema:
        return ModelRequestParameters()
    shape = OutputObjectDefinition(schema, name="reply", strict=True)
    return ModelRequestParameters(output_mode="native", output_object=shape)


def _grammar(outline: list[list[str]]) -> str:
    """Return the outline as llama.cpp's GBNF. It has no length limit, which would cut words."""

    def sentence(opening: str) -> str:
        return json.dumps(opening, ensure_ascii=False) + ("" if opening.endswith(".") else " rest")

    sentences = [f"({' | '.join(map(sentence, openings))})" for openings in outline]
    return "\n".join(
        [
            "root ::= " + ' " " '.join(sentences),
            'rest ::= (" " word){2,} [.!?。]',
            r'word ::= ([^ .!?。\t\n] | [0-9] "." [0-9])+',
        ]
    )
