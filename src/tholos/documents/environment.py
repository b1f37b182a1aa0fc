"""The one way that HTML templates are loaded, so that none can go without escaping."""

from jinja2 import Environment, PackageLoader, StrictUndefined


def escaping_environment(package: str) -> Environment:
    return Environment(
        loader=PackageLoader(package),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
