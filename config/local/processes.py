"""What every process that we start has in common."""

import ctypes
import multiprocessing
import os
import signal
import sys
from pathlib import Path

PR_SET_PDEATHSIG = 1
SOURCE_ROOT = Path(__file__).resolve().parents[2]


def end_with_parent(signum: signal.Signals) -> None:
    """Have Linux signal this process when its parent ends, even by SIGKILL."""
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, signum)


def die_with_supervisor() -> None:
    """For a child of `multiprocessing`, whose parent may have ended while it was starting."""
    end_with_parent(signal.SIGKILL)
    parent = multiprocessing.parent_process()
    if parent and os.getppid() != parent.pid:
        signal.raise_signal(signal.SIGKILL)


def python_module(module: str, *arguments: object) -> tuple[list[str], dict[str, str]]:
    """The command and environment that run one of our modules, whatever the current folder holds."""
    search_path = os.pathsep.join(filter(None, [str(SOURCE_ROOT), os.environ.get("PYTHONPATH")]))
    command = [sys.executable, "-P", "-m", module, *map(str, arguments)]
    return command, {**os.environ, "PYTHONPATH": search_path}
