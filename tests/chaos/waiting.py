import asyncio

from django.db import connections


async def until(condition, pause=0.2, in_thread=False):
    """Give the condition's first true answer. The run's deadline bounds the wait."""
    while not (answer := await off_loop(condition) if in_thread else condition()):
        await asyncio.sleep(pause)
    return answer


async def off_loop(function, *arguments):
    """For what blocks or uses the database. No connection is kept, since the next crash would break it."""

    def call():
        try:
            return function(*arguments)
        finally:
            connections.close_all()

    return await asyncio.to_thread(call)
