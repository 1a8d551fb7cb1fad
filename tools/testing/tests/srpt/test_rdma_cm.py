# SPDX-License-Identifier: GPL-2.0
"""Our target on the kernel's core, over soft RoCE, to Debian's initiator."""

import pytest

import lio
import srp
import target
from harness import LabError
from target import FABRIC, TPG

CM_PORT = f"{FABRIC}/discovery_auth/rdma_cm_port"
ADDRESS = "192.0.2.1"
SLOW_AND_DEBUG = (pytest.mark.slow, pytest.mark.debug)


@pytest.fixture(scope="module", params=[
    "debian", pytest.param("debug", marks=SLOW_AND_DEBUG)])
def lab(boot_shared, request):
    lab = boot_shared("--target", "mixed", "--kernel", request.param,
                      "--no-sm")
    lab.target.run("modprobe ib_srpt")
    with lab.initiator.unplugged():
        lab.initiator.run("rmmod ib_mthca")
    for node in lab.nodes:
        node.run("""modprobe rdma_rxe
            rdma link add rxe0 type rxe netdev eth0""")
    srp.reload_initiator(lab)
    srp.export(lab, {"ramdisk/ram": "16M"})
    yield lab
    lab.down()


@pytest.fixture
def log(lab):
    lab.target.run(f"echo 5555 >{CM_PORT}")
    yield target.KernelLog(lab)
    srp.log_out(lab)
    target.wait_for_only(lab, [])


def log_in(lab, options="", port=5555):
    return srp.log_in(lab, options,
                      target=srp.by_address(lab, f"{ADDRESS}:{port}"))


def assert_refused(lab, options="", port=5555):
    with pytest.raises(LabError, match="add_target"):
        log_in(lab, options, port)


@pytest.mark.parametrize("use_srq", [0, 1], ids=["own-queue", "srq"])
def test_serves_a_disk_over_roce(lab, log, use_srq):
    target.set_attribute(lab, "attrib/use_srq", use_srq)
    disk, = log_in(lab).disks
    srp.verify(lab.initiator, disk, (4096, 16), (1 << 18, 2), size=1 << 20)
    assert "Address 192.0.2.2 RDMA_CM" in lab.target.output(
        f"cat {TPG}/acls/*/info")
    srp.log_out(lab)
    target.wait_for_only(lab, [])
    assert log.complaints() == []


def test_refusal_reaches_the_initiator_and_the_log(lab, log):
    assert_refused(lab, "initiator_ext=77")
    assert "rxe0 port 1: rejected a login" in log.text()
    assert "no ACL has that name" in log.text()


def test_listener_moves_and_stops_without_ending_sessions(lab, log):
    disk, = log_in(lab).disks
    for bad in ("65536", "-1", "port"):
        assert not lab.target.succeeds(f"echo {bad} >{CM_PORT}")
        assert ("rdma_cm_port must be a number from 0 to 65535, "
                f'not "{bad}"') in log.text()
    assert lab.target.output(f"echo 7777 >{CM_PORT}; cat {CM_PORT}") == "7777"
    srp.verify(lab.initiator, disk, size=1 << 16)
    srp.log_out(lab)

    assert_refused(lab)
    log_in(lab, port=7777)
    srp.log_out(lab)
    lab.target.run(f"echo 0 >{CM_PORT}")
    assert_refused(lab, port=7777)


def test_sessions_come_back_after_a_forced_close_and_a_new_device(lab, log):
    disk, = log_in(lab).disks
    for upset in (f"echo 1 | tee {target.CHANNELS}/*/close",
                  "rdma link delete rxe0\n"
                  "rdma link add rxe0 type rxe netdev eth0"):
        lab.target.run(upset)
        srp.verify(lab.initiator, disk, size=1 << 16)
    assert "the adapter is going away" in log.text()


def test_acl_under_a_guid_is_the_initiators_address(lab, log):
    digits = srp.port_gid(lab.target)[16:]
    port = f"{FABRIC}/" + ":".join(digits[at:at + 4] for at in (0, 4, 8, 12))
    lab.target.run(f"mkdir -p {port}/group/acls/{ADDRESS}\n"
                   f"echo 1 >{port}/group/enable")
    try:
        assert f'the ACL "{ADDRESS}" names this machine' in log.text()
        assert_refused(lab, "initiator_ext=77")
        assert '"mkdir acls/192.0.2.2" admits it' in log.text()
        lab.target.run(f"mkdir {port}/group/acls/192.0.2.2")
        srp.log_in(lab, "initiator_ext=77", luns=0,
                   target=srp.by_address(lab, f"{ADDRESS}:5555"))
    finally:
        lab.target.run(f"rmdir {port}/group/acls/* {port}/group {port}")


def test_unloads_while_it_listens(lab):
    lab.target.run(f"echo 5555 >{CM_PORT}")
    srp.unexport(lab)
    assert lab.target.output(f"""
        rmmod ib_srpt; modprobe ib_srpt; mkdir {FABRIC}
        cat {CM_PORT}; echo 5555 >{CM_PORT}""") == "0"


# Debian's kernel lacks soft iWARP.
@pytest.mark.slow
@pytest.mark.debug
def test_iwarp_device_is_declined(boot):
    lab = boot("--target", "mixed", "--kernel", "debug", "--initiator", "none")
    log = target.KernelLog(lab)
    lab.target.run("""modprobe -a ib_srpt siw
        rdma link add siw0 type siw netdev lo""")
    assert "siw0: port 1 is not used, because it is iWARP" in log.text()
    assert not lab.target.succeeds(f"mkdir -p {lio.portal_group(lab.target)}")
