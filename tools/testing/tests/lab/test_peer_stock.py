# SPDX-License-Identifier: GPL-2.0
"""Debian's own target judges the scripted peer."""

import random

import pytest

import lio
from harness import wait_for
from peer import CommandFailed, LoginRejected, Peer, PeerError, cm, iu

LAB_OPTIONS = ("--target", "stock", "--initiator", "none")


@pytest.fixture(scope="module")
def peer(lab):
    lab.target.run("modprobe -a ib_mthca ib_srpt")
    with Peer.attach(lab.target) as peer:
        peer.activate()
        # Debian's target learns its ports' names in the background.
        wait_for("the port's name to be known", lambda: lab.target.succeeds(
            f"mkdir -p {lio.portal_group(lab.target)}"))
        lio.export(lab.target)
        yield peer


def test_port_takes_the_lids_that_it_is_given(lab, peer):
    for lid, sm_lid in ((7, 9), (2, 1)):
        peer.activate(lid, sm_lid)
        assert [lab.target.port_attribute(name)
                for name in ("state", "lid", "sm_lid")] == [
                    "4: ACTIVE", hex(lid), hex(sm_lid)]


@pytest.mark.parametrize("size, options", [
    (512, {}), (65536, {}), (1 << 20, {"fragments": 255}),
    (8192, {"immediate": True})], ids=["block", "direct", "table", "inline"])
def test_data_reaches_the_disk_and_comes_back(lab, peer, size, options):
    channel = peer.log_in(iu_size=8260, immediate=True)
    data = random.randbytes(size)
    channel.write(0, data, **options)
    lab.target.run(f"cmp -n {size} - {lio.BACKING_FILE}", stdin=data)
    assert channel.read(0, size // iu.BLOCK,
                        fragments=options.get("fragments", 0)) == data
    assert channel.credits == channel.grant.credits
    channel.log_out()


def test_errors_are_understood(peer):
    with pytest.raises(LoginRejected) as rejection:
        peer.log_in(iu_size=1 << 20)
    assert rejection.value.reason == iu.IU_TOO_LARGE

    channel = peer.log_in(terms=cm.Terms(mtu=1))
    with pytest.raises(CommandFailed, match=r"\(5, 33, 0\)"):
        channel.read(1 << 40, 1)
    assert channel.finish(channel.manage(iu.LUN_RESET)).data == bytes(4)
    assert len(channel.read(0, 8)) == 8 * iu.BLOCK
    channel.log_out()


def test_disconnect_is_noticed(peer):
    replaced = peer.log_in()
    replaced.read(0, 1)
    peer.log_in().log_out()
    replaced.wait_for_disconnect()
    with pytest.raises(PeerError, match="closed"):
        replaced.read(0, 1)


def test_peer_outlasts_the_adapter(lab, peer):
    lio.unexport(lab.target)
    lio.unexport(lab.target)
    with lab.target.unplugged():
        lab.target.run("rmmod ib_srpt ib_mthca")
    with pytest.raises(PeerError, match="not active"):
        peer.log_in()

    lab.target.run("modprobe -a ib_mthca ib_srpt")
    peer.activate()
    lio.export(lab.target)
    assert len(peer.log_in().read(0, 1)) == iu.BLOCK
