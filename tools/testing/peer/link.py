# SPDX-License-Identifier: GPL-2.0
"""The peer's port, and the thread that answers whatever arrives on it.

One lock covers the whole peer.  The thread holds it while it handles a packet,
and callers hold it except while they wait.
"""

import select
import socket
import threading
import time
from collections import deque
from contextlib import contextmanager
from typing import Callable, Iterator, Protocol, TypeVar

from .errors import PeerError
from .packet import PERMISSIVE_LID, Packet

T = TypeVar("T")

LINK_DOWN, LINK_UP = b"\0", b"\1"
MAX_FRAME = 8192
FRAMES_PER_BATCH = 64
TICK_SECONDS = 0.05


class Endpoint(Protocol):
    def receive(self, packet: Packet) -> None: ...

    def tick(self) -> None: ...


class Link:
    def __init__(self, cable: socket.socket) -> None:
        self.cable = cable
        self.lock = threading.Condition()
        self.endpoints: dict[int, Endpoint] = {}  # by QP number
        self.lid = self.target_lid = 0
        self.drops = 0  # times that the target has taken the link down
        self.activated_after: int | None = None  # that many drops
        self.reading = True
        self.failure: str | None = None
        self.unsent: deque[bytes] = deque()
        self.bell, self.bell_push = socket.socketpair()
        self.thread = threading.Thread(target=self.run, daemon=True)

    def start(self) -> None:
        while self.read():
            pass  # These were meant for an earlier peer.
        with self.lock:
            self.send_frame(LINK_UP)
        self.thread.start()

    def stop(self) -> None:
        self.fail("the peer has let go of the cable")
        self.thread.join()
        self.bell.close()
        self.bell_push.close()

    def fail(self, cause: str) -> None:
        with self.lock:
            self.failure = self.failure or cause
            self.lock.notify_all()

    @contextmanager
    def congested(self) -> Iterator[None]:
        """Take no packets, so that the target's port backs up."""
        self.reading = False
        try:
            yield
        finally:
            self.reading = True

    def require_active(self) -> None:
        if self.activated_after != self.drops:
            raise PeerError("the target's port is not active")

    def wait(self, what: str, probe: Callable[[], T | None],
             timeout: float) -> T:
        """Return the first true result of probe, or fail at the deadline."""
        deadline = time.monotonic() + timeout
        with self.lock:
            while not (result := probe()):
                if self.failure:
                    raise PeerError(f"waiting for {what}: {self.failure}")
                if time.monotonic() > deadline:
                    raise PeerError(f"waited {timeout:g} s in vain for {what}")
                self.lock.wait(TICK_SECONDS)
            return result

    def send(self, packet: Packet) -> None:
        self.send_frame(packet.pack())

    def send_frame(self, frame: bytes) -> None:
        with self.lock:
            self.unsent.append(frame)
            if len(self.unsent) == 1 and not self.failure:
                self.flush()
                if self.unsent:
                    self.bell_push.send(b"!")

    def flush(self) -> None:
        try:
            while self.unsent:
                self.cable.send(self.unsent[0], socket.MSG_DONTWAIT)
                self.unsent.popleft()
        except BlockingIOError:
            pass
        except ConnectionError:
            self.unsent.clear()

    def read(self) -> bytes | None:
        """A frame, None if there is none yet, or nothing if none can come."""
        try:
            return self.cable.recv(MAX_FRAME, socket.MSG_DONTWAIT)
        except BlockingIOError:
            return None
        except ConnectionResetError:
            # This comes once, ahead of the guest's last frames.
            return self.read()

    def deliver(self, frame: bytes) -> None:
        if len(frame) == 1:
            self.drops += frame == LINK_DOWN
            return
        packet = Packet.unpack(frame)
        if (packet.dlid in (self.lid, PERMISSIVE_LID)
                and packet.qpn in self.endpoints):
            self.endpoints[packet.qpn].receive(packet)

    def serve(self) -> None:
        for _ in range(FRAMES_PER_BATCH if self.reading else 0):
            frame = self.read()
            if frame is None:
                break
            if not frame:
                self.fail("the target's machine has stopped")
                break
            self.deliver(frame)
        for endpoint in list(self.endpoints.values()):
            endpoint.tick()
        self.flush()

    def run(self) -> None:
        try:
            while not self.failure:
                readable, _, _ = select.select(
                    [self.cable, self.bell] if self.reading else [self.bell],
                    [self.cable] if self.unsent else [], [], TICK_SECONDS)
                if self.bell in readable:
                    self.bell.recv(MAX_FRAME)
                with self.lock:
                    self.serve()
                    self.lock.notify_all()
        finally:
            self.fail("the peer's thread has crashed")
