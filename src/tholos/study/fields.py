"""The kinds of value that a study's fields hold."""

import re
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from tholos.text.plain import clean, one_line


def not_blank(text: str) -> str:
    if not text:
        raise ValueError("must not be empty")
    return text


def _not_a_boolean(value: Any) -> Any:
    if isinstance(value, bool):
        raise ValueError("must be a number")
    return value


def _email_address(text: str) -> str:
    """Accept only a simple e-mail address, since it goes into a mail's headers."""
    address = one_line(text).removeprefix("mailto:")
    if len(address) > 254 or not re.fullmatch(
        r"[\w.!#$%&'*+/=?^`{|}~-]+@[\w-]+(\.[\w-]+)*", address
    ):
        raise ValueError("must be one address, such as ada@example.org")
    return address


def as_list(value: Any) -> Any:
    return [value] if isinstance(value, str) else value


def short_for(field: str) -> BeforeValidator:
    return BeforeValidator(lambda value: {field: value} if isinstance(value, str) else value)


Line = Annotated[str, Field(max_length=1000), AfterValidator(one_line), AfterValidator(not_blank)]
Passage = Annotated[str, Field(max_length=100_000), AfterValidator(clean)]
Email = Annotated[str, AfterValidator(_email_address)]
Whole = Annotated[int, BeforeValidator(_not_a_boolean)]
Number = Annotated[float, BeforeValidator(_not_a_boolean), Field(allow_inf_nan=False)]


class Declared(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True)

    @model_validator(mode="before")
    @classmethod
    def _blank_is_unset(cls, data: Any) -> Any:
        if isinstance(data, dict):
            return {key: value for key, value in data.items() if value is not None}
        return data
