import io
import json
import logging

import pytest
import structlog

from config import logs


@pytest.fixture
def written():
    handler = logging.StreamHandler(io.StringIO())
    handler.setFormatter(logs.JsonLines())
    logging.root.addHandler(handler)
    yield handler.stream.getvalue
    logging.root.removeHandler(handler)


def test_a_request_is_logged_as_json_with_an_id_and_without_a_private_links_token(db, client, written):
    client.get("/private/Zk3-unguessable/?next=%2Fprivate%2FZk3-unguessable%2F")
    line = json.loads(written().splitlines()[-1])
    assert line["request_id"]
    assert line["request"].startswith("GET /private/[hidden]/")
    assert "unguessable" not in written()


def test_a_traceback_shows_no_local_variable_and_no_stripe_key(written):
    auth_code = "".join(["open", "sesame"])
    try:
        raise ValueError(f"Invalid API Key: sk_test_{len(auth_code)}abc")
    except ValueError:
        structlog.get_logger("test").exception("failed")
    assert "ValueError: Invalid API Key: sk_test_[hidden]" in json.loads(written())["exception"]
    assert auth_code not in written()


@pytest.mark.parametrize("library", ["stripe", "httpx", "urllib3.connectionpool"])
def test_http_libraries_do_not_log_their_requests(library, written):
    logging.getLogger(library).info("POST with a body")
    assert written() == ""


def test_a_librarys_line_has_the_context_and_the_traceback_and_no_secret(written):
    with structlog.contextvars.bound_contextvars(job="a job"):
        logging.getLogger("library").error("refused %s", "whsec_abc", exc_info=ValueError("why"))
    line = json.loads(written())
    assert line.pop("timestamp").endswith("Z")
    said = {"event": "refused whsec_[hidden]", "exception": "ValueError: why"}
    assert line == {**said, "job": "a job", "level": "error", "logger": "library"}
