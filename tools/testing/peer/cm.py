# SPDX-License-Identifier: GPL-2.0
"""The active side of connection management."""

import itertools
import random
import struct
from dataclasses import dataclass

from .errors import PeerError
from .mad import CONNECTION, SEND, Mad, Management
from .subnet import MTU_2048, PREFIX

REQ, MRA, REJ, REP, RTU, DREQ, DREP = range(0x10, 0x17)
TIMED_OUT, UNKNOWN_ID, CONSUMER_REJECT = 4, 6, 28

IDS = struct.Struct(">II")
REQUEST = struct.Struct(">I4xQQ8xII3xBIHBBHHQQQQI3xB44x")
REJECTION = struct.Struct(">BBHQ")
REJ_PRIVATE_DATA, REP_PRIVATE_DATA = 84, 36
ABOUT_REP, ABOUT_OTHER = 1 << 6, 2 << 6
RATE_10_GBPS = 3
REPEAT_SECONDS = 4


def message(kind: int, body: bytes, tid: int = 0) -> Mad:
    return Mad(CONNECTION, SEND, kind, body, tid=tid, class_version=2)


@dataclass(frozen=True)
class Terms:
    """What a REQ asks of the target.  Times are codes: 18 is a second."""

    mtu: int = MTU_2048
    rdma_reads: int = 4
    ack_timeout: int = 18
    retries: int = 7
    rnr_retries: int = 7
    cm_timeout: int = 20
    cm_retries: int = 15

    @property
    def mtu_bytes(self) -> int:
        return 128 << self.mtu


class Connection:
    def __init__(self, manager: "Manager", local_id: int) -> None:
        self.manager = manager
        self.mads = manager.mads
        self.local_id = local_id
        self.tid = next(self.mads.tids)
        self.reply: Mad | None = None
        self.rejection: Mad | None = None
        self.confirmed = False
        self.got_dreq = self.got_drep = False
        self.answers_dreq = True

    @property
    def remote_id(self) -> int:
        return self.reply.number(0, 4) if self.reply else 0

    @property
    def remote_qpn(self) -> int:
        return self.reply.number(12, 3) if self.reply else 0

    @property
    def first_psn(self) -> int:
        return self.reply.number(20, 3) if self.reply else 0

    @property
    def ended(self) -> bool:
        return self.got_dreq or self.got_drep or bool(self.rejection)

    def is_over(self) -> bool:
        """Like ended, but an error if no news can come."""
        if not self.ended:
            self.mads.link.require_active()
        return self.ended

    def message(self, kind: int, rest: bytes = b"") -> Mad:
        return message(kind, IDS.pack(self.local_id, self.remote_id) + rest,
                       self.tid)

    def request(self, terms: Terms, service: int, port_guid: int, qpn: int,
                psn: int, private_data: bytes) -> Mad:
        link, guid = self.mads.link, self.manager.guid
        return message(REQ, REQUEST.pack(
            self.local_id, service, guid, qpn << 8 | terms.rdma_reads, 0,
            terms.cm_timeout << 3,
            psn << 8 | terms.cm_timeout << 3 | terms.retries, self.mads.pkey,
            terms.mtu << 4 | terms.rnr_retries, terms.cm_retries << 4,
            link.lid, link.target_lid, PREFIX, guid, PREFIX, port_guid,
            RATE_10_GBPS, terms.ack_timeout << 3) + private_data, self.tid)

    def open(self, request: Mad, timeout: float) -> None:
        """Return once there is a reply or a rejection."""
        try:
            self.mads.repeat_until("an answer to the login", request,
                                   lambda: self.reply or self.is_over(),
                                   timeout, REPEAT_SECONDS)
        except PeerError:
            self.reject(TIMED_OUT)
            raise

    def confirm(self) -> None:
        self.confirmed = True
        self.mads.send(self.message(RTU))

    def reject(self, reason: int = CONSUMER_REJECT) -> None:
        self.manager.connections.pop(self.local_id, None)
        self.mads.send(self.message(REJ, REJECTION.pack(
            ABOUT_OTHER, 8 << 1, reason, self.manager.guid)))

    def dreq(self) -> Mad:
        return self.message(DREQ, struct.pack(">I", self.remote_qpn << 8))

    def close(self, timeout: float) -> None:
        self.mads.repeat_until("an answer to the logout", self.dreq(),
                               self.is_over, timeout)

    def receive(self, mad: Mad) -> None:
        if mad.attribute == REP and not self.reply:
            self.reply = mad
        elif mad.attribute == REP and self.confirmed:
            self.confirm()
        elif mad.attribute == REJ:
            self.rejection = mad
        self.got_dreq |= mad.attribute == DREQ
        self.got_drep |= mad.attribute == DREP


class Manager:
    def __init__(self, mads: Management, guid: int) -> None:
        self.mads = mads
        self.guid = guid
        self.ids = itertools.count(random.randrange(1, 1 << 31))
        self.connections: dict[int, Connection] = {}
        mads.handlers[CONNECTION] = self.receive

    def new_connection(self) -> Connection:
        connection = Connection(self, next(self.ids))
        self.connections[connection.local_id] = connection
        return connection

    def receive(self, mad: Mad) -> None:
        remote_id, local_id = IDS.unpack_from(mad.body)
        ids = IDS.pack(local_id, remote_id)
        connection = self.connections.get(local_id)

        # A REQ that was repeated can be rejected first and accepted later.
        if mad.attribute == REP and (not connection or connection.ended):
            self.mads.send(message(
                REJ, ids + REJECTION.pack(ABOUT_REP, 0, UNKNOWN_ID, 0),
                mad.tid))
            return
        if mad.attribute == DREQ and (not connection
                                      or connection.answers_dreq):
            self.mads.send(message(DREP, ids, mad.tid))
        if connection:
            connection.receive(mad)
