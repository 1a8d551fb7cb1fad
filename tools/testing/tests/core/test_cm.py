# SPDX-License-Identifier: GPL-2.0
"""Handshakes that Debian's initiator never gets wrong, made by hand."""

from collections import deque
from dataclasses import replace

import pytest

import target
from peer import cm, iu, mad
from peer.cm import DREP, DREQ, MRA, REJ, REP, RTU
from rig import Rig

LAB_OPTIONS = ("--initiator", "none")

# Offsets and sizes in a message's body
LOCAL_ID, REMOTE_ID = (0, 4), (4, 4)
REQ_FIELDS = {"service": (8, 8), "qpn": (32, 3), "pkey": (48, 2),
              "gid": (72, 16), "timeout_and_transport": (43, 1)}
REJ_REASON = (10, 2)
SRP_REJ_REASON = (88, 4)

STALE = 10
UNRELIABLE_CONNECTED = 1 << 1
PATIENT = cm.Terms(cm_timeout=24, cm_retries=0)


class Handshakes:
    """Takes the CM's messages from the peer, which then answers none."""

    def __init__(self, peer):
        self.peer = peer
        self.inbox = deque()
        self.send = peer.mads.send
        peer.mads.handlers[mad.CONNECTION] = self.inbox.append

    def request(self, terms=PATIENT, login=(), **fields):
        _, request = self.peer.prepare_login(multichannel=True, terms=terms,
                                             **dict(login))
        body = bytearray(request.body)
        for name, value in fields.items():
            offset, size = REQ_FIELDS[name]
            body[offset:offset + size] = value.to_bytes(size, "big")
        return replace(request, body=bytes(body))

    def expect(self, kind):
        self.peer.link.wait("a CM message", lambda: self.inbox, 30)
        message = self.inbox.popleft()
        assert message.attribute == kind
        return message

    def answer(self, message, kind, rest=b""):
        ids = cm.IDS.pack(message.number(*REMOTE_ID),
                          message.number(*LOCAL_ID))
        self.send(cm.message(kind, ids + rest, message.tid))

    def connect(self, *terms, **fields):
        self.send(self.request(*terms, **fields))
        reply = self.expect(REP)
        self.answer(reply, RTU)
        return reply

    def expect_nothing(self):
        """The target works in order, and answers a DREQ for an unknown ID."""
        stranger = self.peer.cm.new_connection()
        self.send(stranger.dreq())
        assert self.expect(DREP).number(*REMOTE_ID) == stranger.local_id


@pytest.fixture(scope="module")
def rig(lab):
    with Rig.serving(lab) as rig:
        yield rig


@pytest.fixture
def peer(rig):
    yield Handshakes(rig.peer)
    rig.peer.mads.handlers[mad.CONNECTION] = rig.peer.cm.receive
    rig.close_channels()
    rig.wait_for_channels(0)
    # Its last messages precede this answer.
    rig.peer.cm.new_connection().close(30)


@pytest.mark.parametrize("fields, reason", [
    ({"service": 0x1234}, 8),
    ({"timeout_and_transport": UNRELIABLE_CONNECTED}, 9),
    ({"pkey": 0x8123}, 12), ({"gid": 1}, 12),
    ({"terms": replace(PATIENT, mtu=5)}, 26),
    ({"terms": replace(PATIENT, mtu=0)}, 26)])
def test_request_that_cannot_be_served_is_rejected(peer, fields, reason):
    peer.send(peer.request(**fields))
    assert peer.expect(REJ).number(*REJ_REASON) == reason


@pytest.mark.parametrize("login, reason", [
    ({"iu_size": 8277}, iu.IU_TOO_LARGE), ({"iu_size": 63}, iu.IU_TOO_LARGE),
    ({"target_id": 1}, 0x10003)])
def test_bad_login_gets_the_matching_srp_reason(peer, login, reason):
    peer.send(peer.request(login=login))
    rejection = peer.expect(REJ)
    assert rejection.number(*REJ_REASON) == cm.CONSUMER_REJECT
    assert rejection.number(*SRP_REJ_REASON) == reason


def test_duplicates_change_nothing(rig, peer):
    request = peer.request()
    peer.send(request)
    peer.send(request)
    reply = peer.expect(REP)
    peer.answer(reply, RTU)
    peer.answer(reply, RTU)
    peer.send(request)
    peer.expect_nothing()
    rig.wait_for_channels(1)

    peer.answer(reply, DREQ, b"\xff\xff\xf0")
    peer.expect_nothing()
    for _ in range(2):
        peer.answer(reply, DREQ, reply.body[12:15])
        assert peer.expect(DREP).number(*REMOTE_ID) == reply.number(*REMOTE_ID)
    rig.wait_for_channels(0)


def test_unconfirmed_reply_is_repeated_and_then_given_up(rig, peer):
    log = rig.log()
    peer.send(peer.request(cm.Terms(cm_timeout=14, cm_retries=2)))
    assert len({peer.expect(REP) for _ in range(3)}) == 1
    log.wait_for("the initiator sent no RTU")
    peer.expect_nothing()
    rig.wait_for_channels(0)


def test_mra_extends_the_wait(rig, peer):
    terms = replace(PATIENT, cm_timeout=20)
    peer.send(peer.request(terms))
    patient = peer.expect(REP)
    peer.answer(patient, MRA, bytes([cm.ABOUT_REP, 24 << 3]))
    first = target.channels(rig.lab)

    # A later request with the same timeout shows when that has passed.
    peer.send(peer.request(terms))
    peer.expect(REP)
    rig.wait_for_channels(1)
    peer.answer(patient, RTU)
    peer.expect_nothing()
    target.wait_for_only(rig.lab, first)


def test_rejected_reply_releases_the_channel(rig, peer):
    peer.send(peer.request())
    peer.answer(peer.expect(REP), REJ,
                bytes([cm.ABOUT_REP, 0, 0, cm.CONSUMER_REJECT]))
    rig.wait_for_channels(0)


def test_stale_connection_is_closed_and_the_next_attempt_succeeds(rig, peer):
    log = rig.log()
    old = peer.connect(qpn=0x777)
    peer.send(peer.request(qpn=0x777))
    assert peer.expect(REJ).number(*REJ_REASON) == STALE
    dreq = peer.expect(DREQ)
    assert dreq.number(*REMOTE_ID) == old.number(*REMOTE_ID)
    assert dreq.number(8, 3) == 0x777

    peer.connect(qpn=0x777)
    peer.answer(dreq, DREP)
    log.wait_for("the connection was stale")
    rig.wait_for_channels(1)


def test_closing_does_not_wait_for_a_silent_peer(rig, peer):
    reply = peer.connect(cm.Terms(cm_timeout=31))
    peer.expect_nothing()
    rig.node.run(f"echo 0 >{rig.group}/enable", timeout=20)
    dreq = peer.expect(DREQ)
    assert dreq.number(*REMOTE_ID) == reply.number(*REMOTE_ID)
    assert rig.node.counters()["live_qps"] == rig.lab.special_qps
    peer.answer(dreq, DREP)


# Last, because closing so many uses up the log's rate limit.
def test_login_is_granted_the_size_that_it_asks_for(peer):
    for size in (64, 260, 580, 4148, 8276):
        reply = peer.connect(login={"iu_size": size})
        assert (reply.number(40, 4), reply.number(52, 4)) == (128, size)
