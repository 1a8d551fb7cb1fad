# SPDX-License-Identifier: GPL-2.0
"""A target with the scripted peer on its cable."""

import random
from contextlib import ExitStack, contextmanager
from functools import cached_property
from typing import Callable, Iterator

import adapter
import lio
import target
from harness import Lab, wait_for
from peer import Channel, LoginRejected, Peer, iu

OPTIONS = ("--kernel", "debug", "--initiator", "none")
# The receive buffers of a channel that has been busy
ALL_BUFFERS = 132
PARAMETERS = "/sys/module/ib_srpt/parameters"

# For many faults: shorter runs of identical steps, less for the sanitizers to
# do, and no growing delay before a restart
SMALL = """\
options ib_core send_queue_size=64 recv_queue_size=64
options ib_mthca num_cq=1024 num_mcg=64 max_restart_delay=1
options ib_ipoib send_queue_size=16 recv_queue_size=4
options ib_srpt srpt_srq_size=64
"""


class Rig:
    """Holds the cable between __enter__ and __exit__."""

    def __init__(self, lab: Lab, module_options: str = SMALL) -> None:
        self.lab = lab
        self.node = lab.target
        self.module_options = module_options
        self.is_ours = lab.runs_our_code(lab.target)
        self.cable = ExitStack()

    def __enter__(self) -> "Rig":
        self.node.run("cat >/etc/modprobe.d/rig.conf",
                      stdin=self.module_options)
        self.peer = self.cable.enter_context(Peer.attach(self.node))
        return self

    def __exit__(self, *exception: object) -> None:
        self.cable.close()

    @classmethod
    @contextmanager
    def serving(cls, lab: Lab) -> Iterator["Rig"]:
        """With default parameters, a disk, and no session yet"""
        with cls(lab, module_options="") as rig:
            rig.configure()
            rig.peer.activate()
            yield rig

    @cached_property
    def group(self) -> str:
        return lio.portal_group(self.node)

    def configure(self, **attributes: int) -> None:
        self.node.run("modprobe -a $HCA_MODULE ib_srpt")
        lio.export(self.node, **attributes)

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
        self.configure(**attributes)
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

    @contextmanager
    def changed(self, path: str, value: int) -> Iterator[None]:
        before = self.node.output(
            f'read -r old <{path}; echo {value} >{path}; echo "$old"')
        try:
            yield
        finally:
            self.node.run(f"echo {before} >{path}")

    @contextmanager
    def attribute(self, name: str, value: int) -> Iterator[None]:
        with self.changed(f"{self.group}/attrib/{name}", value):
            yield

    @contextmanager
    def parameter(self, name: str, value: int) -> Iterator[None]:
        with self.changed(f"{PARAMETERS}/{name}", value):
            yield

    @contextmanager
    def fault(self, name: str,
              argument: int | str | None = None) -> Iterator[None]:
        self.node.fault(name, argument)
        try:
            yield
        finally:
            self.node.fault("clear")

    def try_login(self) -> Channel | None:
        try:
            return self.peer.log_in(multichannel=True)
        except LoginRejected:
            return None

    def close_channels(self) -> None:
        """Returns once the target has released them all."""
        switch = f"{self.group}/enable"
        self.node.run(f"echo 0 >{switch}; echo 1 >{switch}", timeout=60)

    def wait_for_channels(self, count: int) -> None:
        target.wait_for_channels(self.lab, count)

    def log(self) -> target.KernelLog:
        return target.KernelLog(self.lab)

    def complaint_about(self, provoke: Callable[[], None]) -> str:
        """ib_srpt's one line for provoke, once the rate limit allows it."""
        log = self.log()

        def complaints() -> list[str]:
            provoke()
            return [line for line in log.complaints() if "ib_srpt" in line]

        line, = wait_for("the target to complain", complaints)
        return line


def exercise(channel: Channel) -> Channel:
    data = random.randbytes(16384)
    channel.write(0, data)
    if channel.read(0, len(data) // 512) != data:
        raise AssertionError("what was written did not read back")
    return channel


def verify(channel: Channel, size: int = 8192, depth: int = 1,
           fragments: int = 0, immediate: bool = False,
           inside: int | None = None) -> None:
    """Write depth pieces at once, and read them back at once."""
    blocks = size // iu.BLOCK
    pieces = [random.randbytes(size) for _ in range(depth)]
    writes = [channel.submit(iu.write(n * blocks, blocks), data_out=piece,
                             fragments=fragments, immediate=immediate,
                             inside=inside)
              for n, piece in enumerate(pieces)]
    assert all(channel.finish(write).is_good for write in writes)

    reads = [channel.submit(iu.read(n * blocks, blocks), data_in=size,
                            fragments=fragments, inside=inside)
             for n in range(depth)]
    assert all(channel.finish(read).is_good for read in reads)
    assert all(read.data == piece for read, piece in zip(reads, pieces))


def fill_receive_queue(lab: Lab, channel: Channel) -> None:
    """Make the target give its only channel a buffer for each credit."""
    lab.target.fault("hold-completions")
    try:
        reads = [channel.submit(iu.read(0, 1), data_in=iu.BLOCK)
                 for _ in range(32)]
        channel.wait("a burst to arrive",
                     lambda: not channel.qp.unacknowledged)
    finally:
        lab.target.fault("release-completions")
    assert all(channel.finish(read).is_good for read in reads)
    wait_for("the other channels to go",
             lambda: len(target.channels(lab)) == 1)
    wait_for("its buffers", lambda:
             target.total(lab, "recv_buffers") == ALL_BUFFERS)


def fall_silent_in_a_transfer(channel: Channel) -> None:
    """Leaves the target with writes and reads that it cannot finish."""
    with channel.link.lock:
        channel.qp.packets_to_live = 12
        for _ in range(4):
            channel.submit(iu.read(0, 128), data_in=65536)
            channel.submit(iu.write(128, 128), data_out=bytes(65536))
    channel.wait("RDMA to go unanswered", lambda: channel.qp.ignored)
