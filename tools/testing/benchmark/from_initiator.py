# SPDX-License-Identifier: GPL-2.0
"""Load from fio, through one of Debian's initiators in a second guest."""

from contextlib import ExitStack
from pathlib import Path

import fabrics
import ipoib
import srp
from harness import Lab

from .cases import (KIB, MIB, NULL_DISK, USED_BYTES, Case, Sample, Setting,
                    null_blk)
from .meter import Contender

SECTOR = 512


class FromInitiator(Contender):
    def __init__(self, lab: Lab, disk: str, null_disk: str) -> None:
        super().__init__(lab)
        self.disk, self.null_disk = disk, null_disk
        # OpenSM's sweeps would be counted as the target's work.
        lab.initiator.run(f"""
            killall -STOP opensm
            echo 8 >/proc/sys/vm/nr_hugepages
            for name in {Path(disk).name} {Path(null_disk).name}; do
                cd /sys/block/$name/queue
                [ ! -e scheduler ] || echo none >scheduler
                echo 2 >nomerges
            done""")
        for null in (False, True):
            self.load(Case("write", 128 * KIB, 8, 100, null=null))
        self.check_clock()

    def load(self, case: Case) -> Sample:
        # In a huge page each buffer is one fragment, wherever it lands.
        srp.fio(self.lab.initiator, [{
            "filename": self.null_disk if case.null else self.disk,
            "rw": f"rand{case.direction}", "bs": case.size,
            "iodepth": case.depth, "norandommap": 1,
            "io_size": case.size * case.requests, "size": USED_BYTES,
            "iomem": "malloc" if case.pages else "shmhuge"}])
        return {}


class OverSrp(FromInitiator):
    def __init__(self, lab: Lab, setting: Setting) -> None:
        lab.target.run(setting.preparation)
        srp.export(lab, setting.backstores)
        srp.reload_initiator(lab, cmd_sg_entries=60)
        super().__init__(lab, *srp.log_in(lab, "max_sect=8192", luns=2).disks)


class OverNvme(FromInitiator):
    """nvmet-rdma, which has only the disk that moves no data"""

    def __init__(self, lab: Lab, cleanup: ExitStack) -> None:
        lab.target.run("modprobe $HCA_MODULE" + null_blk(NULL_DISK, False))
        ipoib.start(*lab.nodes)
        address = ipoib.address(lab.target)
        ipoib.reach(lab.initiator, address)
        disk = cleanup.enter_context(fabrics.nvme(lab, address, NULL_DISK))
        super().__init__(lab, disk, disk)

    def served(self, case: Case) -> tuple[int, int]:
        """As the block layer has counted them"""
        fields = self.lab.target.output(
            f"cat /sys/block/{Path(NULL_DISK).name}/stat").split()
        first = 0 if case.direction == "read" else 4
        done, merged, sectors = map(int, fields[first:first + 3])
        return done + merged, sectors * SECTOR // MIB
