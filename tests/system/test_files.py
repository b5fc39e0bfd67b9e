"""Whole or absent files, and the clearing of what a killed writer left."""

import errno
import os
import subprocess
import sys
import time

import pytest

from lpp_gplvm.files import atomic_path, atomic_paths

WRITER = """
import socket, sys
from lpp_gplvm.files import atomic_path
if sys.argv[1:]:
    socket.gethostname = lambda: sys.argv[1]
with atomic_path("slow.txt") as scratch:
    scratch.write_text("slow")
    print(flush=True)
    input()
"""


def start_writer(folder, *host):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    writer = subprocess.Popen([sys.executable, "-c", WRITER, *host], cwd=folder, **pipes)
    writer.stdout.readline()
    return writer


def kill(writer):
    writer.kill()
    writer.communicate()


def leftovers_after_a_write(folder):
    with atomic_path(folder / "quick.txt") as scratch:
        scratch.write_text("quick")
    return sorted(path.name for path in folder.glob(".partial-*"))


def age(folder, days):
    then = time.time() - days * 24 * 3600
    for path in folder.rglob("*"):
        os.utime(path, (then, then))


def test_a_killed_writers_files_go_and_a_live_ones_stay_however_old(tmp_path):
    live = start_writer(tmp_path)
    age(tmp_path, 30)
    (its_folder,) = leftovers_after_a_write(tmp_path)
    kill(start_writer(tmp_path))
    assert len(list(tmp_path.iterdir())) == 3
    assert leftovers_after_a_write(tmp_path) == [its_folder]
    live.communicate(b"\n")
    assert {it.name: it.read_text() for it in tmp_path.iterdir()} == {
        "slow.txt": "slow",
        "quick.txt": "quick",
    }


@pytest.mark.parametrize("why", ["another host", "no locks"])
def test_where_a_lock_cannot_tell_leftovers_go_after_a_week(tmp_path, monkeypatch, why):
    if why == "no locks":
        monkeypatch.setitem(sys.modules, "fcntl", None)
    kill(start_writer(tmp_path, *["elsewhere"] * (why == "another host")))
    age(tmp_path, 6)
    assert leftovers_after_a_write(tmp_path)
    age(tmp_path, 8)
    assert not leftovers_after_a_write(tmp_path)


def test_a_users_files_of_like_names_stay(tmp_path):
    (tmp_path / ".partial-0123456789ab").mkdir()
    (tmp_path / ".partial-0123456789ab/notes.txt").write_text("mine")
    (tmp_path / ".partial-results.csv").write_text("mine")
    age(tmp_path, 30)
    assert len(leftovers_after_a_write(tmp_path)) == 2
    assert (tmp_path / ".partial-0123456789ab/notes.txt").read_text() == "mine"


def test_a_failure_keeps_the_old_file_and_names_it(tmp_path):
    target = tmp_path / "old.txt"
    target.write_text("old")
    with pytest.raises(OSError, match=r"No space left: .*old\.txt"), atomic_path(target) as scratch:
        scratch.write_text("new")
        raise OSError(errno.ENOSPC, "No space left")
    assert {it.name: it.read_text() for it in tmp_path.iterdir()} == {"old.txt": "old"}


def test_several_files_and_their_folders_appear_together_or_not_at_all(tmp_path):
    targets = [tmp_path / "a/b/one.txt", tmp_path / "c/one.txt"]
    with pytest.raises(FileNotFoundError) as failure, atomic_paths(targets, True) as scratch:
        scratch[0].write_text("0")
    assert failure.value.filename == str(targets[1])
    assert not list(tmp_path.iterdir())
    with atomic_paths(targets, make_folders=True) as scratch:
        for number, path in enumerate(scratch):
            path.write_text(str(number))
    assert [target.read_text() for target in targets] == ["0", "1"]
    assert sorted(it.name for it in tmp_path.iterdir()) == ["a", "c"]
