# SPDX-License-Identifier: GPL-2.0
"""Our driver's firmware commands beside those of Debian's, field by field."""

import re

import pytest

import lio
import mailboxes
import programs
import rig
from harness import REPO

PAGE = (REPO / "Documentation/quirks.rst").read_text()
TABLE = PAGE.partition("What still differs")[2].partition("list-table")[2]
EXCUSES = [excuse for entry in re.findall("``(.*?)``", TABLE)
           for excuse in mailboxes.parse_excuses(entry)]


def from_probe_to_removal(lab):
    lab.target.fault("log-mailboxes")
    with rig.Rig(lab, module_options="") as bench:
        bench.serve().log_out()
        lab.target.run("modprobe ib_uverbs")
        programs.check(lab, "every_verb")
        lio.unexport(lab.target)
        with lab.target.unplugged():
            lab.target.unload_rdma()
    commands = mailboxes.parse(lab.target.model_log())
    lab.down()
    assert commands[-1].name in ("UNMAP_FA", "SYS_DIS")
    return mailboxes.values(commands)


@pytest.mark.slow
@pytest.mark.parametrize("hca", ["sinai", "arbel", "tavor"])
def test_each_difference_has_a_reason_in_the_manual(boot, hca):
    ours, theirs = (from_probe_to_removal(boot(
        "--initiator", "none", "--hca", hca, "--target", stack))
        for stack in ("own", "stock"))
    assert list(mailboxes.differences(ours, theirs, EXCUSES)) == []


@pytest.mark.parametrize("entry, found", [
    ("NOP 0x04:7-4", ["only one driver issues READ_MGM"]),
    ("READ_*", ["NOP 0x04: ['0x11'] against ['0x1']"]),
    ("* 0x04:3-0", ["NOP 0x04: ['0x10'] against ['0x0']",
                    "only one driver issues READ_MGM"])])
def test_only_the_bits_of_an_entry_are_excused(entry, found):
    log = "mailbox: NOP 0 0x1f 0\nmailbox: +0x04 {}\n"
    ours, theirs = (mailboxes.values(mailboxes.parse(text)) for text in (
        log.format("0x11"),
        log.format("0x01") + "mailbox: READ_MGM 0 0 0\n"))
    assert list(mailboxes.differences(
        ours, theirs, mailboxes.parse_excuses(entry))) == found
