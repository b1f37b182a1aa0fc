"""Keep tokens out of the server's output. An exception's text may quote anything it met."""

import logging
import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from urllib.parse import quote_plus

_IN_AN_ADDRESS = r"(?<=/p/)[\w-]+|(?<=token=)[\w%.~-]+"
# This matches `people.new_token`. Asking for a capital spares the long names in a traceback.
_BARE = r"(?<![\w-])(?=[\w-]*[A-Z])[\w-]{32}(?![\w-])"


class _Redacting(logging.Formatter):
    def __init__(self, token: str) -> None:
        super().__init__("%(levelname)s: %(message)s")
        owners = map(re.escape, (token, quote_plus(token)))
        self._tokens = re.compile("|".join([*owners, _IN_AN_ADDRESS, _BARE]), re.ASCII)

    def format(self, record: logging.LogRecord) -> str:
        return self._tokens.sub("[token]", super().format(record))


@contextmanager
def logging_without_tokens(owners_token: str) -> Iterator[None]:
    """Send every library's warnings and errors to standard error, with tokens blanked."""
    handler = logging.StreamHandler()
    handler.setFormatter(_Redacting(owners_token))
    logging.root.addHandler(handler)
    usual, threading.excepthook = threading.excepthook, _log_thread_fault
    try:
        yield
    finally:
        threading.excepthook = usual
        logging.root.removeHandler(handler)


def _log_thread_fault(fault: threading.ExceptHookArgs) -> None:
    logging.getLogger(__name__).error("A background task met a bug", exc_info=fault.exc_value)
