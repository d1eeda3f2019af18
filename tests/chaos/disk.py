"""A disk of PostgreSQL's own, which can be filled: ext4 in a sparse file, so `fsync` reaches the real one."""

import ctypes
import errno
import os
import shutil
import subprocess
import sys
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

CLONE_NEWNS = 0x20000
# The write-ahead log alone may take one gigabyte.
LEAST_BYTES, BYTES_A_SALE = 2 * 2**30, 300_000


def _run(*command):
    subprocess.run(list(map(str, command)), check=True, capture_output=True)


def _format(image, size, contents):
    _run("truncate", "--size", size, image)
    _run("mkfs.ext4", "-m", 0, "-N", 20_000, "-O", "^has_journal", "-d", contents, image)


@cache
def can_be_had():
    if sys.platform != "linux" or os.geteuid() != 0:
        return False
    with TemporaryDirectory() as folder:
        image, place = Path(folder, "image"), Path(folder, "place")
        place.mkdir()
        try:
            _format(image, 2**25, place)
            _run("unshare", "--mount", "mount", "-o", "loop", image, place)
        except (OSError, subprocess.CalledProcessError):
            return False
    return True


class Disk:
    def __init__(self, folder, sales):
        self._cluster, self._size = folder.cluster, LEAST_BYTES + sales * BYTES_A_SALE
        self._image, self._ballast = folder.path / "disk.ext4", folder.cluster / "ballast"

    @contextmanager
    def mounted(self):
        """Only this thread and what it starts see the mount, so it ends with them, however they end."""
        if ctypes.CDLL(None, use_errno=True).unshare(CLONE_NEWNS):
            raise OSError(ctypes.get_errno(), "unshare")
        _run("mount", "--make-rprivate", "/")
        _format(self._image, self._size, self._cluster)
        _run("mount", "-o", "loop", self._image, self._cluster)
        try:
            yield
        finally:
            self.free()
            _run("cp", "--archive", self._cluster, copy := self._cluster.with_suffix(".copy"))
            _run("umount", "--lazy", self._cluster)
            shutil.rmtree(self._cluster)
            copy.rename(self._cluster)
            self._image.unlink()

    def fill(self):
        """Every free block is claimed and none is written, so the real disk gets no fuller."""
        assert self._cluster.is_mount()
        with self._ballast.open("ab") as ballast:
            try:
                os.posix_fallocate(ballast.fileno(), 0, self._size)
            except OSError as error:
                if error.errno != errno.ENOSPC:
                    raise

    def free(self):
        self._ballast.unlink(missing_ok=True)
