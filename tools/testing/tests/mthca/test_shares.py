# SPDX-License-Identifier: GPL-2.0
"""A user takes all that the adapter gives, and the target still serves."""

from contextlib import contextmanager

import pytest

import adapter
import lio
import programs
import rig
from harness import wait_for
from peer import Peer

# Small, and such that each table fills before those that its objects also use
SIZES = ("num_qp=2048 num_cq=256 num_mpt=2048 num_mtt=4096 log_mtts_per_seg=1 "
         "num_mcg=64")


@pytest.fixture(scope="module", params=[
    "own", pytest.param("mixed", marks=pytest.mark.slow)])
def lab(request, boot_shared):
    lab = boot_shared("--target", request.param, "--initiator", "none")
    lab.target.run(f"modprobe ib_mthca {SIZES}; modprobe ib_uverbs\n"
                   "chmod 666 /dev/infiniband/uverbs0")
    programs.install(lab)
    yield lab
    lab.down()


@pytest.fixture(scope="module")
def peer(lab):
    with Peer.attach(lab.target) as peer:
        peer.activate()
        yield peer


@contextmanager
def hog(node, kind):
    """Yields how many the user got."""
    count, pid = node.output(f"""
        rm -f /tmp/hog; mkfifo /tmp/hog
        HOG={kind} setsid {programs.CHECKS} hog >/tmp/hog 2>/dev/console &
        cat /tmp/hog""").split()
    try:
        yield int(count)
    finally:
        node.run(f"kill {pid}")
        wait_for("the program to end",
                 lambda: not node.succeeds(f"[ -e /proc/{pid} ]"), 300)


@pytest.mark.parametrize("kind, objects", {
    "cq": "256 completion queues", "qp": "2048 queue pairs",
    "srq": "1024 shared receive queues", "pd": "32768 protection domains",
    "region": "2048 memory regions", "segments": "4096 MTT segments",
}.items())
def test_the_target_attaches_and_serves(lab, peer, kind, objects):
    node = lab.target
    console = adapter.Console(node)
    with hog(node, kind):
        try:
            node.run("modprobe ib_srpt")
            lio.export(node, use_srq=1)
            rig.exercise(peer.log_in()).log_out()
        finally:
            lio.unexport(node)
            node.run("rmmod ib_srpt")
    assert f"used up their share of its {objects}" in console.text()


@pytest.mark.parametrize("kind, most", [("member", 42), ("group", 56)])
def test_room_is_left_for_the_kernels_multicast(lab, peer, kind, most):
    with hog(lab.target, kind) as count:
        assert count == most
