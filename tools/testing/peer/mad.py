# SPDX-License-Identifier: GPL-2.0
"""Management datagrams, and the two queue pairs that carry them."""

import itertools
import random
import struct
import time
from dataclasses import dataclass, replace
from typing import Callable

from .link import Link
from .packet import DEFAULT_PKEY, PERMISSIVE_LID, UD_SEND, Packet

SUBNET, PERFORMANCE, DEVICE, CONNECTION, DIRECTED = 1, 4, 6, 7, 0x81
GET, SET, SEND, TRAP, TRAP_REPRESS, RESPONSE = 1, 2, 3, 5, 7, 0x80

SIZE = 256
HEADER = struct.Struct(">4BHHQH2xI")
DETH = struct.Struct(">II")
GSI_QKEY = 0x80010000
REPEAT_SECONDS = 1


@dataclass(frozen=True)
class Mad:
    mgmt_class: int
    method: int
    attribute: int
    body: bytes = b""  # from byte 24 on
    modifier: int = 0
    tid: int = 0
    status: int = 0
    specific: int = 0
    class_version: int = 1
    base_version: int = 1

    def pack(self) -> bytes:
        return (HEADER.pack(self.base_version, self.mgmt_class,
                            self.class_version, self.method, self.status,
                            self.specific, self.tid, self.attribute,
                            self.modifier) + self.body).ljust(SIZE, b"\0")

    @classmethod
    def unpack(cls, data: bytes) -> "Mad":
        (base, mgmt_class, version, method, status, specific, tid, attribute,
         modifier) = HEADER.unpack_from(data)
        return cls(mgmt_class, method, attribute, data[HEADER.size:], modifier,
                   tid, status, specific, version, base)

    def number(self, offset: int, size: int) -> int:
        return int.from_bytes(self.body[offset:offset + size], "big")

    @property
    def data(self) -> bytes:
        """The attribute, in the classes that have it at byte 64."""
        return self.body[64 - HEADER.size:]


class Management:
    def __init__(self, link: Link) -> None:
        self.link = link
        self.tids = itertools.count(random.getrandbits(62))
        self.handlers: dict[int, Callable[[Mad], None]] = {}  # by class
        self.responses: dict[int, Mad] = {}  # by transaction ID
        self.pkey = DEFAULT_PKEY
        link.endpoints[0] = link.endpoints[1] = self

    def send_bytes(self, data: bytes, qpn: int = 1,
                   directed: bool = False) -> None:
        """Send anything at all to QP0 or QP1."""
        lids = ((PERMISSIVE_LID, PERMISSIVE_LID) if directed
                else (self.link.target_lid, self.link.lid))
        self.link.send(Packet(UD_SEND, *lids, qpn,
                              DETH.pack(qpn * GSI_QKEY, qpn) + data,
                              pkey=self.pkey))

    def send(self, mad: Mad) -> None:
        self.send_bytes(mad.pack(),
                        int(mad.mgmt_class not in (SUBNET, DIRECTED)),
                        mad.mgmt_class == DIRECTED)

    def repeat_until(self, what: str, mad: Mad, done: Callable[[], object],
                     timeout: float, interval: float = REPEAT_SECONDS) -> None:
        due = 0.0

        def probe() -> bool:
            nonlocal due
            if done():
                return True
            if time.monotonic() >= due:
                due = time.monotonic() + interval
                self.send(mad)
            return False

        self.link.wait(what, probe, timeout)

    def ask(self, mad: Mad, timeout: float = 30,
            interval: float = REPEAT_SECONDS) -> Mad:
        """Send a request under a new ID until its response comes."""
        tid = next(self.tids)
        self.repeat_until(
            f"attribute {mad.attribute:#x} of class {mad.mgmt_class:#x}",
            replace(mad, tid=tid), lambda: tid in self.responses, timeout,
            interval)
        return self.responses.pop(tid)

    def receive(self, packet: Packet) -> None:
        mad = Mad.unpack(packet.body[DETH.size:])
        if mad.method & RESPONSE:
            self.responses[mad.tid] = mad
        elif mad.method == TRAP:
            self.send(replace(mad, method=TRAP_REPRESS))
        elif mad.mgmt_class in self.handlers:
            self.handlers[mad.mgmt_class](mad)

    def tick(self) -> None:
        """Whoever waits for an answer repeats the question."""
