"""Run a command, and write down its own time and the peak memory. Start-up would hide how the time grows."""

import json
import re
import sys
import time
from pathlib import Path

import django
from django.core.management import call_command
from django.urls import get_resolver

if __name__ == "__main__":
    result, *arguments = sys.argv[1:]
    django.setup()
    get_resolver().check()
    began = time.perf_counter()
    call_command(*arguments)
    taken = time.perf_counter() - began
    peak = re.findall(r"VmHWM:\s+(\d+) kB", Path("/proc/self/status").read_text())[0]
    Path(result).write_text(json.dumps([taken, int(peak) * 1024 / 1e6]))
