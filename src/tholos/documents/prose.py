"""A model's Markdown as HTML. It can hold no script, link or image of the model's own."""

from markdown_it import MarkdownIt
from markupsafe import Markup

# Only these rules are on, so HTML, links and images are shown as the text they are.
_MARKDOWN = MarkdownIt("zero", {"breaks": True}).enable(
    ["emphasis", "list", "newline", "backticks", "fence", "escape", "blockquote"]
)


def prose(text: str) -> Markup:
    return Markup(_MARKDOWN.render(text))
