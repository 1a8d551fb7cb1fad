# SPDX-License-Identifier: GPL-2.0
"""Load from fio, through Debian's initiator in a second guest."""

from pathlib import Path

import srp
from harness import Lab

from .cases import KIB, USED_BYTES, Case, Sample, Setting
from .meter import Contender


class FromInitiator(Contender):
    def __init__(self, lab: Lab, setting: Setting) -> None:
        super().__init__(lab)
        lab.target.run(setting.preparation)
        srp.export(lab, setting.backstores)
        srp.reload_initiator(lab, cmd_sg_entries=255)
        self.disk, = srp.log_in(lab, "max_sect=8192").disks
        # OpenSM's sweeps would be counted as the target's work.
        lab.initiator.run(f"""
            killall -STOP opensm
            echo 8 >/proc/sys/vm/nr_hugepages
            cd /sys/block/{Path(self.disk).name}/queue
            echo none >scheduler
            echo 2 >nomerges""")
        self.load(Case("write", 128 * KIB, 8, 200))
        self.check_clock()

    def load(self, case: Case) -> Sample:
        # In a huge page each buffer is one fragment, wherever it lands.
        srp.fio(self.lab.initiator, [{
            "filename": self.disk, "rw": f"rand{case.direction}",
            "bs": case.size, "iodepth": case.depth, "norandommap": 1,
            "io_size": case.size * case.requests, "iomem": "shmhuge",
            "size": USED_BYTES}])
        return {}
