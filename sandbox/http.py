"""Requests, responses and routes."""

import json
import re
import string
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from email.message import Message
from functools import cached_property
from typing import Any
from urllib.parse import parse_qsl, quote, unquote

Json = dict[str, Any]


@dataclass
class Request:
    method: str
    path: str
    query_string: str = ""
    headers: Message = field(default_factory=Message, repr=False)
    body: bytes = b""
    status: int | None = None  # What was answered; None while in flight, and if the connection was dropped.

    @cached_property
    def query(self) -> dict[str, str]:
        return dict(parse_qsl(self.query_string, keep_blank_values=True))

    @cached_property
    def form(self) -> dict[str, str]:
        if self.headers.get_content_type() != "application/x-www-form-urlencoded":
            return {}
        return dict(parse_qsl(self.body.decode(errors="replace"), keep_blank_values=True))

    @property
    def params(self) -> dict[str, str]:
        """The query and the form together, flat, as they were sent."""
        return self.query | self.form

    def json(self) -> Any:
        try:
            return json.loads(self.body)
        except ValueError:
            raise Refusal(Response.json({"message": "The body is not JSON."}, 400)) from None


@dataclass(frozen=True)
class Response:
    status: int = 200
    body: bytes = b""
    headers: dict[str, str] = field(default_factory=dict)

    @classmethod
    def json(cls, data: object, status: int = 200, headers: dict[str, str] | None = None) -> "Response":
        return cls(status, json.dumps(data).encode(), {"Content-Type": "application/json", **(headers or {})})

    @classmethod
    def html(cls, markup: str, status: int = 200) -> "Response":
        return cls(status, markup.encode(), {"Content-Type": "text/html; charset=utf-8"})

    @classmethod
    def text(cls, text: str, status: int = 200) -> "Response":
        return cls(status, text.encode(), {"Content-Type": "text/plain; charset=utf-8"})

    @classmethod
    def redirect(cls, location: str) -> "Response":
        return cls(303, headers={"Location": quote(location, safe=string.punctuation)})


class Refusal(Exception):
    """Raised anywhere under a handler to answer at once."""

    def __init__(self, response: Response) -> None:
        super().__init__(response.body.decode())
        self.response = response


Handler = Callable[..., Response]
Route = tuple[str, str, Handler]
"""Method, path and handler. Each `{name}` in the path is one segment: `handler(request, name=...)`."""


class Router:
    def __init__(self, routes: Iterable[Route] = ()) -> None:
        self._routes = [
            (route, re.compile(re.sub(r"\\\{(\w+)\\\}", r"(?P<\1>[^/]+)", re.escape(route[1]))))
            for route in routes
        ]

    def __iter__(self) -> Iterator[Route]:
        return (route for route, _ in self._routes)

    def __call__(self, request: Request) -> Response:
        for (method, _, handler), pattern in self._routes:
            if method == request.method and (match := pattern.fullmatch(request.path)):
                try:
                    return handler(
                        request, **{name: unquote(part) for name, part in match.groupdict().items()}
                    )
                except Refusal as refusal:
                    return refusal.response
        return error(404, f"Unrecognized request URL ({request.method}: {request.path}).")


def error(status: int, message: str, headers: dict[str, str] | None = None, **details: str) -> Response:
    """An error in Stripe's shape, which also serves where no service has a say in it."""
    kind = "api_error" if status >= 500 else "invalid_request_error"
    return Response.json({"error": {"type": kind, "message": message, **details}}, status, headers)
