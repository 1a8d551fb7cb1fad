# SPDX-License-Identifier: GPL-2.0
"""InfiniBand packets without a global route, from the LRH to the CRCs."""

import struct
from dataclasses import dataclass

UD_SEND = 0x64
PERMISSIVE_LID = 0xffff
DEFAULT_PKEY = 0xffff
MANAGEMENT_VL = 15
NUMBER_MASK = 0xffffff  # of QP numbers and sequence numbers

HEADERS = struct.Struct(">BBHHHBBHII")  # LRH and BTH
NEXT_IS_BTH = 2
MIGRATED = 0x40
ACK_REQUEST = 1 << 31
ICRC_SIZE = 4
CRC_SIZE = 6


@dataclass(frozen=True)
class Packet:
    opcode: int
    dlid: int
    slid: int
    qpn: int
    body: bytes  # extension headers and payload
    psn: int = 0
    ack_request: bool = False
    pkey: int = DEFAULT_PKEY

    def pack(self) -> bytes:
        pad = -len(self.body) % 4
        words = (HEADERS.size + len(self.body) + pad + ICRC_SIZE) // 4
        lane = 0 if self.qpn else MANAGEMENT_VL
        return HEADERS.pack(
            lane << 4, NEXT_IS_BTH, self.dlid, words, self.slid, self.opcode,
            MIGRATED | pad << 4, self.pkey, self.qpn,
            self.ack_request * ACK_REQUEST | self.psn
        ) + self.body + bytes(pad + CRC_SIZE)

    @classmethod
    def unpack(cls, frame: bytes) -> "Packet":
        _, _, dlid, _, slid, opcode, flags, pkey, qpn, psn = (
            HEADERS.unpack_from(frame))
        pad = flags >> 4 & 3
        return cls(opcode, dlid, slid, qpn & NUMBER_MASK,
                   frame[HEADERS.size:-pad - CRC_SIZE], psn & NUMBER_MASK,
                   bool(psn & ACK_REQUEST), pkey)
