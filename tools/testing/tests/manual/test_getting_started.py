# SPDX-License-Identifier: GPL-2.0
"""getting-started.rst, followed to the letter on two machines.

The guests have no network, so the blocks that install packages are checked
and not run.  The guests boot with what those blocks name, and lose the
services that only the other machine's block names.  test_packages.py installs
ibstack's package into a Debian root.  Every other block runs as it stands.
"""

import fnmatch
import hashlib
import random
import re
import shlex
import textwrap
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import pytest

import adapter
import debian_roots
from harness import REPO, wait_for
from iblab import debian, rootfs
from iblab.boot import BOOT_SECONDS

PAGE = (REPO / "Documentation/getting-started.rst").read_text()
LAB_OPTIONS = ("--persistent", "--hca", "arbel", "--ports", "2",
               "--back-to-back")
BLOCK = re.compile(r"^\.\. code:: (sh|text)\n\n((?:    .*\n|\n)+)", re.M)
REBOOT = "systemctl reboot"
# The guests' packages that start something, under the name that installs each
SERVICES = {"opensm": "opensm", "srptools": "srptools",
            "multipath-tools": "multipath-tools",
            "targetcli-fb": "targetcli-fb python3-rtslib-fb"}
DATA = random.Random(0).randbytes(1 << 20)
# srp_daemon looks for targets once a minute.
LOGIN_SECONDS = 300


@dataclass
class Step:
    machine: str
    script: str
    output: str | None = None

    @property
    def packages(self):
        return {name for line in re.findall("apt install (.*)", self.script)
                for name in line.split()}


def read_steps():
    steps = []
    for language, block in BLOCK.findall(PAGE):
        text = textwrap.dedent(block).strip()
        if language == "text":
            steps[-1].output = text
        else:
            machine = re.match("# On the (target|initiator)\n", text)[1]
            steps.append(Step(machine, text))
    return steps


STEPS = read_steps()
INSTALLING = [step for step in STEPS if step.packages]


def test_the_page_is_read_whole():
    assert len(STEPS) == PAGE.count("# On the ")
    assert STEPS[:2] == INSTALLING
    assert [step.machine for step in INSTALLING] == ["target", "initiator"]
    assert f"lab up {' '.join(LAB_OPTIONS)}``" in PAGE


@pytest.mark.slow
def test_the_packages_exist(tmp_path):
    """In the guests, in Debian's archive, or among what `make deb` makes"""
    made = [f"./build/deb/{package.name}"
            for package in debian_roots.build_packages()]
    with debian.archive(tmp_path) as archive:
        in_debian = archive.names("")
    for step in INSTALLING:
        for line in step.script.splitlines()[1:]:
            assert re.fullmatch(f"apt install .*|make deb|{REBOOT}", line)
        for name in step.packages - set(rootfs.PACKAGES):
            if name.startswith("./"):
                assert len(fnmatch.filter(made, name)) == 1
            else:
                assert name in in_debian


def wait_for_boot(node):
    state = node.run("until [ -S /run/systemd/private ]; do sleep 1; done\n"
                     "systemctl is-system-running --wait", check=False,
                     timeout=BOOT_SECONDS).stdout.strip()
    assert state == "running", node.output("systemctl --failed")


def stand_in_for_installing(node, step):
    wait_for_boot(node)
    names = " ".join(SERVICES[name]
                     for name in SERVICES.keys() - step.packages)
    node.run(f"""
        for unit in $(dpkg -L {names} | grep -o '[^/@]*[.]service$'); do
            systemctl stop $unit || true
        done
        dpkg --purge {names}""")


def run(node, script):
    """After a reboot, the node's next command waits until it is back."""
    console = adapter.Console(node)
    result = node.run(f"bash -ec {shlex.quote(script)}", timeout=BOOT_SECONDS)
    if script.endswith(REBOOT):
        console.wait_for("reboot: Restarting system", BOOT_SECONDS)
    return result.stdout.strip()


def wait_for_two_paths(node):
    def paths():
        found = re.findall(r"(sd\w+) +\d+:\d+ +active ready running",
                           node.output("multipath -ll"))
        return found if len(found) == 2 else None

    return wait_for("two working paths", paths, LOGIN_SECONDS)


def bytes_read_by_port(lab):
    listing = lab.target.output("""
        for channel in /sys/kernel/ib_srpt/*; do
            echo $(cat $channel/port $channel/read_bytes)
        done""")
    return {port: int(count)
            for port, count in map(str.split, listing.splitlines())}


def check_each_path(lab, name):
    """Read a file through each path alone, past multipath and the cache."""
    ports = set()
    for path in wait_for_two_paths(lab.initiator):
        before = bytes_read_by_port(lab)
        digest = lab.initiator.output(
            f"debugfs -D -R 'cat {name}' /dev/{path} | sha256sum")
        assert digest.split()[0] == hashlib.sha256(DATA).hexdigest()
        ports |= {port for port, count in bytes_read_by_port(lab).items()
                  if count - before[port] >= len(DATA)}
    assert len(ports) == 2


@pytest.fixture(scope="module")
def followed(lab):
    """The lab at the page's end, with a file from before the reboots"""
    with ThreadPoolExecutor() as pool:
        list(pool.map(stand_in_for_installing, lab.nodes, INSTALLING))

    for step in STEPS[len(INSTALLING):]:
        if step.machine == "initiator" and step.script.endswith(REBOOT):
            lab.initiator.run("cat >/mnt/disk/before", stdin=DATA)
        output = run(getattr(lab, step.machine), step.script)
        assert step.output in (None, output)
    return lab


@pytest.mark.slow
def test_the_disk_returns_on_two_paths_after_both_reboot(followed):
    lab = followed
    for node in lab.nodes:
        assert node.console().count("reboot: Restarting system") == 1
        wait_for_boot(node)
    lab.initiator.run("cmp - /mnt/disk/before", stdin=DATA)
    check_each_path(lab, "before")


@pytest.mark.slow
def test_a_write_waits_while_the_target_reboots(followed):
    lab = followed
    run(lab.target, REBOOT)
    lab.initiator.run("dd of=/mnt/disk/during conv=fsync", stdin=DATA,
                      timeout=BOOT_SECONDS)
    # Freezing writes the journal's contents to where debugfs reads them.
    lab.initiator.run("fsfreeze -f /mnt/disk; fsfreeze -u /mnt/disk")
    check_each_path(lab, "during")
