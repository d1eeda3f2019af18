from collections.abc import Iterator

from django.contrib.messages.storage.base import Message
from django.contrib.messages.storage.fallback import FallbackStorage


class EachMessageOnce(FallbackStorage):
    """A double click can leave its message twice, which would read as if the thing was done twice."""

    def __iter__(self) -> Iterator[Message]:
        return iter({(message.level, str(message)): message for message in super().__iter__()}.values())
