# SPDX-License-Identifier: GPL-2.0
"""Debian's iPXE, with its own driver, CM and initiator, boots from us."""

import random
import re

import pytest

import srp
import target
from harness import REPO, wait_for
from iblab.guest import DEFAULT_GUIDS
from iblab.host import run

BLOCK = 512
# What the model holds against iPXE's ConnectX driver; see booting.rst.
IPXE_VIOLATIONS = re.compile(
    "initiator: .*(HW2SW_MPT .* a mailbox is missing|is not stamped)")


def boot_sector(folder):
    run("as", "--32", "-o", folder / "sector.o",
        REPO / "tools/testing/guest/boot_sector.s")
    run("objcopy", "-O", "binary", "-j", ".text", folder / "sector.o",
        folder / "sector")
    return (folder / "sector").read_bytes()


@pytest.mark.slow
@pytest.mark.parametrize("hca", ["sinai", "arbel", "connectx2", "connectx3"])
def test_it_boots_reads_and_writes(boot, tmp_path, hca):
    lab = boot("--initiator", "ipxe", "--hca", hca)
    data = random.randbytes(64 * BLOCK)
    lab.target.run("cat >/tmp/disk; truncate -s 8M /tmp/disk",
                   stdin=boot_sector(tmp_path) + data)
    lab.target.run("modprobe -a $HCA_MODULE ib_umad ib_srpt")
    srp.export(lab, {"fileio/disk": "/tmp/disk"},
               acl=f"ib.{DEFAULT_GUIDS['initiator'] + 1:032x}")
    lab.target.run("opensm --daemon --sweep 1")

    def boots():
        return re.findall(r"boot sector: (\w+)\n", lab.initiator.console())

    assert wait_for("the boot sector to run", boots, 180) == ["copied"]
    lab.target.run("cmp -n 32768 /tmp/disk - 65536", stdin=data)

    # It never disconnects, so its next login meets a live channel.
    assert not lab.command("reboot", "initiator").returncode
    wait_for("a second boot", lambda: boots() == ["copied"] * 2, 180)
    wait_for("the first channel to go", lambda: len(target.channels(lab)) == 1)

    assert b"runs iPXE" in lab.command("exec", "initiator", "true").stderr
    assert b"initiator: running, iPXE 1." in lab.command("status").stdout

    if hca.startswith("connectx"):
        # It must have stopped, or it could draw more of them.
        lab.down()
        assert not [line for line in lab.new_problems()
                    if not IPXE_VIOLATIONS.match(line)]
