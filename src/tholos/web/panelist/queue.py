"""Whole pages take turns, once their bodies are in.

Were they all to queue for the run's mirror, the quick saves of those who are typing would wait
behind them.
"""

import asyncio
from collections.abc import AsyncIterator

from fastapi import Depends, Request

from tholos.web.panelist.fields import Fields

_AT_ONCE = 2


async def _in_turn(request: Request, fields: Fields) -> AsyncIterator[None]:
    state = request.app.state
    if not hasattr(state, "turns"):
        state.turns = asyncio.Semaphore(_AT_ONCE)
    async with state.turns:
        yield


IN_TURN = Depends(_in_turn, scope="function")
