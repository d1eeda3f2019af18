"""Two receivers of exported purchases: a Standard Webhooks endpoint, and Amplitude's HTTP V2 API."""

import base64
import time
from dataclasses import dataclass, field

from standardwebhooks.webhooks import Webhook, WebhookVerificationError

from sandbox.http import Json, Request, Response, Route

SECRET = "whsec_" + base64.b64encode(b"the sandbox's analytics secret").decode()
MIN_ID_LENGTH = 5


@dataclass
class Receiver:
    """`raw` has every event taken. `counted` leaves out repeats within `window` seconds of a counted one."""

    window: float = 7 * 86_400
    raw: list[Json] = field(default_factory=list)
    counted: list[Json] = field(default_factory=list)
    _counted_at: dict[str, float] = field(default_factory=dict)

    def take(self, event: Json, identity: str | None) -> None:
        self.raw.append(event)
        if identity in self._counted_at and time.time() - self._counted_at[identity] < self.window:
            return
        self.counted.append(event)
        if identity:
            self._counted_at[identity] = time.time()


class Analytics:
    def __init__(self, url: str) -> None:
        self.webhook_url, self.amplitude_url = f"{url}/analytics/webhook", f"{url}/analytics/amplitude"
        self.routes: list[Route] = [
            ("POST", "/analytics/webhook", self._receive_webhook),
            ("POST", "/analytics/amplitude", self._receive_upload),
        ]
        self.reset()

    def reset(self) -> None:
        self.secret = SECRET
        self.state = {"webhook": Receiver(), "amplitude": Receiver()}

    @property
    def webhook(self) -> Receiver:
        return self.state["webhook"]

    @property
    def amplitude(self) -> Receiver:
        return self.state["amplitude"]

    def _receive_webhook(self, request: Request) -> Response:
        try:
            Webhook(self.secret).verify(request.body, dict(request.headers.items()), json_parse=False)
        except WebhookVerificationError as problem:
            return Response.json({"error": str(problem)}, 401)
        self.webhook.take(request.json(), request.headers["webhook-id"])
        return Response.json({"received": True})

    def _receive_upload(self, request: Request) -> Response:
        match request.json():
            case {"api_key": str(key), "events": [_, *_] as events} if key:
                pass
            case _:
                return Response.json({"code": 400, "error": "Request missing required field"}, 400)
        if not all(map(_is_complete, events)):
            return Response.json({"code": 400, "error": "Invalid field values on some events"}, 400)
        for event in events:
            sender = event.get("device_id") or event["user_id"]
            self.amplitude.take(event, f"{sender} {event['insert_id']}" if event.get("insert_id") else None)
        return Response.json(
            {
                "code": 200,
                "events_ingested": len(events),
                "payload_size_bytes": len(request.body),
                "server_upload_time": int(time.time() * 1000),
            }
        )


def _is_complete(event: object) -> bool:
    if not isinstance(event, dict) or not event.get("event_type"):
        return False
    ids = event.get("device_id"), event.get("user_id")
    return any(isinstance(id, str) and len(id) >= MIN_ID_LENGTH for id in ids)
