# SPDX-License-Identifier: GPL-2.0
"""A connection manager for tests, which sends what it is told to."""

import itertools
import queue
import struct
import threading
from dataclasses import dataclass
from pathlib import Path

import srp
from harness import Lab, LabError
from mad_pipe import CLASS_CM, CLASS_VERSION, MAD_SIZE, METHOD_SEND

REQ, MRA, REJ, REP, RTU, DREQ, DREP = range(0x10, 0x17)
MAD_HEADER = struct.Struct(">4B4xQH6x")
PATIENCE = 30
UNKNOWN_ID = 0xdead


@dataclass(frozen=True)
class Message:
    kind: int
    body: bytes

    def number(self, offset: int, size: int) -> int:
        return int.from_bytes(self.body[offset:offset + size], "big")

    @property
    def sender_id(self) -> int:
        return self.number(0, 4)

    @property
    def our_id(self) -> int:
        return self.number(4, 4)


class Peer:
    """Takes the place of the initiator's ib_cm, which must not be loaded."""

    def __init__(self, lab: Lab) -> None:
        self.lids = [int(node.port_attribute("lid"), 16)
                     for node in (lab.initiator, lab.target)]
        self.gids = [bytes.fromhex(srp.port_gid(node))
                     for node in (lab.initiator, lab.target)]
        self.service = int(lab.target.output(
            "cat /sys/module/ib_srpt/parameters/srpt_service_guid"), 16)
        self.ids = itertools.count(1)
        self.outgoing: queue.Queue[bytes] = queue.Queue()
        self.incoming: queue.Queue[int] = queue.Queue()

        def collect(data: bytes) -> None:
            for byte in data:
                self.incoming.put(byte)

        program = Path(__file__).with_name("mad_pipe.py").read_text()
        self.pipe = threading.Thread(target=lab.initiator.execute, args=(
            ["python3", "-c", program, str(self.lids[1])], self.outgoing.get,
            collect, print), daemon=True)
        self.pipe.start()
        self.read(1)

    def close(self) -> None:
        self.outgoing.put(b"")
        self.pipe.join(PATIENCE)

    def read(self, size: int) -> bytes:
        try:
            return bytes(self.incoming.get(timeout=PATIENCE)
                         for _ in range(size))
        except queue.Empty:
            raise LabError(f"no CM message came in {PATIENCE} s") from None

    def send(self, kind: int, body: bytes) -> None:
        header = MAD_HEADER.pack(1, CLASS_CM, CLASS_VERSION, METHOD_SEND,
                                 next(self.ids), kind)
        self.outgoing.put((header + body).ljust(MAD_SIZE, b"\0"))

    def receive(self) -> Message:
        mad = self.read(MAD_SIZE)
        return Message(MAD_HEADER.unpack_from(mad)[-1], mad[MAD_HEADER.size:])

    def answer(self, message: Message, kind: int, rest: bytes = b"") -> None:
        self.send(kind,
                  struct.pack(">II", message.our_id, message.sender_id) + rest)

    def is_quiet(self) -> bool:
        """Whether all that was sent so far draws nothing more.

        The target works in order, and answers any DREQ that it does not know.
        """
        self.send(DREQ, struct.pack(">II", UNKNOWN_ID, UNKNOWN_ID))
        message = self.receive()
        return (message.kind, message.our_id) == (DREP, UNKNOWN_ID)

    def request(self, *, qpn: int = 0, service: int = 0, transport: int = 0,
                timeout: int = 24, retries: int = 0, pkey: int = 0xffff,
                mtu: int = 4, gid: bytes = b"", iu_length: int = 260,
                target_id: int = 0) -> bytes:
        """A REQ for a further SRP channel, with a new ID."""
        local_id = next(self.ids)
        guid = self.gids[0][8:]
        head = struct.pack(
            ">I4xQ8s8xII3xBIHBBHH16s16sI3xB44x", local_id,
            service or self.service, guid, (qpn or 0x800 + local_id) << 8 | 4,
            0, transport << 1, timeout << 3 | 7, pkey, mtu << 4 | 7,
            retries << 4, *self.lids, self.gids[0], gid or self.gids[1], 3,
            14 << 3)
        return head + struct.pack(">16xI4xHB13x8sQQ", iu_length, 6, 1, guid,
                                  target_id or self.service, self.service)
