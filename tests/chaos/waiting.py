import asyncio
from concurrent.futures import ThreadPoolExecutor

from django.db import InterfaceError, OperationalError, connection

_reader = ThreadPoolExecutor(1)


async def until(condition, pause=0.2, in_thread=False):
    """Give the condition's first true answer. The run's deadline bounds the wait."""
    while not (answer := await asyncio.to_thread(condition) if in_thread else condition()):
        await asyncio.sleep(pause)
    return answer


async def patiently(pause=1, longest=30):
    """For `async for`: try now, and then ever less often."""
    while True:
        yield
        await asyncio.sleep(pause)
        pause = min(pause * 2, longest)


async def from_database(query):
    """Give the query's answer, once PostgreSQL is there to give one."""

    def ask():
        try:
            return query()
        except (OperationalError, InterfaceError):
            connection.close()
            raise

    while True:
        try:
            return await asyncio.get_running_loop().run_in_executor(_reader, ask)
        except (OperationalError, InterfaceError):
            await asyncio.sleep(0.5)
