# SPDX-License-Identifier: GPL-2.0
"""The peer as a whole."""

import itertools
import random
import socket
from contextlib import AbstractContextManager, contextmanager
from typing import Iterator, Protocol

from . import cm, iu, subnet
from .channel import Channel
from .link import Link
from .mad import Mad, Management

GUID = 0x0002c90200217b21
NAME = f"0x{GUID:032x}"  # of the ACL that admits it

# A command with a full descriptor table
IU_SIZE = 4148


class Cabled(Protocol):
    def cable(self, number: int) -> AbstractContextManager[socket.socket]: ...


class Peer:
    def __init__(self, link: Link) -> None:
        self.link = link
        self.mads = Management(link)
        self.cm = cm.Manager(self.mads, GUID)
        self.target = subnet.Identity(0, 0)
        self.service = 0  # if it is not this adapter's node GUID
        # The target may still hold connections of an earlier peer.
        self.qpns = itertools.count(random.randrange(2, 1 << 23))

    @classmethod
    @contextmanager
    def attach(cls, node: Cabled, number: int = 1) -> Iterator["Peer"]:
        """Take a node's cable.  Leaving pulls it, with no logout."""
        with node.cable(number) as cable:
            peer = cls(Link(cable))
            peer.link.start()
            try:
                yield peer
            finally:
                peer.link.stop()

    def activate(self, lid: int = 2, sm_lid: int = 1,
                 timeout: float = 60) -> None:
        """Give the target's port lid, take sm_lid, and make it active."""
        self.target = subnet.activate(self.mads, lid, sm_lid, timeout)

    def prepare_login(self, *, iu_size: int = IU_SIZE,
                      multichannel: bool = False, immediate: bool = False,
                      initiator_id: int = GUID, target_id: int | None = None,
                      terms: cm.Terms = cm.Terms()) -> tuple[Channel, Mad]:
        """A channel that is not open yet, and the REQ that asks for it."""
        service = self.service or self.target.node_guid
        channel = Channel(self.cm.new_connection(), next(self.qpns), terms)
        login = iu.login(initiator_id.to_bytes(16, "big"),
                         service if target_id is None else target_id, iu_size,
                         multichannel, immediate)
        return channel, channel.connection.request(
            terms, service, self.target.port_guid, channel.qp.number,
            channel.qp.expected_psn, login)

    def log_in(self, timeout: float = 30, *, iu_size: int = IU_SIZE,
               multichannel: bool = False, immediate: bool = False,
               initiator_id: int = GUID, target_id: int | None = None,
               terms: cm.Terms = cm.Terms(), rtu: bool = True) -> Channel:
        with self.link.lock:
            channel, request = self.prepare_login(
                iu_size=iu_size, multichannel=multichannel,
                immediate=immediate, initiator_id=initiator_id,
                target_id=target_id, terms=terms)
            channel.connection.open(request, timeout)
            channel.open(confirm=rtu)
        return channel
