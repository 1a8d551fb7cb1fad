# SPDX-License-Identifier: GPL-2.0
"""Random commands to every kind of backstore, and what must always hold.

Every block that is written carries a mark, and the host keeps a copy of each
disk.  A read-only ACL and a writable one map the same backstores.
"""

import random
import struct
from dataclasses import dataclass, field

import backstores
import lio
import scsi
from harness import Node
from peer import GUID, Channel, Command, Peer, iu

READER = 0x70 << 64 | GUID
MARK = b"<on a disk>"
BLOCKS = 1024  # that are used, of each disk
IU_SIZE = 8260
IMMEDIATE_ROOM = IU_SIZE - iu.IMMEDIATE_OFFSET
UNDERFLOW = iu.DATA_IN_UNDERFLOW | iu.DATA_OUT_UNDERFLOW
OVERFLOW = iu.DATA_IN_OVERFLOW | iu.DATA_OUT_OVERFLOW

# Each would quite properly stop, lock or reserve a disk.
DISRUPTIVE = {0x16, 0x1b, 0x1e, 0x56}
# All that LIO's emulation takes with an effect.  The others are drawn by name.
EFFECTIVE = {*scsi.WRITES.values(), *scsi.WRITE_SAME.values(), *DISRUPTIVE,
             0x2e, 0x8e, 0x42, 0x7f, 0x83, 0x89, 0x5f, 0xa4}
KINDS = [kind + protection for kind in ("ramdisk", "fileio", "block", "pscsi")
         for protection in ("", "-pi")]
READING = {*scsi.READS.values(), 0x3c, 0x3e}


class Violation(Exception):
    """A property does not hold."""


@dataclass
class Disk:
    name: str
    lun: int
    is_passthrough: bool
    is_protected: bool
    content: bytearray = field(default_factory=bytearray, repr=False)


@dataclass
class Draw:
    """A CDB, and what it does if it succeeds."""

    cdb: bytes
    must_succeed: bool
    data_out: bytes = b""
    data_in: int = 0  # at most
    lba: int = 0
    blocks: int = 0
    reads_blocks: bool = False
    written: bytes | None = None
    unmaps: bool = False
    must_fail: bool = False
    is_unknown: bool = False  # so its data is a guess


def make_backstores(node: Node) -> dict[str, str]:
    """By name; those with protection information end in -pi."""
    thin = {"emulate_tpu": 1, "emulate_tpws": 1}
    protected = {"pi_prot_type": 1, "pi_prot_format": 1, "pi_prot_verify": 1}
    node.run("modprobe scsi_debug add_host=2 per_host_store=1 dif=1 dix=1 "
             "dev_size_mb=4 delay=0 lbpu=1 lbpws=1 lbpws10=1")
    disk, (_, path) = backstores.scsi_disks(node, "pseudo", 2).items()
    return {
        "ramdisk": backstores.ramdisk(node, "ram"),
        "ramdisk-pi": backstores.ramdisk(node, "ram-pi", pi_prot_type=1,
                                         pi_prot_verify=1),
        "fileio": backstores.fileio(node, "file", "", **thin),
        "fileio-pi": backstores.fileio(node, "file-pi", "", **thin,
                                       **protected),
        "block": backstores.block(node, "block",
                                  backstores.Volume(node, "plain").path,
                                  **thin),
        "block-pi": backstores.block(node, "block-pi", path, **thin),
        "pscsi": backstores.pscsi_over(
            node, "scsi", backstores.fileio(node, "under", "", **thin)),
        "pscsi-pi": backstores.pscsi(node, "scsi-pi", *disk)}


def require(condition: object, what: str) -> None:
    if not condition:
        raise Violation(what)


class Trial:
    """Exports the disks as LUNs from 1, beside what lio.export() has made."""

    def __init__(self, node: Node, peer: Peer) -> None:
        group = lio.portal_group(node)
        self.folders = make_backstores(node)
        luns = dict(enumerate(self.folders.values(), 1))
        backstores.add_luns(node, group, luns)
        backstores.admit(node, group, GUID, luns)
        backstores.admit(node, group, READER, luns, read_only=True)

        self.disks = {name: Disk(name, lun, name.startswith("pscsi"),
                                 name.endswith("-pi"))
                      for lun, name in enumerate(self.folders, 1)}
        self.writer, self.reader = (
            peer.log_in(iu_size=IU_SIZE, immediate=True, initiator_id=name)
            for name in (GUID, READER))
        self.rng = random.Random(0)

    def marked(self, length: int) -> bytes:
        return b"".join(MARK + self.rng.randbytes(32 - len(MARK))
                        for _ in range(length // 32 + 1))[:length]

    def extent(self, most: int) -> tuple[int, int]:
        blocks = min(most, self.rng.choice((1, 1, 2, 7, 8, 9, 15, 16, 17, 65,
                                            self.rng.randint(1, 300))))
        return self.rng.randint(0, BLOCKS - blocks), blocks

    def flags(self) -> int:
        return self.rng.choice((0,) * 6 + (self.rng.randrange(256),
                                           self.rng.randrange(8) << 5))

    def draw_transfer(self, disk: Disk) -> Draw:
        size = self.rng.choice(list(scsi.READS))
        lba, blocks = self.extent(256 if size == 6 else BLOCKS)
        flags, length = self.flags() * (size > 6), blocks * iu.BLOCK
        draw = Draw(b"", not flags, lba=lba, blocks=blocks,
                    must_fail=flags >= scsi.PROTECT)
        if self.rng.randrange(2):
            draw.cdb = scsi.blocks_cdb(scsi.READS[size], lba, blocks, flags)
            draw.data_in, draw.reads_blocks = length, True
        else:
            draw.cdb = scsi.blocks_cdb(scsi.WRITES[size], lba, blocks, flags)
            draw.data_out = draw.written = self.marked(length)
        return draw

    def draw_write_same(self, disk: Disk) -> Draw:
        lba, blocks = self.extent(32)
        unmaps = self.rng.choice((0, scsi.UNMAP_BIT))
        flags = unmaps | self.flags() & 0xe0
        data = bytes(iu.BLOCK) if unmaps else self.marked(iu.BLOCK)
        cdb = self.rng.choice((scsi.write_same_32(lba, blocks, flags), *(
            scsi.blocks_cdb(opcode, lba, blocks, flags)
            for opcode in scsi.WRITE_SAME.values())))
        is_offered = not disk.is_protected and disk.name != "ramdisk"
        return Draw(cdb, is_offered and not flags, data, 0, lba, blocks,
                    written=data * blocks, unmaps=bool(unmaps),
                    must_fail=flags >= scsi.PROTECT)

    def draw_unmap(self, disk: Disk) -> Draw:
        lba, blocks = self.extent(32)
        cdb, data = scsi.unmap(lba, blocks, self.rng.choice((24, 5000, 8190)))
        return Draw(cdb, disk.name.startswith("fileio"), data, 0, lba, blocks,
                    written=bytes(blocks * iu.BLOCK), unmaps=True)

    def draw_compare_and_write(self, disk: Disk) -> Draw:
        lba, _ = self.extent(1)
        old = bytes(disk.content[lba * iu.BLOCK:][:iu.BLOCK])
        new, matches = self.marked(iu.BLOCK), bool(self.rng.randrange(2))
        return Draw(scsi.compare_and_write(lba),
                    matches and not disk.is_protected,
                    (old if matches else new) + new, 0, lba, 1, written=new,
                    must_fail=not matches)

    def draw_without_data(self, disk: Disk) -> Draw:
        opcode = self.rng.choice((0, *scsi.VERIFY.values(),
                                  *scsi.SYNCHRONIZE_CACHE.values()))
        return Draw(scsi.blocks_cdb(opcode, *self.extent(64)) if opcode
                    else iu.TEST_UNIT_READY, True)

    def draw_report(self, disk: Disk) -> Draw:
        length = self.rng.choice((0, 1, 8, 36, 255, 4090, 4096, 9000))
        short = min(length, 255)
        cdb, most, is_basic = self.rng.choice((
            (iu.inquiry(length), length, True),
            (struct.pack(">BBBHx", 0x12, 1, 0x83, length), length, True),
            (scsi.request_sense(short), short, True),
            (struct.pack(">BxBxBx", 0x1a, 0x3f, short), short, True),
            (scsi.mode_sense_10(length), length, True),
            (scsi.report_luns(length), length, True),
            (b"\x25", 8, True),
            (struct.pack(">BB8xI2x", 0x9e, 0x10, length), length, True),
            (struct.pack(">BB4xI2x", 0xa3, 0x0a, length), length, False),
            (struct.pack(">BB4xI2x", 0xa3, 0x0c, length), length, False),
            (scsi.reserve_in(self.rng.randrange(4), length), length, False)))
        return Draw(cdb, is_basic and length >= 36, data_in=most)

    def draw_anything(self, disk: Disk, is_read_only: bool) -> Draw:
        """Whatever it is, it must not change the disk."""
        if disk.is_passthrough and not is_read_only:
            return self.draw_report(disk)
        avoided = READING | (DISRUPTIVE if is_read_only else EFFECTIVE)
        opcode = self.rng.choice(sorted(self.rng.choice((
            set(range(256)), EFFECTIVE | {0, 0x04, 0x48})) - avoided))
        rest = bytes(self.rng.choice((0, 0, 0, 1, 8, self.rng.randrange(256)))
                     for _ in range(15))
        draw = Draw(bytes([opcode]) + rest, False, is_unknown=True)
        if self.rng.randrange(2):
            draw.data_out = self.marked(self.rng.choice((0, 24, 512)))
        else:
            draw.data_in = 1 << 32
        return draw

    def draw(self, disk: Disk, is_read_only: bool) -> Draw:
        if not self.rng.randrange(6):
            return self.draw_anything(disk, is_read_only)
        return self.rng.choice((
            *[self.draw_transfer] * 5, self.draw_write_same, self.draw_unmap,
            self.draw_compare_and_write, self.draw_without_data,
            self.draw_report, self.draw_report))(disk)

    def buffer(self, draw: Draw) -> tuple[bytes, int]:
        """Mostly the right one; else the data out, or the length in."""
        right = len(draw.data_out) or draw.data_in % (1 << 32)
        if self.rng.randrange(2) and draw.data_in < 1 << 32:
            return draw.data_out, draw.data_in
        length = self.rng.choice((0, right, right // 2, max(right - 1, 0),
                                  right + 1, right + iu.BLOCK, 5000))
        if bool(draw.data_out) == bool(self.rng.randrange(4)):
            return (draw.data_out + self.marked(length))[:length], 0
        return b"", length

    def submit(self, channel: Channel, disk: Disk, cdb: bytes, data_out: bytes,
               data_in: int) -> tuple[Command, bool]:
        """Also returns whether the data was immediate."""
        immediate = (0 < len(data_out) <= IMMEDIATE_ROOM and len(cdb) <= 16
                     and bool(self.rng.randrange(2)))
        fragments = 0 if immediate else self.rng.choice((0, 0, 1, 3, 40))
        inside = self.rng.choice((None, None, 0)) if fragments else None
        attribute = self.rng.choice((iu.SIMPLE, iu.SIMPLE, iu.HEAD_OF_QUEUE,
                                     iu.ORDERED))
        for _ in range(16):
            command = channel.submit(
                cdb, data_out=data_out, data_in=data_in, lun=disk.lun,
                immediate=immediate, fragments=fragments, inside=inside,
                attribute=attribute)
            if not channel.finish(command).invites_repeat:
                break
        return command, immediate

    @staticmethod
    def check_residual(command: Command, response: iu.Response) -> None:
        residual = response.residual_in + response.residual_out
        unused = len(command.data) - command.moved
        if response.sense_code == scsi.INVALID_FIELD_IN_IU and not residual:
            require(not command.moved, "a malformed command moved data")
        elif response.flags & OVERFLOW:
            require(residual and not unused, "an overflow left room")
        else:
            require(residual == unused
                    and bool(response.flags & UNDERFLOW) == bool(unused),
                    f"{unused} bytes were not moved")

    @staticmethod
    def check_data_in(disk: Disk, draw: Draw, command: Command,
                      response: iu.Response) -> None:
        data = command.data[:command.moved]
        require(len(data) <= draw.data_in or draw.is_unknown,
                "more data came than was asked for")
        if not draw.reads_blocks:
            require(MARK not in data, "data of another command came")
        elif response.status == iu.GOOD:
            wanted = disk.content[draw.lba * iu.BLOCK:][:draw.data_in]
            require(data == wanted[:len(command.data)], "wrong data came")
            require(not response.flags & OVERFLOW if len(data) == len(wanted)
                    else response.flags & OVERFLOW
                    and response.residual_in == len(wanted) - len(data),
                    "the overflow is wrong")

    def check_content(self, disk: Disk, lba: int, blocks: int,
                      unmapped: bool = False) -> None:
        """A disk may ignore an unmapping."""
        found = self.writer.read(lba, blocks, lun=disk.lun)
        for at in range(0, len(found), iu.BLOCK):
            block, start = found[at:][:iu.BLOCK], lba * iu.BLOCK + at
            if unmapped and not any(block):
                disk.content[start:start + iu.BLOCK] = block
            require(block == disk.content[start:start + iu.BLOCK],
                    f"block {start // iu.BLOCK} of {disk.name} is wrong")

    def check(self, disk: Disk, channel: Channel, draw: Draw, data_out: bytes,
              data_in: int) -> None:
        command, immediate = self.submit(channel, disk, draw.cdb, data_out,
                                         data_in)
        response = channel.finish(command)
        is_good = response.status == iu.GOOD
        require(channel.credits == channel.grant.credits, "a credit is lost")
        if not immediate:
            self.check_residual(command, response)
        if not data_out:
            self.check_data_in(disk, draw, command, response)

        may_write = channel is self.writer
        if (data_out, data_in) == (draw.data_out, draw.data_in):
            require(is_good or not draw.must_succeed
                    or draw.written and not may_write, f"it got {response}")
        require(not (is_good and draw.must_fail), "it succeeded")
        if draw.written is None:
            return

        require(not is_good or may_write, "a read-only LUN took a write")
        require(not is_good or data_out.startswith(draw.data_out),
                "it succeeded without its data")
        if is_good and not draw.unmaps:
            start = draw.lba * iu.BLOCK
            disk.content[start:start + len(draw.written)] = draw.written
        self.check_content(disk, draw.lba, draw.blocks,
                           is_good and draw.unmaps)

    def run(self, name: str, seed: int, count: int) -> None:
        """Raises Violation, with the command that has caused it."""
        disk = self.disks[name]
        self.rng.seed(f"{name} {seed}")
        disk.content = bytearray(self.marked(BLOCKS * iu.BLOCK))
        self.writer.write(0, bytes(disk.content), lun=disk.lun)

        for number in range(count):
            channel = self.rng.choice((self.writer, self.writer, self.reader))
            draw = self.draw(disk, channel is self.reader)
            data_out, data_in = self.buffer(draw)
            try:
                self.check(disk, channel, draw, data_out, data_in)
            except Violation as violation:
                access = "read-only" if channel is self.reader else "writable"
                raise Violation(
                    f"command {number} of seed {seed}, {draw.cdb.hex()} with "
                    f"{len(data_out)} out and {data_in} in, to a {access} "
                    f"{name}: {violation}") from None
        self.check_content(disk, 0, BLOCKS)
