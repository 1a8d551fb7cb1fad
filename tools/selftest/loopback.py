# SPDX-License-Identifier: GPL-2.0
"""Two QPs on one port that talk to each other, through pyverbs."""

import time
from enum import IntEnum
from typing import Any

from pyverbs.addr import AH, AHAttr
from pyverbs.cq import CQ, CompChannel
from pyverbs.device import Context
from pyverbs.mr import MR
from pyverbs.pd import PD
from pyverbs.qp import QP, QPAttr, QPCap, QPInitAttr
from pyverbs.wr import SGE, RecvWR, SendWR

from card import Failure

# libibverbs' constants. The module that has them differs between releases.
RC, UC, UD = 2, 3, 4
SIGNALED, INLINE = 2, 8
ALL_ACCESS = 15
QP_STATE, QP_EN_SQD_ASYNC_NOTIFY = 1, 4


class Opcode(IntEnum):
    RDMA_WRITE = 0
    RDMA_WRITE_WITH_IMM = 1
    SEND = 2
    SEND_WITH_IMM = 3
    RDMA_READ = 4
    CMP_AND_SWP = 5
    FETCH_AND_ADD = 6


class State(IntEnum):
    RESET = 0
    RTS = 3
    SQD = 4
    ERR = 6


class Status(IntEnum):
    SUCCESS = 0
    LOC_LEN_ERR = 1
    LOC_PROT_ERR = 4
    WR_FLUSH_ERR = 5
    REM_INV_REQ_ERR = 9
    REM_ACCESS_ERR = 10
    RETRY_EXC_ERR = 12
    RNR_RETRY_EXC_ERR = 13


BUFFER_SIZE = 1 << 20
DEPTH = 16
INLINE_SIZE = 64
QKEY = 0x5e1f7e57
IMMEDIATE = 0x1badcafe
WAIT_SECONDS = 5
# About a second, for the sake of a machine that is emulated
ACK_TIMEOUT = 18


def expect(what: str, found: object, wanted: object) -> None:
    if found != wanted:
        raise Failure(f"{what} is {found}, not {wanted}")


def status_name(code: int) -> str:
    return next((status.name for status in Status if status == code),
                f"status {code}")


class End:
    """A QP with its CQ and its buffer"""

    def __init__(self, context: Any, pd: Any, transport: int, vector: int,
                 srq: Any) -> None:
        self.channel = CompChannel(context)
        self.cq = CQ(context, 2 * DEPTH, None, self.channel, vector)
        self.mr = MR(pd, BUFFER_SIZE, ALL_ACCESS)
        self.qp = QP(pd, QPInitAttr(
            qp_type=transport, scq=self.cq, rcq=self.cq, srq=srq,
            cap=QPCap(DEPTH, DEPTH, 2, 2, INLINE_SIZE)))

    def pieces(self, length: int, lkey: int | None = None) -> list[Any]:
        """The start of the buffer, as a list of two if it can be"""
        key, half = self.mr.lkey if lkey is None else lkey, length // 2
        return [SGE(self.mr.buf + start, size, key)
                for start, size in ((0, half), (half, length - half)) if size]

    def receive_request(self, length: int = BUFFER_SIZE) -> Any:
        pieces = self.pieces(length)
        return RecvWR(num_sge=len(pieces), sg=pieces)

    def move_to(self, state: State, notify: bool = False) -> None:
        attributes = QPAttr(qp_state=state)
        attributes.en_sqd_async_notify = notify
        self.qp.modify(attributes, QP_STATE | QP_EN_SQD_ASYNC_NOTIFY * notify)

    def state(self) -> int:
        return int(self.qp.query(QP_STATE)[0].qp_state)

    def complete(self, status: Status = Status.SUCCESS) -> Any:
        deadline = time.monotonic() + WAIT_SECONDS
        while not (polled := self.cq.poll()[1]):
            if time.monotonic() > deadline:
                raise Failure(f"no completion came in {WAIT_SECONDS} s")
        expect("the completion", status_name(polled[0].status), status.name)
        return polled[0]


class Loopback:
    """The port may be down, and its LID 0."""

    def __init__(self, device: str, port: int) -> None:
        self.context = Context(name=device)
        self.pd = PD(self.context)
        self.port = port
        self.path = AHAttr(dlid=self.context.query_port(port).lid,
                           port_num=port)

    def connect(self, transport: int = RC, vector: int = 0,
                srq: Any = None) -> None:
        self.transport = transport
        self.sender = End(self.context, self.pd, transport, vector, None)
        self.receiver = End(self.context, self.pd, transport, vector, srq)
        self.ah = AH(self.pd, attr=self.path) if transport == UD else None
        self.start()

    def start(self) -> None:
        for end, peer in ((self.sender, self.receiver),
                          (self.receiver, self.sender)):
            attributes = QPAttr(port_num=self.port)
            attributes.ah_attr = self.path
            attributes.dest_qp_num = peer.qp.qp_num
            attributes.qkey = QKEY
            attributes.qp_access_flags = ALL_ACCESS
            attributes.timeout = ACK_TIMEOUT
            attributes.retry_cnt = attributes.min_rnr_timer = 1
            attributes.max_rd_atomic = attributes.max_dest_rd_atomic = 1
            end.qp.to_init(attributes)
            end.qp.to_rts(attributes)

    def request(self, opcode: Opcode, length: int, flags: int = 0,
                lkey: int | None = None, rkey: int | None = None) -> Any:
        """Between the starts of the two buffers"""
        pieces = self.sender.pieces(length or 1, lkey)
        request = SendWR(opcode=opcode, num_sge=len(pieces), sg=pieces,
                         imm_data=IMMEDIATE, send_flags=SIGNALED | flags)
        if not length:
            # pyverbs makes no request without a list.
            request.num_sge = 0
        if self.transport == UD:
            request.set_wr_ud(self.ah, self.receiver.qp.qp_num, QKEY)
        else:
            request.set_wr_rdma(self.receiver.mr.rkey if rkey is None
                                else rkey, self.receiver.mr.buf)
        return request

    def run(self, request: Any, status: Status = Status.SUCCESS) -> None:
        self.sender.qp.post_send(request)
        self.sender.complete(status)

    def close(self) -> None:
        """This destroys every object, and raises an error if one stays."""
        self.context.close()
