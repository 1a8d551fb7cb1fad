# SPDX-License-Identifier: GPL-2.0
"""The checks that run in loopback."""

import os
import select
import sys
from functools import partial
from pathlib import Path
from typing import Any, Callable

from pyverbs.srq import SRQ, SrqAttr, SrqInitAttr
from pyverbs.wr import SGE, SendWR

from card import Failure
from loopback import (BUFFER_SIZE, DEPTH, IMMEDIATE, INLINE, INLINE_SIZE, RC,
                      UC, UD, WAIT_SECONDS, Loopback, Opcode, State, Status,
                      expect)

GRH_SIZE = 40
SRQ_LIMIT = 2
CONNECTED_SIZES = (0, 1, 1024, 4099, BUFFER_SIZE)
DATAGRAM_SIZES = (0, 1, 255, 1024)
SENDS = (Opcode.SEND, Opcode.SEND_WITH_IMM)
WRITES = (Opcode.RDMA_WRITE, Opcode.RDMA_WRITE_WITH_IMM)
WITH_IMM = (Opcode.SEND_WITH_IMM, Opcode.RDMA_WRITE_WITH_IMM)

Check = Callable[[Loopback], None]


def transfer(loop: Loopback, opcode: Opcode, size: int, flags: int = 0,
             queue: Any = None) -> None:
    source, sink = loop.sender, loop.receiver
    if opcode == Opcode.RDMA_READ:
        source, sink = sink, source
    offset = GRH_SIZE if loop.transport == UD else 0
    data = os.urandom(size)
    source.mr.write(data, size)
    sink.mr.write(bytes(offset + size), offset + size)

    is_received = opcode in SENDS + WITH_IMM
    if is_received:
        (queue or sink.qp).post_recv(sink.receive_request())
    loop.run(loop.request(opcode, size, flags))
    if is_received:
        completion = sink.complete()
        expect("the length", completion.byte_len, offset + size)
        if opcode in WITH_IMM:
            expect("the immediate data", completion.imm_data, IMMEDIATE)
    elif loop.transport == UC:
        # Nothing acknowledges it, but a later send cannot overtake it.
        sink.qp.post_recv(sink.receive_request())
        loop.run(loop.request(Opcode.SEND, 0))
        sink.complete()
    if sink.mr.read(size, offset) != data:
        raise Failure(f"a {opcode.name} of {size} bytes changed the data")


def transfers(transport: int, opcodes: tuple[Opcode, ...],
              loop: Loopback) -> None:
    loop.connect(transport)
    for opcode in opcodes:
        for size in DATAGRAM_SIZES if transport == UD else CONNECTED_SIZES:
            transfer(loop, opcode, size)
        if opcode != Opcode.RDMA_READ:
            transfer(loop, opcode, INLINE_SIZE, INLINE)
    # Around the rings, twice
    for _ in range(2 * DEPTH):
        transfer(loop, opcodes[0], 8)


def atomics(loop: Loopback) -> None:
    loop.connect()
    local, remote = loop.sender.mr, loop.receiver.mr
    remote.write((5).to_bytes(8, sys.byteorder), 8)
    for opcode, operands, before, after in (
            (Opcode.FETCH_AND_ADD, (1 << 40, 0), 5, 5 + (1 << 40)),
            (Opcode.CMP_AND_SWP, (5 + (1 << 40), 7), 5 + (1 << 40), 7),
            (Opcode.CMP_AND_SWP, (8, 9), 7, 7)):
        request = SendWR(opcode=opcode, num_sge=1,
                         sg=[SGE(local.buf, 8, local.lkey)])
        request.set_wr_atomic(remote.rkey, remote.buf, *operands)
        loop.run(request)
        expect(f"the result of {opcode.name}",
               [int.from_bytes(mr.read(8, 0), sys.byteorder)
                for mr in (local, remote)], [before, after])


def event_files() -> set[int]:
    return {int(file.name) for file in Path("/proc/self/fd").iterdir()
            if "infinibandevent" in os.path.realpath(file)}


def wait_for_event(files: set[int], what: str) -> None:
    """The event is left unread, so that it needs no acknowledgement."""
    if not select.select(files, [], [], WAIT_SECONDS)[0]:
        raise Failure(f"no {what} came in {WAIT_SECONDS} s")


def asynchronous_event(loop: Loopback) -> None:
    files = event_files()
    loop.connect()
    loop.sender.move_to(State.SQD, notify=True)
    wait_for_event(files, "SQ drained event")


def completion_event(vector: int, loop: Loopback) -> None:
    others = event_files()
    loop.connect(vector=vector)
    loop.receiver.qp.post_recv(loop.receiver.receive_request())
    loop.receiver.cq.req_notify()
    loop.receiver.move_to(State.ERR)
    wait_for_event(event_files() - others, "completion event")


def shared_receive_queue(loop: Loopback) -> None:
    files = event_files()
    srq = SRQ(loop.pd, SrqInitAttr(SrqAttr(max_wr=DEPTH, max_sge=2)))
    loop.connect(srq=srq)
    for size in (*CONNECTED_SIZES, *[8] * 2 * DEPTH):
        transfer(loop, Opcode.SEND, size, queue=srq)

    srq.post_recv(loop.receiver.receive_request())
    srq.post_recv(loop.receiver.receive_request())
    srq.modify(SrqAttr(srq_limit=2), SRQ_LIMIT)
    expect("the limit", srq.query().srq_limit, 2)
    loop.run(loop.request(Opcode.SEND, 8))
    wait_for_event(files, "SRQ limit event")


def qp_states(loop: Loopback) -> None:
    loop.connect()
    for state in (State.SQD, State.ERR, State.RESET):
        for end in (loop.sender, loop.receiver):
            end.move_to(state)
            expect("the QP's state", end.state(), state.value)
    loop.start()
    transfer(loop, Opcode.SEND, 8)


def resize_cq(loop: Loopback) -> None:
    loop.connect()
    loop.receiver.qp.post_recv(loop.receiver.receive_request())
    loop.run(loop.request(Opcode.SEND, 8))
    loop.receiver.cq.resize(16 * DEPTH)
    loop.receiver.complete()
    transfer(loop, Opcode.SEND, 8)


def bad_keys(loop: Loopback) -> None:
    loop.connect()
    loop.run(loop.request(Opcode.SEND, 8, lkey=loop.sender.mr.lkey ^ 1 << 30),
             Status.LOC_PROT_ERR)
    loop.connect()
    loop.run(loop.request(Opcode.RDMA_WRITE, 8,
                          rkey=loop.receiver.mr.rkey ^ 1 << 30),
             Status.REM_ACCESS_ERR)


def bad_receives(loop: Loopback) -> None:
    loop.connect()
    loop.run(loop.request(Opcode.SEND, 8), Status.RNR_RETRY_EXC_ERR)
    loop.connect()
    loop.receiver.qp.post_recv(loop.receiver.receive_request(4))
    loop.run(loop.request(Opcode.SEND, 8), Status.REM_INV_REQ_ERR)
    loop.receiver.complete(Status.LOC_LEN_ERR)


def flushes(loop: Loopback) -> None:
    """Of what was posted before the error, and after it"""
    loop.connect()
    end = loop.sender
    end.qp.post_recv(end.receive_request())
    end.move_to(State.ERR)
    end.complete(Status.WR_FLUSH_ERR)
    loop.run(loop.request(Opcode.SEND, 8), Status.WR_FLUSH_ERR)


ON_EACH_PORT: dict[str, Check] = {
    "RC send": partial(transfers, RC, SENDS),
    "RC write": partial(transfers, RC, WRITES),
    "RC read": partial(transfers, RC, (Opcode.RDMA_READ,)),
    "RC atomics": atomics,
    "UC send": partial(transfers, UC, SENDS),
    "UC write": partial(transfers, UC, WRITES),
    "UD send": partial(transfers, UD, SENDS),
}
ONCE: dict[str, Check] = {
    "SRQ": shared_receive_queue,
    "QP states": qp_states,
    "CQ resize": resize_cq,
    "errors: bad keys": bad_keys,
    "errors: bad receives": bad_receives,
    "errors: flushes": flushes,
}
