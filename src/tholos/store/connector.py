"""Run procrastinate's queries in a transaction of the store's.

A job so changes in the same commit as its run and its worker, and needs no second pool. Like all
the store's queries these block, so awaiting one never lets another task in.
"""

from typing import Any, LiteralString

from procrastinate.connector import BaseConnector
from procrastinate.manager import JobManager
from psycopg import Cursor
from psycopg.rows import dict_row
from psycopg.types.json import Jsonb
from sqlalchemy import Connection


def jobs_in(connection: Connection) -> JobManager:
    return JobManager(_InTransaction(connection))


class _InTransaction(BaseConnector):
    def __init__(self, connection: Connection) -> None:
        self._driver: Any = connection.connection.driver_connection

    def get_sync_connector(self) -> BaseConnector:
        return self

    def execute_query_all(self, query: LiteralString, **arguments: Any) -> list[dict[str, Any]]:
        values = {name: _adapted(value) for name, value in arguments.items()}
        with Cursor(self._driver, row_factory=dict_row) as cursor:
            return cursor.execute(query, values).fetchall()

    async def execute_query_async(self, query: LiteralString, **arguments: Any) -> None:
        self.execute_query_all(query, **arguments)

    async def execute_query_one_async(
        self, query: LiteralString, **arguments: Any
    ) -> dict[str, Any]:
        return self.execute_query_all(query, **arguments)[0]

    async def execute_query_all_async(
        self, query: LiteralString, **arguments: Any
    ) -> list[dict[str, Any]]:
        return self.execute_query_all(query, **arguments)


def _adapted(value: object) -> object:
    if isinstance(value, dict):
        return Jsonb(value)
    if isinstance(value, list):
        return list(map(_adapted, value))
    return tuple(map(_adapted, value)) if isinstance(value, tuple) else value
