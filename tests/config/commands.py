"""Running `domainseal` as its user would, in a data folder of the test's own."""

import subprocess
import time
from contextlib import contextmanager
from pathlib import Path

from config.local.processes import python_module


def command(folder, *arguments, **variables):
    """The arguments for `subprocess`, with none of the suite's own settings."""
    line, environment = python_module("manage", *arguments)
    environment = {
        name: value for name, value in environment.items() if not name.startswith(("STRIPE_", "DJANGO_"))
    }
    environment |= {
        "DJANGO_SETTINGS_MODULE": "config.settings",
        "DOMAINSEAL_DATA_DIR": str(folder),
        **variables,
    }
    return {"args": line, "env": environment, "text": True}


def domainseal(folder, *arguments, **variables):
    return subprocess.run(**command(folder, *arguments, **variables), capture_output=True, timeout=180)


def eventually(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.1)
    return result


def is_running(pid):
    try:
        return "(zombie)" not in Path(f"/proc/{pid}/status").read_text()
    except OSError:
        return False


def family(pid):
    """The process and all its descendants."""
    pairs = subprocess.check_output(["ps", "-eo", "pid=,ppid="], text=True).splitlines()
    parents = dict(tuple(map(int, pair.split())) for pair in pairs)
    members = [pid]
    for member in members:
        members += [child for child, parent in parents.items() if parent == member]
    return members


@contextmanager
def background(folder, *arguments, **variables):
    process = subprocess.Popen(**command(folder, *arguments, **variables), stdout=subprocess.PIPE)
    with process:
        try:
            yield process
        finally:
            process.terminate()


def read_until(process, text):
    output = ""
    for line in process.stdout:
        output += line
        if text in line:
            return output
    raise AssertionError(f"It ended without printing {text!r}:\n{output}")
