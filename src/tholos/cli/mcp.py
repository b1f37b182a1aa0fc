"""The command `tholos mcp`."""

from importlib.util import find_spec
from typing import Annotated

from tholos.cli import flags
from tholos.errors import InputError


def command(
    model: Annotated[str | None, flags.option("M", "The default model.")] = None,
    base_url: flags.BaseUrl = None,
    max_cost: Annotated[
        float | None, flags.option("USD", "The most that any one run may cost.")
    ] = None,
    max_tokens: Annotated[
        int | None, flags.option("N", "The most tokens that any one run may use.")
    ] = None,
    no_embeddings: flags.NoEmbeddings = False,
) -> None:
    """Offer Delphi studies and debates to a chat assistant, over standard input and output."""
    if find_spec("mcp") is None:
        raise InputError("tholos mcp needs the MCP SDK. Install it: pip install 'mcp>=2.4,<3'")
    from tholos.mcp.server import serve

    options = {"model": model, "base_url": base_url, "embeddings": not no_embeddings}
    serve(options | {"max_cost": max_cost, "max_tokens": max_tokens})
