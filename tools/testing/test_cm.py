# SPDX-License-Identifier: GPL-2.0
"""Handshakes that Debian's initiator never gets wrong, made by hand."""

import pytest

import srp
import target
from cm_peer import DREP, DREQ, MRA, REJ, REP, REQ, RTU, Peer

REJ_REASON = (10, 2)
SRP_REJ_REASON = (88, 4)
STALE, CONSUMER = 10, 28


@pytest.fixture(scope="module")
def lab(boot_shared):
    lab = boot_shared()
    lab.target.run("modprobe -a ib_mthca ib_srpt")
    srp.export(lab, {"ramdisk/ram": "8M"})
    srp.discover(lab)
    lab.initiator.run("rmmod ib_srp rdma_cm ib_cm")
    return lab


@pytest.fixture
def peer(lab):
    peer = Peer(lab)
    yield peer
    peer.close()
    target.set_attribute(lab, "enable", 0)
    target.set_attribute(lab, "enable", 1)
    target.wait_for_channels(lab, 0)


def expect(peer, kind):
    message = peer.receive()
    assert message.kind == kind
    return message


def connect(peer, **fields):
    peer.send(REQ, peer.request(**fields))
    reply = expect(peer, REP)
    peer.answer(reply, RTU)
    return reply


@pytest.mark.parametrize("fields, reason", [
    ({"service": 0x1234}, 8), ({"transport": 1}, 9), ({"pkey": 0x8123}, 12),
    ({"gid": b"\1" * 16}, 12), ({"mtu": 5}, 26), ({"mtu": 0}, 26)])
def test_request_that_cannot_be_served_is_rejected(peer, fields, reason):
    peer.send(REQ, peer.request(**fields))
    assert expect(peer, REJ).number(*REJ_REASON) == reason


@pytest.mark.parametrize("fields, reason", [
    ({"iu_length": 8277}, 0x10002), ({"iu_length": 63}, 0x10002),
    ({"target_id": 1}, 0x10003)])
def test_bad_login_gets_the_matching_srp_reason(peer, fields, reason):
    peer.send(REQ, peer.request(**fields))
    rejection = expect(peer, REJ)
    assert rejection.number(*REJ_REASON) == CONSUMER
    assert rejection.number(*SRP_REJ_REASON) == reason


def test_duplicates_change_nothing(lab, peer):
    request = peer.request()
    peer.send(REQ, request)
    peer.send(REQ, request)
    reply = expect(peer, REP)
    peer.answer(reply, RTU)
    peer.answer(reply, RTU)
    peer.send(REQ, request)
    assert peer.is_quiet()
    target.wait_for_channels(lab, 1)

    peer.answer(reply, DREQ, b"\xff\xff\xf0")
    assert peer.is_quiet()
    for _ in range(2):
        peer.answer(reply, DREQ, reply.body[12:15])
        assert expect(peer, DREP).our_id == reply.our_id
    target.wait_for_channels(lab, 0)


def test_unconfirmed_reply_is_repeated_and_then_given_up(lab, peer):
    log = target.KernelLog(lab)
    peer.send(REQ, peer.request(timeout=14, retries=2))
    assert len({expect(peer, REP) for _ in range(3)}) == 1
    log.wait_for("the initiator never confirmed the login")
    assert peer.is_quiet()
    target.wait_for_channels(lab, 0)


def test_mra_extends_the_wait(lab, peer):
    log = target.KernelLog(lab)
    peer.send(REQ, peer.request(timeout=20))
    patient = expect(peer, REP)
    peer.answer(patient, MRA, bytes([1 << 6, 24 << 3]))

    # A later request with the same timeout shows when that has passed.
    peer.send(REQ, peer.request(timeout=20))
    expect(peer, REP)
    log.wait_for("never confirmed")
    peer.answer(patient, RTU)
    assert peer.is_quiet()
    target.wait_for_channels(lab, 1)


def test_rejected_reply_releases_the_channel(lab, peer):
    peer.send(REQ, peer.request())
    peer.answer(expect(peer, REP), REJ, bytes([1 << 6, 0, 0, CONSUMER]))
    target.wait_for_channels(lab, 0)


def test_stale_connection_is_closed_and_the_next_attempt_succeeds(lab, peer):
    log = target.KernelLog(lab)
    old = connect(peer, qpn=0x777)
    peer.send(REQ, peer.request(qpn=0x777))
    assert expect(peer, REJ).number(*REJ_REASON) == STALE
    goodbye = expect(peer, DREQ)
    assert (goodbye.our_id, goodbye.number(8, 3)) == (old.our_id, 0x777)

    connect(peer, qpn=0x777)
    peer.answer(goodbye, DREP)
    log.wait_for("the connection was stale")
    target.wait_for_channels(lab, 1)


def test_closing_does_not_wait_for_a_silent_peer(lab, peer):
    reply = connect(peer, timeout=31, retries=15)
    assert peer.is_quiet()
    lab.target.run(f"echo 0 | tee {target.TPG}/enable", timeout=20)
    assert expect(peer, DREQ).our_id == reply.our_id
    assert lab.target.counters()["live_qps"] == lab.special_qps


# Last, because closing so many uses up the log's rate limit.
def test_login_is_granted_the_size_that_it_asks_for(peer):
    for size in (64, 260, 580, 4148, 8276):
        reply = connect(peer, iu_length=size)
        assert (reply.number(40, 4), reply.number(52, 4)) == (128, size)
