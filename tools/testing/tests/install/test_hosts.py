# SPDX-License-Identifier: GPL-2.0
"""make run and make test from a clone, on clean hosts that are left clean.

Each host is a root in a namespace.  The two share a cache that starts empty,
but for the second the Debian 13 root is made again.
"""

import os
import re
import shutil
import subprocess

import pytest

from harness import REPO
from iblab import debian
from iblab.host import run, run_long

pytestmark = [pytest.mark.slow, pytest.mark.guest]

USER = ("unshare", "--map-user=1000", "--map-group=1000")
# A chroot could make no user namespace.
ENTER = """
    mount --rbind "$0" "$0"
    for folder in dev proc sys; do mount --rbind /$folder "$0/$folder"; done
    mount --bind "$1" "$0/home/cache"
    cd "$0"; pivot_root . mnt; umount --lazy /mnt; shift
    cd /home/ibstack
    exec env -i PATH=/usr/sbin:/usr/bin HOME=/home \\
        XDG_CACHE_HOME=/home/cache "$@"
"""
NEVER = re.compile("linux-|initramfs|dracut|systemd$|systemd-sysv|udev$|init$"
                   "|qemu|gcc-[0-9]+$|make$")


class Host:
    def __init__(self, folder, suite, cache):
        self.folder, self.cache = folder, cache
        run_long(f"making a host of {suite}", folder.with_name("log"),
                 REPO / "scripts/bootstrap", "--variant=apt",
                 "--include=make,mount", "--skip=cleanup/apt/lists", suite,
                 folder, *(line.replace(debian.SUITE, suite)
                           for line in debian.sources()))
        (folder / "home/cache").mkdir()
        clone(folder / "home/ibstack")

    def run(self, *command, as_root):
        enter = ([REPO / "scripts/fake-root"] if as_root
                 else ["unshare", "--map-root-user", "--mount"])
        done = subprocess.run(
            [*enter, "sh", "-ec", ENTER, self.folder, self.cache,
             *USER * (not as_root), *command], text=True,
            stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT)
        return done.returncode, done.stdout

    def packages(self):
        return dict(map(str.split, run(
            "dpkg-query", f"--admindir={self.folder}/var/lib/dpkg", "--show"
        ).splitlines()))


def clone(folder):
    """With the changes that are not committed yet"""
    for name in run("git", "-C", REPO, "ls-files", "--cached", "--others",
                    "--exclude-standard").splitlines():
        if os.path.exists(REPO / name):
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(REPO / name, folder / name)


@pytest.fixture(scope="module")
def cache(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cache")
    yield folder
    shutil.rmtree(folder)


@pytest.mark.parametrize("suite, as_root", [("bookworm", False),
                                            ("trixie", True)],
                         ids=["debian-12-user", "debian-13-root"])
def test_two_commands_work_and_leave_the_host_alone(tmp_path, cache, suite,
                                                    as_root):
    shutil.rmtree(cache / "ibstack/debian-13", ignore_errors=True)
    host = Host(tmp_path / "host", suite, cache)
    before = host.packages()

    if not as_root:
        status, output = host.run("make", "run", as_root=False)
        assert status and host.packages() == before
        advice, = re.findall("as root, run: (.*)", output)
        assert not host.run(*advice.split(), "--yes", as_root=True)[0]
    status, output = host.run("make", "run", as_root=as_root)
    assert not status, output
    assert "the backing file holds the same data" in output
    assert ("installing mmdebstrap on this host" in output) == as_root
    after_run = host.packages()

    status, output = host.run("make", "test", as_root=as_root)
    assert not status, output
    assert re.search(r"\n\d+ passed, 0 failed\n$", output)
    assert host.packages() == after_run
    assert before.items() <= after_run.items()
    added = after_run.keys() - before.keys()
    print(f"{suite} gained {' '.join(sorted(added))}")
    assert "mmdebstrap" in added and not any(map(NEVER.match, added))
    shutil.rmtree(host.folder)
