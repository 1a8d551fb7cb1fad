# SPDX-License-Identifier: GPL-2.0
"""Many channels from the scripted peer, to any target."""

import random
import subprocess
from contextlib import contextmanager
from typing import Iterator

import lio
from harness import REPO, Lab, wait_for
from iblab.host import locked, run
from peer import Channel, Peer, PeerError, cm, iu
from peer.memory import Descriptor
from peer.rc import QueuePair

CHANNELS = 256
LINUX_IU_SIZE = 8260
BLOCKS = 8
GENERATOR = REPO / "build/load"

# One Python thread answers for all of them.
PATIENT = cm.Terms(ack_timeout=22)


@contextmanager
def serving(lab: Lab, **attributes: int) -> Iterator[Peer]:
    lab.target.run("modprobe -a $HCA_MODULE ib_srpt")
    with Peer.attach(lab.target) as peer:
        peer.activate()
        # Debian's target learns its ports' names in the background.
        wait_for("the port's name to be known", lambda: lab.target.succeeds(
            f"mkdir -p {lio.portal_group(lab.target)}"))
        lio.export(lab.target, **attributes)
        yield peer


def log_in(peer: Peer, count: int) -> list[Channel]:
    """On the terms that Linux asks for."""
    return [peer.log_in(multichannel=True, iu_size=LINUX_IU_SIZE,
                        immediate=True, terms=PATIENT) for _ in range(count)]


def use(channels: list[Channel]) -> None:
    """All write at once, and then each reads what its neighbour wrote."""
    pieces = [random.randbytes(BLOCKS * iu.BLOCK) for _ in channels]
    writes = [channel.submit(iu.write(n * BLOCKS, BLOCKS), data_out=pieces[n])
              for n, channel in enumerate(channels)]
    if not all(channel.finish(write).is_good
               for channel, write in zip(channels, writes)):
        raise PeerError("a write failed")
    for n, piece in enumerate(pieces):
        if channels[n - 1].read(n * BLOCKS, BLOCKS) != piece:
            raise PeerError(f"what channel {n} wrote has changed")


def request(direction: str, size: int, lun: int) -> bytes:
    """As Linux would send it"""
    buffer = iu.direct(Descriptor(0, 1, size))
    if direction == "read":
        return iu.command(0, iu.read(0, size // iu.BLOCK), buffer,
                          data_in=iu.DIRECT, lun=lun)
    form, data = ((iu.IMMEDIATE, iu.immediate(bytes(size)))
                  if size + iu.IMMEDIATE_OFFSET <= LINUX_IU_SIZE
                  else (iu.DIRECT, buffer))
    return iu.command(0, iu.write(0, size // iu.BLOCK), data, data_out=form,
                      lun=lun)


def flood(channels: list[Channel], direction: str, size: int, depth: int,
          commands: int, *, lun: int = 0,
          bursts: bool = False) -> tuple[float, list[float]]:
    """Lend idle channels to the native load generator.

    Returns the seconds of the run, and of each command.
    """
    GENERATOR.mkdir(parents=True, exist_ok=True)
    with locked(GENERATOR):
        run("make", "-C", REPO / "tools/testing/peer/load")
    link, pairs = channels[0].link, [channel.qp for channel in channels]

    # While the lock is held, the peer's thread keeps off the cable.
    with link.lock:
        link.wait("the last acknowledgements", lambda: not link.unsent
                  and not any(qp.unacknowledged for qp in pairs), 60)
        numbers = [link.cable.fileno(), link.lid, link.target_lid,
                   pairs[0].mtu, depth, int(bursts), commands, len(pairs)]
        pairs += [qp for qp in link.endpoints.values()
                  if isinstance(qp, QueuePair) and qp not in pairs]
        for qp in pairs:
            numbers += [qp.number, qp.remote_number, qp.next_psn,
                        qp.expected_psn]
        done = subprocess.run([GENERATOR / "load", *map(str, numbers)],
                              input=request(direction, size, lun),
                              pass_fds=numbers[:1], capture_output=True)
        if done.returncode:
            raise PeerError(done.stderr.decode().strip())
        results = map(int, done.stdout.split())
        for qp in pairs:
            qp.next_psn, qp.expected_psn = next(results), next(results)
    return next(results) / 1e9, [time / 1e9 for time in results]
