# SPDX-License-Identifier: GPL-2.0
"""Subnet administration for the target alone: its groups, and its own path."""

import struct
from dataclasses import replace

from .mad import GET, RESPONSE, SET, Mad, Management

ADMINISTRATION = 3
PATH_RECORD, MEMBER_RECORD = 0x35, 0x38
RECORD = 32  # where it starts in a message's body
FIRST_MLID = 0xc000
QKEY = 0x0b1b
EXACTLY = 0x80
MTU_2048, RATE_10, LIFETIME = 4, 3, 14


class Administrator:
    """Grants every request."""

    def __init__(self, mads: Management) -> None:
        self.mads = mads
        self.mlids: dict[bytes, int] = {}
        mads.handlers[ADMINISTRATION] = self.receive

    def receive(self, request: Mad) -> None:
        record = bytearray(request.body[RECORD:])
        if request.attribute == PATH_RECORD:
            lid = self.mads.link.target_lid
            struct.pack_into(">HH", record, 40, lid, lid)
            record[54:57] = bytes(EXACTLY | value for value in
                                  (MTU_2048, RATE_10, LIFETIME))
        else:
            mlid = self.mlids.setdefault(bytes(record[:16]),
                                         FIRST_MLID + len(self.mlids))
            qkey = int.from_bytes(record[32:36], "big") or QKEY
            struct.pack_into(">IHB", record, 32, qkey, mlid,
                             EXACTLY | MTU_2048)
            record[42] = EXACTLY | RATE_10
        method = GET if request.method == SET else request.method
        self.mads.send(replace(request, method=RESPONSE | method,
                               body=request.body[:RECORD] + record))
