"""What is known about a model before it is called: its window and its price. Offline."""

import re

from tholos.models.names import ModelRef
from tholos.models.prompt import Profile

_ASSUMED_WINDOW = 8192
_OLLAMA_WINDOW = 4096  # Past this default, Ollama drops text without an error.
_GUIDED_WINDOW = 2048
REASONING_TOKENS = 4000
_GUIDED_UNDER_BILLIONS = 3
_GUIDED_UNDER_BYTES = 1_900_000_000
_FREE = (0.0, 0.0)


def look_up(ref: ModelRef, window: int | None = None) -> Profile:
    """Return the model's profile, with the user's `window` if they gave one."""
    if ref.provider == "local":
        guided = _is_small(ref)
        window = window or (_GUIDED_WINDOW if guided else _ASSUMED_WINDOW)
        return Profile(window=window, guided=guided, prices=_FREE)
    if ref.provider == "ollama":
        window = window or _OLLAMA_WINDOW
        return Profile(window=window, prices=_FREE, reasoning_tokens=REASONING_TOKENS)
    listed = _listed(ref)
    return Profile(
        window=window or (listed.window if listed else _ASSUMED_WINDOW),
        prices=listed.prices if listed else None,
        reasoning_tokens=0 if ref.base_url else REASONING_TOKENS,
        takes_max_tokens=ref.provider != "openai",
    )


def _is_small(ref: ModelRef) -> bool:
    if ref.file:
        return ref.file.stat().st_size < _GUIDED_UNDER_BYTES
    size = re.search(r"(?<![a-z\d.])(\d+(?:\.\d+)?)([bm])(?![a-z])", ref.model.lower())
    return size is not None and (size[2] == "m" or float(size[1]) < _GUIDED_UNDER_BILLIONS)


def _listed(ref: ModelRef) -> Profile | None:
    if ref.base_url and not ref.base_url.startswith("https://"):
        return None  # No listed provider uses plain HTTP, so skip the slow import.
    from genai_prices import Usage, calc_price

    sample = 1000  # This is below every tier that charges more for long prompts.
    usage = Usage(input_tokens=sample, output_tokens=sample)
    try:
        if ref.base_url:
            price = calc_price(usage, ref.model, provider_api_url=ref.base_url)
        else:
            price = calc_price(usage, ref.model, provider_id=ref.provider)
    except LookupError:
        return None
    per_million = 1_000_000 // sample
    return Profile(
        window=price.model.context_window or _ASSUMED_WINDOW,
        prices=(float(price.input_price * per_million), float(price.output_price * per_million)),
    )
