from pathlib import Path

import pytest

from config.local.ports import LOOPBACK, require_free
from config.process_types import answers
from sandbox.server import Sandbox
from tests.config.commands import background, eventually, family

pytestmark = pytest.mark.slow


def start_of_stack(pid):
    """Each new program gets another, and a fork keeps its parent's."""
    return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[25]


def test_web_workers_are_forked_from_the_loaded_shop(db, settings, tmp_path):
    """It rests on a private setting of Granian's, which an upgrade could silently drop."""
    port = require_free(LOOPBACK, 0)
    with Sandbox() as sandbox:
        variables = {
            "DATABASE_URL": settings.DATA_FOLDER.database_url,
            "REDIS_URL": f"unix://{tmp_path}/down.sock",
            "STRIPE_API_BASE": sandbox.url,
            "STRIPE_SECRET_KEY": "sk_test_serve",
            "STRIPE_WEBHOOK_SECRET": "whsec_serve",
        }
        with background(tmp_path, "serve", "--port", port, "--only", "web", **variables) as serve:
            eventually(lambda: answers(f"http://{LOOPBACK}:{port}/readyz") and len(family(serve.pid)) >= 4)
            assert {start_of_stack(pid) for pid in family(serve.pid)} == {start_of_stack(serve.pid)}
    assert serve.returncode == 0
