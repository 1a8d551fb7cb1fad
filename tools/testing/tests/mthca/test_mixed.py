# SPDX-License-Identifier: GPL-2.0
"""Our driver and our target on the kernel's core, together and apart."""

from contextlib import nullcontext

import pytest

import adapter
import lio
import programs
import srp
import target
from harness import wait_for
from peer import Peer


def survive_a_catastrophic_error(lab):
    """The kernel's core waits for its MADs, which the driver must flush."""
    srp.log_in(lab)
    console = adapter.Console(lab.target)
    # Closing the session then sends a disconnect to a dead adapter.
    lab.target.fault("catastrophic")
    console.wait_for("mthca0 is ready")
    srp.log_out(lab)
    srp.verify(lab.initiator, srp.log_in(lab).disks[0], size=1 << 20)
    srp.log_out(lab)


@pytest.mark.parametrize("options, ours", [
    pytest.param((), {"ib_mthca", "ib_srpt"}, marks=pytest.mark.newest),
    pytest.param(("--stock-module", "ib_mthca"), {"ib_srpt"},
                 marks=pytest.mark.slow),
    pytest.param(("--stock-module", "ib_srpt"), {"ib_mthca"},
                 marks=pytest.mark.slow),
], ids=["both", "target", "driver"])
def test_serves_a_disk_and_unloads(boot, options, ours):
    lab = boot("--target", "mixed", *options)
    lab.target.run("modprobe -a ib_mthca ib_srpt")
    assert target.our_modules(lab.target) == ours

    srp.export(lab, {"ramdisk/ram": "8M"})
    # The stock target warns when a session on its SRQ ends.
    for use_srq in (0, 1) if "ib_srpt" in ours else (0,):
        target.set_attribute(lab, "attrib/use_srq", use_srq)
        disk, = srp.log_in(lab).disks
        srp.verify(lab.initiator, disk, (4096, 62), (1 << 20, 4))
        srp.log_out(lab)
        target.wait_for_channels(lab, 0)

    if len(ours) == 2:
        survive_a_catastrophic_error(lab)
    srp.unexport(lab)
    with nullcontext() if "ib_mthca" in ours else lab.target.unplugged():
        lab.target.unload_rdma()
    counters = lab.target.counters()
    assert (counters["live_objects"], counters["mapped_pages"]) == (0, 0)


@pytest.mark.slow
def test_port_that_does_not_suit_leaves_the_other_serving(boot):
    lab = boot("--target", "mixed", "--initiator", "none", "--hca", "arbel",
               "--ports", "2")
    lab.target.run("modprobe -a ib_mthca rdma_cm ib_fake_iwarp ib_srpt")
    first, second = (lab.pair(port=port).target for port in (1, 2))
    assert "port 1 is not used, because it is iWARP" in first.console()
    assert not first.succeeds(f"mkdir -p {lio.group_of(first)}")

    lab.target.run(f"mkdir -p {lio.group_of(second)}")
    lio.export(second)
    with Peer.attach(second, 2) as peer:
        peer.activate()
        assert peer.log_in().read(0, 1) == bytes(512)


@pytest.fixture(scope="module", params=[
    pytest.param(hca, marks=pytest.mark.slow) for hca in ("sinai", "tavor")])
def facing_stock(boot_shared, request):
    lab = boot_shared("--target", "stock", "--initiator", "mixed",
                      "--hca", request.param)
    lab.target.run("modprobe -a ib_mthca ib_srpt")
    for node in lab.nodes:
        node.wait_until_active()
    yield lab
    lab.down()


def test_stock_initiator_and_opensm_run_on_our_driver(facing_stock):
    lab = facing_stock
    srp.export(lab, {"ramdisk/ram": "8M"})
    wait_for("the SA to list both nodes", lambda: lab.initiator.run(
        "saquery NR", check=False).stdout.count("NodeRecord dump") == 2)

    disk, = srp.log_in(lab).disks
    srp.verify(lab.initiator, disk, (4096, 62), (1 << 20, 4))


def test_every_verb_works_for_a_process(facing_stock):
    programs.check(facing_stock, "every_verb", facing_stock.initiator)


@pytest.mark.parametrize("mode", ["datagram", "connected"])
def test_ipoib_carries_tcp(facing_stock, mode):
    lab = facing_stock
    for number, node in enumerate(lab.nodes, 1):
        node.run(f"""
            modprobe ib_ipoib; echo {mode} >/sys/class/net/ib0/mode
            ip address add 198.51.100.{number}/24 dev ib0
            ip link set ib0 up""")
    wait_for("IPoIB to join its group",
             lambda: lab.initiator.succeeds("ping -c1 -W1 198.51.100.1"))

    echo = ("import socket; peer, _ = socket.create_server(('', 7)).accept()\n"
            "peer.sendall(peer.makefile('rb').read())")
    ask = ("import os, socket; data = os.urandom(1 << 20)\n"
           "peer = socket.create_connection(('198.51.100.1', 7))\n"
           "peer.sendall(data); peer.shutdown(socket.SHUT_WR)\n"
           "print(peer.makefile('rb').read() == data)")
    assert programs.meet(lab.target, f'python3 -S -c "{echo}"', lab.initiator,
                         f'python3 -S -c "{ask}"', port=7)[1] == "True"
    for node in lab.nodes:
        node.run("rmmod ib_ipoib")
