# SPDX-License-Identifier: GPL-2.0
"""A subnet manager for a subnet of two ports."""

import struct
import time
from dataclasses import dataclass

from .errors import PeerError
from .mad import DIRECTED, GET, SET, Mad, Management
from .packet import PERMISSIVE_LID

NODE_INFO, PORT_INFO, PKEY_TABLE = 0x11, 0x15, 0x16
INIT, ARMED, ACTIVE = 2, 3, 4
PREFIX = 0xfe80 << 48

# M_Key, the two LIDs of a directed route, the attribute and the way out
SMP = struct.Struct(">8xHH28x64s2B")
ONE_HOP = 0x0101  # hop pointer and count, as the packet leaves its origin
STATUS_MASK = 0x7fff
MTU_2048 = 4
SUBNET_TIMEOUT = 18
REPEAT_SECONDS = 0.25


@dataclass(frozen=True)
class Identity:
    node_guid: int
    port_guid: int


class Refused(PeerError):
    """The port's agent answered with an error."""


def ask(mads: Management, method: int, attribute: int, deadline: float,
        data: bytes = b"") -> bytes:
    body = SMP.pack(PERMISSIVE_LID, PERMISSIVE_LID, data, 0, 1)
    answer = mads.ask(Mad(DIRECTED, method, attribute, body, specific=ONE_HOP),
                      deadline - time.monotonic(), REPEAT_SECONDS)
    if answer.status & STATUS_MASK:
        raise Refused(f"attribute {attribute:#x} drew status "
                      f"{answer.status & STATUS_MASK:#x}")
    return answer.data[:64]


def set_pkeys(mads: Management, *pkeys: int, timeout: float = 30) -> None:
    ask(mads, SET, PKEY_TABLE, time.monotonic() + timeout,
        struct.pack(f">{len(pkeys)}H", *pkeys))


def state_of(port_info: bytes) -> int:
    return port_info[32] & 0xf


def configured(port_info: bytes, lid: int, sm_lid: int, state: int) -> bytes:
    info = bytearray(port_info)
    struct.pack_into(">QHH", info, 8, PREFIX, lid, sm_lid)
    info[32:34] = state, 0  # Zero leaves a state as it is.
    info[36] = MTU_2048 << 4
    info[51] = SUBNET_TIMEOUT
    return bytes(info)


def sweep(mads: Management, lid: int, sm_lid: int,
          deadline: float) -> Identity:
    node_info = ask(mads, GET, NODE_INFO, deadline)
    info = ask(mads, GET, PORT_INFO, deadline)
    steps = {INIT: (0, ARMED, ACTIVE), ARMED: (0, ACTIVE)}
    for state in steps.get(state_of(info), (0,)):
        info = ask(mads, SET, PORT_INFO, deadline,
                   configured(info, lid, sm_lid, state))
    if state_of(info) != ACTIVE:
        raise Refused(f"the port stays in state {state_of(info)}")
    return Identity(*struct.unpack_from(">QQ", node_info, 12))


def activate(mads: Management, lid: int, sm_lid: int,
             timeout: float) -> Identity:
    """Sweep until one sweep gets through with the link up all along."""
    link = mads.link
    deadline = time.monotonic() + timeout
    link.lid, link.target_lid = sm_lid, lid
    while True:
        drops = link.drops
        try:
            identity = sweep(mads, lid, sm_lid, deadline)
        except Refused:
            if time.monotonic() > deadline:
                raise
            continue
        if drops == link.drops:
            link.activated_after = drops
            return identity
