"""Send recorded requests through pydantic-ai's direct API: `URL BODIES.json CALLS AT_ONCE`."""

import asyncio
import gc
import json
import sys
from itertools import cycle, islice
from pathlib import Path
from typing import Any

import pydantic_ai
from openai import AsyncOpenAI
from pydantic_ai import messages as wire
from pydantic_ai.direct import model_request
from pydantic_ai.models import ModelRequestParameters
from pydantic_ai.models.openai import OpenAIChatModel
from pydantic_ai.output import OutputObjectDefinition
from pydantic_ai.profiles.openai import OpenAIModelProfile
from pydantic_ai.providers.openai import OpenAIProvider

pydantic_ai.BANNER_ENABLED = False


def message(role: str, content: str) -> wire.ModelMessage:
    if role == "assistant":
        return wire.ModelResponse([wire.TextPart(content)])
    part = wire.SystemPromptPart if role == "system" else wire.UserPromptPart
    return wire.ModelRequest([part(content)])


def request(body: dict[str, Any]) -> dict[str, Any]:
    parameters = ModelRequestParameters()
    if schema := body.get("response_format", {}).get("json_schema", {}).get("schema"):
        shape = OutputObjectDefinition(schema, name="reply", strict=True)
        parameters = ModelRequestParameters(output_mode="native", output_object=shape)
    return {
        "messages": [message(each["role"], each["content"]) for each in body["messages"]],
        "model_settings": {"max_tokens": body["max_tokens"]},
        "model_request_parameters": parameters,
    }


async def send(url: str, requests: list[dict[str, Any]], calls: int, at_once: int) -> None:
    provider = OpenAIProvider(openai_client=AsyncOpenAI(base_url=url, api_key="none"))
    # As Tholos sets it, so that neither side rewrites a schema.
    profile = OpenAIModelProfile(supports_json_schema_output=True, json_schema_transformer=None)
    model = OpenAIChatModel("fake", provider=provider, profile=profile)
    waiting = islice(cycle(requests), calls)

    async def lane() -> None:
        for each in waiting:
            await model_request(model, **each, instrument=False)

    await asyncio.gather(*(lane() for _ in range(at_once)))


if __name__ == "__main__":
    gc.set_threshold(1_000_000)  # as the command does
    url, file, calls, at_once = sys.argv[1:]
    requests = list(map(request, json.loads(Path(file).read_text())))
    asyncio.run(send(url, requests, int(calls), int(at_once)))
