"""The one way that HTML templates are loaded, so that none can go without escaping."""

from collections.abc import Sequence

from jinja2 import ChoiceLoader, Environment, PackageLoader, PrefixLoader, StrictUndefined


def escaping_environment(package: str, features: Sequence[str] = ()) -> Environment:
    """The template `people/mail.html` is `mail.html` of the subpackage `people`."""
    own = PrefixLoader({name: PackageLoader(f"{package}.{name}") for name in features})
    return Environment(
        loader=ChoiceLoader([own, PackageLoader(package)]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
