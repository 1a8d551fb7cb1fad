# SPDX-License-Identifier: GPL-2.0
"""CDBs, parameter lists and sense codes beyond the peer's few."""

import struct

from peer import Channel, Command, iu

READS = {6: 0x08, 10: 0x28, 12: 0xa8, 16: 0x88}
WRITES = {6: 0x0a, 10: 0x2a, 12: 0xaa, 16: 0x8a}
WRITE_SAME = {10: 0x41, 16: 0x93}
VERIFY = {10: 0x2f, 16: 0x8f}
SYNCHRONIZE_CACHE = {10: 0x35, 16: 0x91}
RESERVE_6, RELEASE_6 = b"\x16", b"\x17"

# In the second byte of a CDB
PROTECT, UNMAP_BIT, BYTCHK = 0x20, 0x08, 0x02

REGISTER, RESERVE, CLEAR, PREEMPT_AND_ABORT, REGISTER_AND_MOVE = 0, 1, 3, 5, 7
WRITE_EXCLUSIVE = 1

INVALID_OPCODE = (5, 0x20, 0)
INVALID_FIELD_IN_CDB = (5, 0x24, 0)
INVALID_FIELD_IN_IU = (5, 0x0e, 3)
LUN_NOT_SUPPORTED = (5, 0x25, 0)
WRITE_PROTECTED = (7, 0x27, 0)
MISCOMPARE = (0xe, 0x1d, 0)


def blocks_cdb(opcode: int, lba: int, blocks: int, flags: int = 0) -> bytes:
    """In the layout that goes with the opcode's group."""
    if opcode < 0x20:
        return struct.pack(">IBx", opcode << 24 | lba, blocks % 256)
    layout = {4: ">BBQI2x", 5: ">BBII2x"}.get(opcode >> 5, ">BBIxHx")
    return struct.pack(layout, opcode, flags, lba, blocks)


def write_same_32(lba: int, blocks: int, flags: int = 0) -> bytes:
    return struct.pack(">B6xBHBxQ8xI", 0x7f, 0x18, 0x0d, flags, lba, blocks)


def compare_and_write(lba: int, flags: int = 0) -> bytes:
    return blocks_cdb(0x89, lba, 1, flags)


def unmap(lba: int, blocks: int, length: int = 24) -> tuple[bytes, bytes]:
    return (struct.pack(">B6xHx", 0x42, length),
            struct.pack(">HH4xQI4x", 22, 16, lba, blocks).ljust(length, b"\0"))


def request_sense(length: int) -> bytes:
    return struct.pack(">B3xBx", 0x03, length)


def mode_sense_10(length: int) -> bytes:
    """Of all pages"""
    return struct.pack(">BxB4xHx", 0x5a, 0x3f, length)


def report_luns(length: int) -> bytes:
    return struct.pack(">B5xI2x", 0xa0, length)


def reserve_in(action: int, length: int) -> bytes:
    return struct.pack(">BB5xHx", 0x5e, action, length)


def reserve_out(action: int, key: int, other_key: int = 0,
                rest: bytes = bytes(8)) -> tuple[bytes, bytes]:
    parameters = struct.pack(">QQ", key, other_key) + rest
    return (struct.pack(">BBB2xIx", 0x5f, action, WRITE_EXCLUSIVE,
                        len(parameters)), parameters)


def move_to(port: int, initiator: int) -> bytes:
    """The end of REGISTER AND MOVE's parameters, with SRP's TransportID."""
    return struct.pack(">2xHIB7x", port, 24, 4) + initiator.to_bytes(16, "big")


def copy(source: bytes, destination: bytes, blocks: int, source_lba: int = 0,
         destination_lba: int = 0) -> tuple[bytes, bytes]:
    """EXTENDED COPY between two NAA designators"""
    def device(designator: bytes) -> bytes:
        return struct.pack(">B3xBBxB16s6xH", 0xe4, 1, 3, 16, designator,
                           iu.BLOCK)

    parameters = (struct.pack(">xBH4xII", 0x18, 64, 28, 0) + device(source)
                  + device(destination)
                  + struct.pack(">BxHHH2xHQQ", 2, 24, 0, 1, blocks, source_lba,
                                destination_lba))
    return struct.pack(">B9xI2x", 0x83, len(parameters)), parameters


def run(channel: Channel, cdb: bytes, data_out: bytes = b"", *, lun: int,
        data_in: int = 0, immediate: bool = False) -> Command:
    """Like submit() and finish(), and again after a unit attention."""
    for _ in range(16):
        command = channel.submit(cdb, data_out=data_out, data_in=data_in,
                                 lun=lun, immediate=immediate)
        key, _, _ = channel.finish(command).sense_code or (0, 0, 0)
        if key != iu.UNIT_ATTENTION:
            break
    return command


def answer(channel: Channel, cdb: bytes, data_out: bytes = b"", *, lun: int,
           data_in: int = 0, immediate: bool = False) -> iu.Response:
    return channel.finish(run(channel, cdb, data_out, lun=lun, data_in=data_in,
                              immediate=immediate))


def designator(channel: Channel, lun: int) -> bytes:
    page = run(channel, b"\x12\x01\x83\x00\xff", data_in=255, lun=lun).data
    return bytes(page[8:24])
