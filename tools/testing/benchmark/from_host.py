# SPDX-License-Identifier: GPL-2.0
"""Load from a native program on the cable, which outruns any target."""

import re
import statistics

import crowd
import srp
from harness import Lab, wait_for
from peer import Peer, initiator

from .cases import Case, Sample, Setting
from .meter import Contender

CHANNELS = 64
IDLE_SECONDS = 10


class FromHost(Contender):
    """On its way up it measures what serving costs before any load."""

    def __init__(self, lab: Lab, setting: Setting, peer: Peer) -> None:
        super().__init__(lab)
        self.peer = peer
        lab.target.run(setting.preparation)
        peer.activate()
        # Debian's target learns its ports' names in the background.
        port = f"/sys/kernel/config/target/srpt/0x{srp.port_gid(lab.target)}"
        wait_for("the port's name to be known", lambda: lab.target.succeeds(
            f"mkdir -p {port}; rmdir {port}"))
        srp.export(lab, setting.backstores,
                   acl=f"ib.{initiator.NAME.removeprefix('0x')}")
        self.footprint: Sample = {
            "firmware_commands": lab.target.counters()["firmware_commands"]}

        self.free_kib()
        before = self.free_kib()
        self.channels = crowd.log_in(peer, 1)
        # The generator, and crowd.use(), take a unit attention for an error.
        self.channels[0].read(0, 1)
        crowd.use(self.channels)
        self.footprint["kib_1"] = before - self.free_kib()
        self.channels += crowd.log_in(peer, CHANNELS - 1)
        crowd.use(self.channels)
        self.footprint[f"kib_{CHANNELS}"] = before - self.free_kib()
        self.footprint["wakeups"] = self.idle_wakeups()
        self.check_clock()
        self.channels[0].read(0, 1, lun=1)

    def free_kib(self) -> int:
        """With the pages on the CPU's own lists, which MemFree leaves out"""
        zones = self.lab.target.output("cat /proc/zoneinfo")
        return 4 * sum(map(int, re.findall(r"(?:pages free|count:) +(\d+)",
                                           zones)))

    def idle_wakeups(self) -> float:
        """Ticks a second in which a timer, work or interrupt is the stack's"""
        trace = self.lab.target.output(f"""
            cd /sys/kernel/tracing
            echo uptime >trace_clock
            echo timer_expire_entry hrtimer_expire_entry irq_handler_entry \
                workqueue_execute_start >set_event
            sleep {IDLE_SECONDS}
            echo >set_event
            cat trace""")
        return len(set(re.findall(r" (\d+): .*\bib_", trace))) / IDLE_SECONDS

    def load(self, case: Case) -> Sample:
        seconds, latencies = crowd.flood(
            self.channels[:case.channels], case.direction, case.size,
            case.depth, case.requests, lun=int(case.null), bursts=case.bursts)
        percentiles = statistics.quantiles(latencies, n=100,
                                           method="inclusive")
        return {"iops": case.requests / seconds,
                "median": 1e6 * percentiles[49], "tail": 1e6 * percentiles[98]}
