"""The data folder: where it is, and what lives where in it."""

import contextlib
import hashlib
import os
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from urllib.parse import quote

# Unix socket paths end at about 100 bytes, and the socket's own name needs some of them.
LONGEST_SOCKET_FOLDER = 80


def user_data_home() -> Path:
    return Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local" / "share")


@dataclass(frozen=True)
class DataFolder:
    path: Path

    @classmethod
    def from_environment(cls, default_name: str = "domainseal") -> "DataFolder":
        chosen = os.environ.get("DOMAINSEAL_DATA_DIR") or user_data_home() / default_name
        return cls(Path(chosen).expanduser().resolve())

    @property
    def cluster(self) -> Path:
        return self.path / "postgres"

    @property
    def log(self) -> Path:
        return self.path / "services.log"

    @property
    def demo_settings(self) -> Path:
        return self.path / "demo.json"

    @property
    def demo_log(self) -> Path:
        return self.path / "demo.log"

    @property
    def sandbox_state(self) -> Path:
        return self.path / "sandbox.state"

    @property
    def history(self) -> Path:
        """Empty while the demo's history is being made. Then it says when that ended."""
        return self.path / "history"

    @property
    def clock(self) -> Path:
        """How far the demo's clock has been moved on."""
        return self.path / "clock"

    @property
    def shop_marker(self) -> Path:
        """Present once `serve` has run here, which keeps the demo out."""
        return self.path / "served"

    @property
    def web_port(self) -> Path:
        """Where `serve` last ran the web server. Without SITE_URL, that is the shop's address."""
        return self.path / "web-port"

    @property
    def sockets(self) -> Path:
        inside = self.path / "run"
        # The path goes into addresses, where spaces, commas and the like have meanings of their own.
        if len(bytes(inside)) <= LONGEST_SOCKET_FOLDER and quote(str(inside)) == str(inside):
            return inside
        digest = hashlib.sha256(bytes(self.path)).hexdigest()[:16]
        return Path(f"/tmp/domainseal-{digest}")  # noqa: S108 (its owner is checked before use)

    @property
    def database_url(self) -> str:
        return f"postgres://domainseal@/domainseal?host={self.sockets}"

    @property
    def redis_url(self) -> str:
        return f"unix://{self.sockets}/redis.sock"

    def history_ended_at(self) -> datetime | None:
        noted = self.history.read_text() if self.history.exists() else ""
        return datetime.fromisoformat(noted) if noted else None

    def create(self) -> None:
        self.path.mkdir(mode=0o700, parents=True, exist_ok=True)

    def secret(self, name: str, generate: Callable[[], str]) -> str:
        """Return the secret kept under this name. Of several processes that make it at once, one wins."""
        file = self.path / name
        if not file.exists():
            self.create()
            with tempfile.NamedTemporaryFile("w", dir=self.path) as draft:
                draft.write(generate())
                draft.flush()
                os.fsync(draft.fileno())
                with contextlib.suppress(FileExistsError):
                    os.link(draft.name, file)
        return file.read_text()
