# SPDX-License-Identifier: GPL-2.0
"""A reliable connection: it sends messages, and serves RDMA."""

import random
import struct
import time
from collections import deque
from dataclasses import astuple
from typing import Callable, Iterator

from .link import Link
from .memory import Descriptor, Memory
from .packet import NUMBER_MASK, Packet

# The opcodes of a message's first, middle, last and only packet
SEND = (0x00, 0x01, 0x02, 0x04)
WRITE = (0x06, 0x07, 0x08, 0x0a)
READ_RESPONSE = (0x0d, 0x0e, 0x0f, 0x10)
FIRST, MIDDLE, LAST, ONLY = range(4)
READ_REQUEST, ACKNOWLEDGE = 0x0c, 0x11

ACK, RNR_NAK = 0x1f, 0x20
SEQUENCE_ERROR, INVALID_REQUEST, ACCESS_ERROR = 0x60, 0x61, 0x62

RETH = struct.Struct(">QII")
AETH = struct.Struct(">I")
RETRY_SECONDS = 1.0
RNR_SECONDS = 0.01


def distance(psn: int, origin: int) -> int:
    """How far psn is ahead of origin; negative if it is behind."""
    half = (NUMBER_MASK + 1) // 2
    return ((psn - origin + half) & NUMBER_MASK) - half


def segments(data: bytes, mtu: int) -> Iterator[tuple[int, bytes]]:
    """Each packet's position in the message, and its payload."""
    if len(data) <= mtu:
        yield ONLY, data
        return
    for at in range(0, len(data), mtu):
        yield (LAST if at + mtu >= len(data) else MIDDLE if at else FIRST,
               data[at:at + mtu])


class QueuePair:
    def __init__(self, link: Link, memory: Memory, number: int, mtu: int,
                 deliver: Callable[[bytes], None]) -> None:
        self.link = link
        self.memory = memory
        self.number = number
        self.mtu = mtu
        self.deliver = deliver
        self.remote_number = 0
        self.error: str | None = None

        # After this many more packets, it neither hears nor repeats any.
        self.packets_to_live: int | None = None
        self.ignored: list[Packet] = []
        self.not_ready = False  # Messages draw an RNR NAK.
        self.rnr_naks_received = 0

        self.next_psn = 0
        self.unacknowledged: deque[Packet] = deque()
        self.retry_at = 0.0

        # Close to the end, so that every connection sees the numbers wrap.
        self.expected_psn = NUMBER_MASK - random.randrange(8)
        self.messages = 0
        self.awaits_repeat = False
        self.incoming = bytearray()
        self.write_room: memoryview | None = None

    def connect(self, remote_number: int, first_psn: int) -> None:
        self.remote_number = remote_number
        self.next_psn = first_psn
        self.link.endpoints[self.number] = self

    def close(self) -> None:
        self.link.endpoints.pop(self.number, None)

    def fail(self, cause: str) -> None:
        self.error = cause
        self.close()

    def packet(self, opcode: int, psn: int, body: bytes,
               ack_request: bool = False) -> Packet:
        return Packet(opcode, self.link.target_lid, self.link.lid,
                      self.remote_number, body, psn & NUMBER_MASK, ack_request)

    def request(self, opcode: int, body: bytes) -> None:
        """Send one packet of any kind, until it is acknowledged."""
        with self.link.lock:
            packet = self.packet(opcode, self.next_psn, body, True)
            self.next_psn += 1
            if not self.unacknowledged:
                self.retry_at = time.monotonic() + RETRY_SECONDS
            self.unacknowledged.append(packet)
            self.link.send(packet)

    def send(self, message: bytes) -> None:
        with self.link.lock:
            for position, payload in segments(message, self.mtu):
                self.request(SEND[position], payload)

    def rdma_write(self, to: Descriptor, data: bytes) -> None:
        self.request(WRITE[ONLY], RETH.pack(*astuple(to)) + data)

    def rdma_read(self, source: Descriptor) -> None:
        """For a target to refuse; an answer with data is an error."""
        self.request(READ_REQUEST, RETH.pack(*astuple(source)))

    def resume(self) -> None:
        """End the silence, as if the ignored packets had been slow."""
        with self.link.lock:
            self.packets_to_live = None
            for packet in self.ignored:
                self.receive(packet)
            self.ignored.clear()

    def tick(self) -> None:
        if (self.unacknowledged and self.packets_to_live != 0
                and time.monotonic() >= self.retry_at):
            self.retry_at = time.monotonic() + RETRY_SECONDS
            for packet in self.unacknowledged:
                self.link.send(packet)

    def acknowledged(self, psn: int, syndrome: int) -> None:
        # A NAK names the first packet that did not get through.
        end = psn + (syndrome <= ACK)
        while (self.unacknowledged
               and distance(self.unacknowledged[0].psn, end) < 0):
            self.unacknowledged.popleft()
            self.retry_at = time.monotonic() + RETRY_SECONDS

        if syndrome > SEQUENCE_ERROR:
            self.fail(f"the target sent NAK {syndrome:#x}")
        elif syndrome == SEQUENCE_ERROR:
            self.retry_at = 0
        elif syndrome >= RNR_NAK:
            self.rnr_naks_received += 1
            self.retry_at = time.monotonic() + RNR_SECONDS

    def aeth(self, syndrome: int) -> bytes:
        return AETH.pack(syndrome << 24 | self.messages & NUMBER_MASK)

    def answer(self, psn: int, syndrome: int) -> None:
        self.link.send(self.packet(ACKNOWLEDGE, psn, self.aeth(syndrome)))

    def refuse(self, packet: Packet, syndrome: int, cause: str) -> None:
        self.answer(packet.psn, syndrome)
        self.fail(f"the target {cause}")

    def serve_read(self, packet: Packet, repeated: bool) -> None:
        source = self.memory.find(Descriptor(*RETH.unpack(packet.body)), False)
        if source is None:
            if not repeated:
                self.refuse(packet, ACCESS_ERROR, "read outside its buffers")
            return

        self.messages += not repeated
        psn = packet.psn
        for position, payload in segments(bytes(source), self.mtu):
            header = b"" if position == MIDDLE else self.aeth(ACK)
            self.link.send(self.packet(READ_RESPONSE[position], psn,
                                       header + payload))
            psn += 1
        if not repeated:
            self.expected_psn = psn & NUMBER_MASK

    def accept(self, packet: Packet, position: int) -> None:
        self.expected_psn = (packet.psn + 1) & NUMBER_MASK
        self.messages += position in (LAST, ONLY)
        if packet.ack_request:
            self.answer(packet.psn, ACK)

    def serve_write(self, packet: Packet) -> None:
        position, payload = WRITE.index(packet.opcode), packet.body
        if position in (FIRST, ONLY):
            self.write_room = self.memory.find(
                Descriptor(*RETH.unpack_from(payload)), True)
            payload = payload[RETH.size:]
        if self.write_room is None or len(payload) > len(self.write_room):
            self.refuse(packet, ACCESS_ERROR, "wrote outside its buffers")
            return
        self.write_room[:len(payload)] = payload
        self.write_room = self.write_room[len(payload):]
        self.accept(packet, position)

    def serve_send(self, packet: Packet) -> None:
        position = SEND.index(packet.opcode)
        if self.not_ready and position in (FIRST, ONLY):
            self.awaits_repeat = True
            self.answer(packet.psn, RNR_NAK)
            return
        self.incoming += packet.body
        self.accept(packet, position)
        if position in (LAST, ONLY):
            message, self.incoming = bytes(self.incoming), bytearray()
            self.deliver(message)

    def serve(self, packet: Packet) -> None:
        self.awaits_repeat = False
        if packet.opcode == READ_REQUEST:
            self.serve_read(packet, repeated=False)
        elif packet.opcode in WRITE:
            self.serve_write(packet)
        elif packet.opcode in SEND:
            self.serve_send(packet)
        else:
            self.refuse(packet, INVALID_REQUEST,
                        f"sent opcode {packet.opcode:#x}")

    def receive(self, packet: Packet) -> None:
        if self.packets_to_live == 0:
            self.ignored.append(packet)
            return
        if self.packets_to_live:
            self.packets_to_live -= 1

        ahead = distance(packet.psn, self.expected_psn)
        if packet.opcode == ACKNOWLEDGE:
            self.acknowledged(packet.psn, packet.body[0])
        elif packet.opcode in READ_RESPONSE:
            self.fail("the target served an RDMA read")
        elif not ahead:
            self.serve(packet)
        elif ahead < 0 and packet.opcode == READ_REQUEST:
            self.serve_read(packet, repeated=True)
        elif ahead < 0:
            self.answer(self.expected_psn - 1, ACK)
        elif not self.awaits_repeat:
            self.awaits_repeat = True
            self.answer(self.expected_psn, SEQUENCE_ERROR)
