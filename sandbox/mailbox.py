"""An SMTP server that keeps every message, and a page that shows them."""

import asyncio
import email
import email.policy
import re
import socket
import threading
import time
from concurrent.futures import Future
from dataclasses import dataclass
from email.message import Message
from html import escape
from typing import Literal

from aiosmtpd.smtp import SMTP, Envelope, Session

from sandbox.http import Request, Response, Route
from sandbox.layout import moment, page
from sandbox.listener import LOOPBACK

SHOWN = 100
LINK = re.compile(r"""(https?://[^\s<>"]*[^\s<>".,;:!?)])""")


@dataclass(frozen=True)
class Mail:
    to: list[str]
    subject: str
    body: str
    message_id: str
    received: float
    raw: bytes


class Mailbox:
    def __init__(self, port: int) -> None:
        self._socket = socket.create_server((LOOPBACK, port))
        self.port: int = self._socket.getsockname()[1]
        self.url = f"smtp://{LOOPBACK}:{self.port}"
        self.routes: list[Route] = [("GET", "/mailbox/", self._page)]
        self._stopped: Future[None] = Future()
        self._thread = threading.Thread(target=lambda: asyncio.run(self._serve()), daemon=True)
        self.reset()

    def reset(self) -> None:
        self.state: list[Mail] = []
        self.refusals: dict[str, str] = {}
        self.hangs = False
        self.attempts = 0

    def refuse(
        self, command: Literal["MAIL", "RCPT", "DATA"], reply: str = "550 5.7.1 Not accepted."
    ) -> None:
        """Answer this command so, until `refusals` is cleared."""
        self.refusals[command] = reply

    @property
    def messages(self) -> list[Mail]:
        """Oldest first."""
        return list(self.state)

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        self._stopped.set_result(None)
        self._thread.join()

    async def handle_MAIL(
        self, server: SMTP, session: Session, envelope: Envelope, address: str, options: list[str]
    ) -> str:
        self.attempts += 1
        while self.hangs:
            await asyncio.sleep(0.1)
        if "MAIL" not in self.refusals:
            envelope.mail_from = address
        return self.refusals.get("MAIL", "250 OK")

    async def handle_RCPT(
        self, server: SMTP, session: Session, envelope: Envelope, address: str, options: list[str]
    ) -> str:
        if "RCPT" not in self.refusals:
            envelope.rcpt_tos.append(address)
        return self.refusals.get("RCPT", "250 OK")

    async def handle_DATA(self, server: SMTP, session: Session, envelope: Envelope) -> str:
        if "DATA" in self.refusals:
            return self.refusals["DATA"]
        raw = envelope.original_content or b""
        message = email.message_from_bytes(raw)
        subject = str(email.policy.default.header_fetch_parse("Subject", message.get("Subject", "")))
        body, message_id = _text_of(message), message.get("Message-ID", "").strip()
        self.state.append(Mail(list(envelope.rcpt_tos), subject, body, message_id, time.time(), raw))
        return "250 OK"

    async def _serve(self) -> None:
        server = await asyncio.get_running_loop().create_server(
            lambda: SMTP(self, hostname="sandbox", enable_SMTPUTF8=True), sock=self._socket
        )
        await asyncio.wrap_future(self._stopped)
        server.close()

    def _page(self, request: Request) -> Response:
        cards = "".join(map(_card, reversed(self.state[-SHOWN:]))) or '<p class="card">No mail yet.</p>'
        intro = f'The last {SHOWN} messages from the shop, newest first. <a href="/mailbox/">Refresh</a>'
        return page("Mailbox", f'<p class="muted">{intro}</p>{cards}')


def _text_of(message: Message) -> str:
    """Its first text. The newer `EmailMessage` would parse every header many times over to find it."""
    for part in message.walk():
        if part.get_content_maintype() == "text" and isinstance(text := part.get_payload(decode=True), bytes):
            return text.decode(part.get_content_charset("ascii"), "replace").replace("\r\n", "\n")
    return ""


def _card(mail: Mail) -> str:
    pieces = enumerate(map(escape, LINK.split(mail.body.strip())))
    body = "".join(f'<a href="{text}">{text}</a>' if index % 2 else text for index, text in pieces)
    return f"""<article class="card"><h2>{escape(mail.subject)}</h2>
<p class="muted">To {escape(", ".join(mail.to))} · {moment(mail.received)}</p><pre>{body}</pre></article>"""
