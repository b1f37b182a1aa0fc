"""What the server keeps in memory for the runs that were last in use."""

from collections import OrderedDict
from collections.abc import Callable
from threading import Lock
from typing import Generic, TypeVar

_Value = TypeVar("_Value")


class Kept(Generic[_Value]):
    """Unlike `lru_cache`, it makes one value for two requests that come at once."""

    def __init__(self, most: int) -> None:
        self._most = most
        self._values: OrderedDict[str, _Value] = OrderedDict()
        self._lock = Lock()

    def get(self, id: str, make: Callable[[], _Value]) -> _Value:
        with self._lock:
            if id not in self._values:
                self._values[id] = make()
            self._values.move_to_end(id)
            if len(self._values) > self._most:
                self._values.popitem(last=False)
            return self._values[id]

    def forget(self, id: str) -> None:
        with self._lock:
            self._values.pop(id, None)
