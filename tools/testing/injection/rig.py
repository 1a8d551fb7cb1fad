# SPDX-License-Identifier: GPL-2.0
"""A target on the debug kernel, with the scripted peer on its cable."""

import random
from contextlib import ExitStack

import adapter
import lio
from harness import Lab, wait_for
from peer import Channel, Peer

OPTIONS = ("--kernel", "debug", "--initiator", "none")

# Shorter runs of identical steps, and less for the sanitizers to do
SMALL = {"ib_core": "send_queue_size=64 recv_queue_size=64",
         "ib_mthca": "num_cq=1024 num_mcg=64",
         "ib_srpt": "srpt_srq_size=64"}


class Rig:
    """Holds the cable between __enter__ and __exit__."""

    def __init__(self, lab: Lab) -> None:
        self.lab = lab
        self.node = lab.target
        self.is_ours = lab.runs_our_code(lab.target)
        self.cable = ExitStack()

    def __enter__(self) -> "Rig":
        adapter.restart_promptly(self.node)
        self.node.run("cat >/etc/modprobe.d/small.conf", stdin="".join(
            f"options {name} {options}\n" for name, options in SMALL.items()))
        self.peer = self.cable.enter_context(Peer.attach(self.node))
        return self

    def __exit__(self, *exception: object) -> None:
        self.cable.close()

    def reboot(self) -> None:
        self.cable.close()
        self.lab.up()
        self.__enter__()

    def clean(self) -> None:
        """Back to no fault, no configuration and no module"""
        self.node.fault("clear")
        lio.unexport(self.node)
        self.node.unload_rdma()
        self.node.run(f"[ -e {adapter.FUNCTION} ] || {adapter.RESCAN}")

    def serve(self, **attributes: int) -> Channel:
        """From nothing to a live session"""
        self.node.run("modprobe -a ib_mthca ib_srpt")
        lio.export(self.node, **attributes)
        return self.connect()

    def connect(self) -> Channel:
        """Bring the port up, log in, and check that data moves."""
        self.peer.activate()
        return exercise(self.peer.log_in())

    def wait_for_no_channel(self) -> None:
        looks: list[object] = []

        def is_over() -> bool:
            looks.append(adapter.holdings(self.node))
            return looks[-1] in looks[-2:-1]

        wait_for("the channels to go", lambda:
                 self.node.counters()["live_qps"] <= self.lab.special_qps)
        wait_for("their release to end", is_over)


def exercise(channel: Channel) -> Channel:
    data = random.randbytes(16384)
    channel.write(0, data)
    if channel.read(0, len(data) // 512) != data:
        raise AssertionError("what was written did not read back")
    return channel
