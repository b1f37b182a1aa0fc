"""One self-contained page. It runs no script and loads nothing, whatever a model wrote."""

from collections.abc import Sequence
from functools import cache
from typing import Any

from jinja2 import Environment
from markupsafe import Markup

from tholos.documents.blocks import Block, Document
from tholos.documents.charts import ink_on, lanes
from tholos.documents.environment import escaping_environment
from tholos.documents.prose import prose
from tholos.text.plain import count


def render_blocks(blocks: Sequence[Block]) -> Markup:
    """For blocks that are about no one run."""
    macros: Any = environment().get_template("blocks.html").make_module()
    return Markup(macros.render(blocks))


def page(document: Document, body: Markup) -> str:
    return environment().get_template("page.html").render(document=document, body=body)


@cache
def environment() -> Environment:
    loaded = escaping_environment("tholos.documents")
    loaded.filters |= {
        "markdown": prose,
        "counted": count,
        "kind": lambda block: type(block).__name__,
        "across": lambda share: f"{100 * share:.4g}%",
        "ink": ink_on,
        "lanes": lanes,
    }
    return loaded
