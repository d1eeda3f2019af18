"""deploy/domainseal-admin, run from a folder that only root can enter.

Tests have no systemd. Its stand-in does what systemd.exec(5) says: it becomes the user, then enters the
folder, and expands variables in the arguments. `nobody` plays the service's user.
"""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

WRAPPER = Path(__file__).parents[2] / "deploy" / "domainseal-admin"
SYSTEMD_RUN = f"""#!{sys.executable}
import json, os, pwd, re, sys

start = sys.argv.index("/opt/domainseal/bin/domainseal")
options = sys.argv[1:start]
arguments = [re.sub(r"\\$(\\$)|\\$\\{{\\w+\\}}", r"\\1", each) for each in sys.argv[start + 1 :]]
folder = os.getcwd() if "--same-dir" in options else "/"
os.setuid(pwd.getpwnam("nobody").pw_uid)
os.chdir(folder)
files = {{each: open(each).read() for each in arguments if each.endswith(".csv")}}
print(json.dumps(dict(options=options, arguments=arguments, files=files)))
sys.exit(3 if "fail" in arguments else 0)
"""

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(os.geteuid() != 0, reason="Only root can become another user"),
]


@pytest.fixture
def home(tmp_path):
    tmp_path.chmod(0o700)
    (tmp_path / "my names.csv").write_text("harbor.example,1500")
    (tmp_path / "my names.csv").chmod(0o600)
    stand_ins = {"systemd-run": SYSTEMD_RUN, "chown": f'#!/bin/sh\n{shutil.which("chown")} nobody "$2"'}
    for name, script in stand_ins.items():
        (tmp_path / name).write_text(script)
        (tmp_path / name).chmod(0o700)
    return tmp_path


def run(home, *arguments, status=0):
    path = f"{home}{os.pathsep}{os.environ['PATH']}"
    done = subprocess.run(["bash", WRAPPER, *arguments], cwd=home, env={"PATH": path}, capture_output=True)
    assert done.returncode == status, done.stderr
    return json.loads(done.stdout)


def test_a_command_runs_in_the_services_folder_which_is_made_if_the_service_never_ran(home):
    options = set(run(home, "doctor")["options"])
    assert {"--working-directory=/var/lib/domainseal", "--property=StateDirectory=domainseal"} <= options


def test_arguments_arrive_as_typed_and_the_status_comes_back(home):
    typed = ["fail", "", "Price in ${USD}=price", "$$", "a b"]
    assert run(home, *typed, status=3)["arguments"] == typed


@pytest.mark.parametrize("folder", ["", "./", "{home}/"])
def test_a_file_that_only_root_can_read_is_imported_and_no_copy_is_left(home, folder):
    (home / "namecom").touch()
    ran = run(home, "import_domains", "--account", "namecom", folder.format(home=home) + "my names.csv")
    ((copy, content),) = ran["files"].items()
    assert content == "harbor.example,1500"
    assert ran["arguments"] == ["import_domains", "--account", "namecom", copy]
    assert not Path(copy).parent.exists()
