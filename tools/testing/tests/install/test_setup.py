# SPDX-License-Identifier: GPL-2.0
"""What scripts/setup and scripts/in-root say and do on a host."""

import os
import subprocess

import pytest

from harness import REPO
from iblab.host import run

SETUP = REPO / "scripts/setup"


def test_setup_names_an_unknown_group():
    result = subprocess.run([SETUP, "everything"], capture_output=True,
                            text=True)
    assert result.returncode == 1
    assert "unknown group 'everything'" in result.stderr


def test_setup_says_how_to_turn_user_namespaces_on(tmp_path):
    """The limit is lowered for a namespace of the test's own."""
    result = subprocess.run(
        ["unshare", "--map-root-user", "sh", "-ec",
         'echo 0 >/proc/sys/user/max_user_namespaces; exec "$0"', SETUP],
        env=os.environ | {"XDG_CACHE_HOME": str(tmp_path)},
        capture_output=True, text=True)
    assert result.returncode == 1
    assert "as root, run: sysctl user.max_user_namespaces=" in result.stderr


def test_a_change_of_owner_succeeds_and_changes_nothing(tmp_path):
    (tmp_path / "file").touch()
    run(REPO / "scripts/fake-root", "chown", "5:42", tmp_path / "file")
    assert (tmp_path / "file").stat().st_uid == os.getuid()


@pytest.mark.parametrize("user", [0, 1000])
def test_a_command_in_the_root_keeps_its_process_user_and_folder(tmp_path,
                                                                 user):
    with subprocess.Popen(
            ["env", "--unset=IBSTACK_ROOT", "unshare", f"--map-user={user}",
             f"--map-group={user}", REPO / "scripts/in-root", "sh", "-c",
             "echo $$ $(id -u) $PWD; exit 7"], cwd=tmp_path, text=True,
            stdout=subprocess.PIPE) as process:
        assert process.stdout.read().split() == [str(process.pid), str(user),
                                                 str(tmp_path)]
    assert process.returncode == 7
