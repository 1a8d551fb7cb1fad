# SPDX-License-Identifier: GPL-2.0
"""Our target on the debug kernel, with the scripted peer on its cable."""

import random
from contextlib import contextmanager
from typing import Callable, Iterator

import lio
import target
from harness import Lab, wait_for
from peer import Channel, LoginRejected, Peer, iu

LAB_OPTIONS = ("--kernel", "debug", "--initiator", "none")
PARAMETERS = "/sys/module/ib_srpt/parameters"


class Rig:
    def __init__(self, lab: Lab, peer: Peer) -> None:
        self.lab = lab
        self.node = lab.target
        self.peer = peer
        self.group = lio.portal_group(self.node)

    @classmethod
    @contextmanager
    def start(cls, lab: Lab) -> Iterator["Rig"]:
        lab.target.run("modprobe -a ib_mthca ib_srpt")
        lio.export(lab.target)
        with Peer.attach(lab.target) as peer:
            peer.activate()
            yield cls(lab, peer)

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

    def leaks(self) -> str:
        """kmemleak reports an object only when a second scan misses it too."""
        return self.node.output("""
            cd /sys/kernel/debug; echo scan >kmemleak; echo scan >kmemleak
            cat kmemleak""", timeout=600)

    def available_kib(self) -> int:
        return int(self.node.output(
            "grep MemAvailable /proc/meminfo").split()[1])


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


def fall_silent_in_a_transfer(channel: Channel) -> None:
    """Leaves the target with writes and reads that it cannot finish."""
    with channel.link.lock:
        channel.qp.packets_to_live = 12
        for _ in range(4):
            channel.submit(iu.read(0, 128), data_in=65536)
            channel.submit(iu.write(128, 128), data_out=bytes(65536))
    channel.wait("RDMA to go unanswered", lambda: channel.qp.ignored)
