# SPDX-License-Identifier: GPL-2.0
"""SRP's information units.  Nothing here checks that one makes sense."""

import struct
from dataclasses import dataclass
from typing import Sequence

from .memory import Descriptor

LOGIN_REQ, TSK_MGMT, CMD, I_LOGOUT, RSP, LOGIN_REJ = 0, 1, 2, 3, 0xc1, 0xc2
DIRECT, INDIRECT, IMMEDIATE = 1, 2, 3
(ABORT_TASK, ABORT_TASK_SET, CLEAR_TASK_SET, LUN_RESET,
 CLEAR_ACA) = 0x01, 0x02, 0x04, 0x08, 0x40
(NO_REASON, NO_RESOURCES, IU_TOO_LARGE, WRONG_TARGET, BAD_FORMAT,
 NO_MULTICHANNEL, CHANNEL_LIMIT) = range(0x10000, 0x10007)

SIMPLE, HEAD_OF_QUEUE, ORDERED = 0, 1, 2
DATA_OUT_OVERFLOW, DATA_OUT_UNDERFLOW = 0x04, 0x08
DATA_IN_OVERFLOW, DATA_IN_UNDERFLOW = 0x10, 0x20

GOOD, CHECK_CONDITION, BUSY, TASK_SET_FULL = 0, 2, 8, 0x28
RESERVATION_CONFLICT, TASK_ABORTED = 0x18, 0x40
ILLEGAL_REQUEST, UNIT_ATTENTION, ABORTED_COMMAND = 5, 6, 0xb

BLOCK = 512
IMMEDIATE_OFFSET = 68
IMMEDIATE_FLAG = 0x80
BOTH_FORMATS = 6

LOGIN = struct.Struct(">B15xI4xHBxH2x16sQQ")
GRANT = struct.Struct(">4xI8xIIxxB")
COMMAND = struct.Struct(">B4xBBBQ4xH6xxBxB16s")
TASK = struct.Struct(">B7xQ4xH6x2xBxQ8x")
RESPONSE = struct.Struct(">4xIQ2xBBIIII")
DESCRIPTOR = struct.Struct(">QII")

TEST_UNIT_READY = bytes(6)


def inquiry(length: int = 36) -> bytes:
    return struct.pack(">B2xHx", 0x12, length)


def read(lba: int, blocks: int) -> bytes:
    return struct.pack(">BxQI2x", 0x88, lba, blocks)


def write(lba: int, blocks: int) -> bytes:
    return struct.pack(">BxQI2x", 0x8a, lba, blocks)


def login(initiator_id: bytes, target_guid: int, iu_size: int,
          multichannel: bool, immediate: bool) -> bytes:
    return LOGIN.pack(LOGIN_REQ, iu_size, BOTH_FORMATS,
                      multichannel | immediate * IMMEDIATE_FLAG,
                      immediate * IMMEDIATE_OFFSET, initiator_id, target_guid,
                      target_guid)


@dataclass(frozen=True)
class Grant:
    """What a login's answer says."""

    credits: int
    request_size: int
    response_size: int
    flags: int


def direct(buffer: Descriptor) -> bytes:
    return DESCRIPTOR.pack(buffer.address, buffer.key, buffer.length)


def indirect(buffers: Sequence[Descriptor], *, entries: int | None = None,
             total: int | None = None) -> bytes:
    """A table inside the command; entries and total can lie about it."""
    if entries is None:
        entries = len(buffers)
    if total is None:
        total = sum(buffer.length for buffer in buffers)
    return (DESCRIPTOR.pack(0, 0, entries * DESCRIPTOR.size)
            + struct.pack(">I", total) + b"".join(map(direct, buffers)))


def external(table: Descriptor, total: int,
             first: Sequence[Descriptor] = ()) -> bytes:
    """A table in the initiator's memory, and a copy of its first entries."""
    return (direct(table) + struct.pack(">I", total)
            + b"".join(map(direct, first)))


def immediate(data: bytes, *, length: int | None = None) -> bytes:
    header = struct.pack(">I", len(data) if length is None else length)
    return header.ljust(IMMEDIATE_OFFSET - COMMAND.size, b"\0") + data


def command(tag: int, cdb: bytes, descriptors: bytes = b"", *,
            data_out: int = 0, data_in: int = 0, count: int = 0,
            extra_cdb: int = 0, lun: int = 0,
            attribute: int = SIMPLE) -> bytes:
    """data_out and data_in are formats; count is of a table's entries."""
    return COMMAND.pack(CMD, data_out << 4 | data_in, count if data_out else 0,
                        count if data_in else 0, tag, lun, attribute,
                        extra_cdb, cdb) + descriptors


def task_management(tag: int, function: int, task: int = 0,
                    lun: int = 0) -> bytes:
    return TASK.pack(TSK_MGMT, tag, lun, function, task)


@dataclass(frozen=True)
class Response:
    credits: int
    tag: int
    flags: int
    status: int
    residual_out: int
    residual_in: int
    data: bytes
    sense: bytes

    @classmethod
    def unpack(cls, unit: bytes) -> "Response":
        credits, tag, flags, status, out, into, sense_size, data_size = (
            RESPONSE.unpack_from(unit))
        rest = unit[RESPONSE.size:]
        return cls(credits, tag, flags, status, out, into, rest[:data_size],
                   rest[data_size:][:sense_size])

    @property
    def sense_code(self) -> tuple[int, int, int] | None:
        """The key, the additional code and its qualifier."""
        if len(self.sense) < 14:
            return None
        return self.sense[2] & 0xf, self.sense[12], self.sense[13]

    @property
    def invites_repeat(self) -> bool:
        key, _, _ = self.sense_code or (0, 0, 0)
        return self.status in (BUSY, TASK_SET_FULL) or key == UNIT_ATTENTION

    @property
    def is_good(self) -> bool:
        return not (self.status or self.residual_out or self.residual_in)
