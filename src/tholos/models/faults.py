"""Decide what a failed call means, and say it in the provider's own words."""

import re

import httpx2
from pydantic_ai import exceptions as provider

from tholos.models.names import ModelRef
from tholos.models.prompt import CallError, Profile, Prompt
from tholos.text.plain import clip

_SMALLEST_WINDOW = 512
_OVERFLOW = re.compile(
    r"context[ _-](?:size|length|window)|prompt is too long|too many tokens|"
    r"maximum number of tokens|input is too long",
    re.IGNORECASE,
)
_STATED_WINDOW = re.compile(
    r"(?:n_ctx\W+|context (?:size|length|window)(?: is| of)?(?: only)?\W+|tokens > |allowed \()"
    r"(\d{3,})"
)
_LONGEST_REPLY = re.compile(r"max_\w*tokens.{0,80}?(?:at most|equal to|<=|\d > )\W*(\d{2,})")
_NO_BALANCE = re.compile(r"insufficient[ _](?:quota|balance|credits|funds)|credit balance", re.I)
_BAD_KEY = re.compile(r"api[ _]key (?:not valid|expired)|API_KEY_INVALID", re.IGNORECASE)
_NO_MODEL = re.compile(
    r"model.{0,80}(?:not.found|not exist)|(?:unknown|a valid|invalid) model", re.I
)
_SCHEMA = re.compile(r"response_format|json_schema|structured output|grammar", re.IGNORECASE)
_FILTERED = re.compile(r"content[ _](?:filter|policy|management)|moderation|flagged", re.I)
_NO_KEY_SENT = (
    "No key goes to an address that you have not given or trusted, nor where the study says "
    "`send_key: false`. To send THOLOS_API_KEY, resume with that address as --base-url, or with "
    "--trust."
)


def diagnose(
    error: Exception,
    ref: ModelRef,
    prompt: Prompt,
    profile: Profile,
    key: str | None,
    *,
    streamed: bool = False,
) -> CallError:
    status = getattr(error, "status_code", None)
    body = str(getattr(error, "body", None) or "")
    words = without_key(_provider_message(error), key)
    said = f"{ref} answered{f' {status}' if status else ''}: {clip(words, 500).rstrip('.')}."
    sent_schema = prompt.schema is not None and profile.takes_schema

    if isinstance(error, TimeoutError | provider.ModelTimeoutError):
        late = f"{ref} did not answer in time. Raise --timeout if it is slow."
        return CallError(late, "wait", may_be_billed=_was_connected(error))
    if isinstance(error, provider.ModelConnectionError):
        return CallError(
            f"The connection to {ref} failed: {clip(words, 200).rstrip('.')}. "
            "Check the address, and that the server is running.",
            "wait",
            broke_off=True,
            may_be_billed=_was_connected(error),
        )
    if isinstance(error, provider.ModelQuotaExceededError) or _NO_BALANCE.search(body):
        return CallError(f"{said} Add credit to the account, or choose another --model.", "halt")
    rejected = isinstance(error, provider.ModelRequestRejectedError | provider.UserError) or (
        status is not None and 300 <= status < 500 and status not in (408, 409, 425, 429)
    )
    if rejected and _FILTERED.search(body):
        return CallError(said, "skip")
    if isinstance(error, provider.ModelAuthenticationError) or _BAD_KEY.search(body):
        if not ref.trusted:
            return CallError(f"{said} {_NO_KEY_SENT}", "halt")
        variables = " or ".join(ref.key_variables) or "the key"
        return CallError(f"{said} Set {variables} to a key that may use this model.", "halt")
    overflowed = isinstance(error, provider.ModelContextWindowExceededError) or status == 413
    # A server's error about its context may be a passing shortage, unless it names the window.
    is_lasting = (rejected and (status or 0) < 500) or _STATED_WINDOW.search(body)
    if is_lasting and (overflowed or _OVERFLOW.search(body)):
        return _overflow(said, body, prompt, profile)
    unsupported = isinstance(error, provider.UserError) or (
        _SCHEMA.search(body) and (rejected or status in (500, 501))
    )
    if sent_schema and unsupported:
        return CallError(said, "adapt", correction={"takes_schema": False})
    if not rejected:
        return CallError(said, "wait", retry_after=getattr(error, "retry_after", None))
    if isinstance(error, provider.ModelNotFoundError) or _NO_MODEL.search(body):
        return CallError(f"{said} {_model_advice(ref)}", "halt")
    longest = _LONGEST_REPLY.search(body)
    if longest and int(longest[1]) < (profile.longest_reply or profile.window):
        return CallError(said, "adapt", correction={"longest_reply": int(longest[1])})
    if "max_completion_tokens" in body and profile.takes_max_tokens:
        return CallError(said, "adapt", correction={"takes_max_tokens": False})
    if sent_schema:  # Many servers reject a schema without naming it as the cause.
        return CallError(said, "adapt", correction={"takes_schema": False})
    if streamed:
        return CallError(said, "adapt", correction={"streams": False})
    return CallError(f"{said} Change what it objects to, or choose another --model.", "halt")


def _was_connected(error: BaseException | None) -> bool:
    while error is not None:
        if isinstance(error, httpx2.ConnectError | httpx2.ConnectTimeout):
            return False
        error = error.__cause__
    return True


def without_key(text: str, key: str | None) -> str:
    """Hide the key. One of a few letters is a placeholder, and hiding it would garble the text."""
    return text.replace(key, "[key]") if key and len(key) >= 8 else text


def _provider_message(error: Exception) -> str:
    found = getattr(error, "body", None)
    while isinstance(found, dict) and (
        inner := found.get("error") or found.get("message") or found.get("detail")
    ):
        found = inner
    if found:
        return str(found)
    cause: BaseException = error
    while cause.__cause__ and str(cause.__cause__):
        cause = cause.__cause__
    return str(cause) or type(cause).__name__


def _model_advice(ref: ModelRef) -> str:
    if ref.provider == "ollama":
        return f"Fetch it with `ollama pull {ref.model}`, or correct --model."
    if ref.base_url:
        return "Check the name given to --model, and --base-url, which usually ends in /v1."
    return "Check the name given to --model."


def _overflow(said: str, body: str, prompt: Prompt, profile: Profile) -> CallError:
    stated = _STATED_WINDOW.search(body)
    window = int(stated[1]) if stated else profile.window
    if window >= profile.window:
        # No smaller window was named, so this text counts for more tokens than estimated.
        window = min(profile.window, prompt.tokens + prompt.reply_tokens) * 3 // 4
    if window < _SMALLEST_WINDOW:
        return CallError(f"{said} Choose a model with a larger context window.", "halt")
    return CallError(said, "adapt", correction={"window": window})
