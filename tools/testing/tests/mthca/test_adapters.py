# SPDX-License-Identifier: GPL-2.0
"""Our driver on every kind of adapter, and in every kind of machine."""

import re
from concurrent.futures import ThreadPoolExecutor

import pytest

import adapter
import cards
import fabric
import lio
import multipath
import programs
import srp
import target

SIZES = ((4096, 62), (1 << 20, 4))
FOUR_GIB = 1 << 32


@pytest.fixture(scope="module", params=[
    param for param in cards.params(quick=["tavor"]) if param.id != "sinai"])
def card(request):
    return request.param


@pytest.fixture(scope="module")
def lab(boot_shared, card):
    lab = boot_shared(*card.options, "--ports", "2", "--cpus", "2")
    lab.target.run("modprobe -a ib_mthca ib_uverbs")
    for node in (lab.initiator, lab.target, lab.pair(port=2).target):
        node.wait_until_active()
    yield lab
    lab.down()


def test_it_describes_itself_as_on_the_stock_driver(lab, card):
    for node in lab.nodes:
        assert node.output(f"cd {adapter.DEVICE}; cat hca_type fw_ver; "
                           "ls ports").splitlines() == [
            card.type, card.firmware, "1", "2"]
    same = f"cd {adapter.DEVICE}; cat board_id hw_rev ports/1/rate"
    assert lab.target.output(same) == lab.initiator.output(same)
    assert target.complaints(lab.target) == []


def test_both_claim_the_same_pci_ids(lab):
    ours, stock = (set(node.output("modinfo -F alias ib_mthca").split())
                   for node in lab.nodes)
    assert ours == stock and len(ours) == 10


@pytest.mark.parametrize("name", [
    "datagrams", "long_lists", "qp_states", "drain", "purge"])
def test_verbs_in_the_kernel(lab, name):
    log = target.KernelLog(lab)
    lab.target.run(f"modprobe ib_selftest test={name}; rmmod ib_selftest",
                   check=False)
    assert re.search(rf"{name}: [1-9]\d* checks, 0 failed", log.text())


def test_verbs_in_a_process(lab):
    programs.check(lab, "every_verb")
    # Rings of these lengths have the same size only if both sides agree.
    for command in ("ibv_rc_pingpong -e -c -r 77", "ibv_ud_pingpong -e -r 77",
                    "ibv_srq_pingpong -e -c -r 77"):
        programs.pingpong(lab.target, lab.initiator, command, 200)


def serve_on_both_ports(lab, use_srq=0):
    """Export a disk on each, and return the initiator's names for them."""
    lab.target.run("modprobe ib_srpt")
    pairs = [lab.pair(port=port) for port in (1, 2)]
    for port, pair in enumerate(pairs, 1):
        srp.export(pair, {f"ramdisk/ram{port}": "8M"})
    target.set_attribute(lab, "attrib/use_srq", use_srq)
    return [fabric.log_in(pair)[0] for pair in pairs]


@pytest.mark.slow
@pytest.mark.parametrize("use_srq", [0, 1])
def test_both_ports_serve_at_once(lab, use_srq):
    disks = serve_on_both_ports(lab, use_srq)
    with ThreadPoolExecutor() as pool:
        for job in [pool.submit(srp.verify, lab.initiator, disk,
                                *SIZES) for disk in disks]:
            job.result()
    for port in (1, 2):
        words = lab.pair(port=port).target.port_attribute(
            "counters/port_xmit_data")
        assert 4 * int(words) > 8 << 20
    srp.log_out(lab)
    target.wait_for_channels(lab, 0)
    srp.unexport(lab)


def test_multipath_outlasts_the_loss_of_a_port(lab):
    lab.target.run("modprobe ib_srpt")
    node, pairs = lab.initiator, [lab.pair(port=port) for port in (1, 2)]
    srp.export(pairs, {"ramdisk/ram": "8M"})
    srp.reload_initiator(lab, fast_io_fail_tmo=1)
    paths = [fabric.log_in(pair)[0] for pair in pairs]

    with multipath.disk(node, paths) as disk, fabric.load(node, disk):
        fabric.wait_for_io(node, paths[0])
        lab.target.run(f"echo 0 >{lio.group_of(pairs[0].target)}/enable")
        multipath.wait_for_paths(node, paths, failed=paths[0])
        fabric.wait_for_io(node, disk)
    srp.log_out(lab)
    srp.unexport(lab)


@pytest.mark.slow
def test_it_recovers_on_intx_and_leaves_nothing(lab):
    console = adapter.Console(lab.target)
    lab.target.fault("no-msix")
    lab.target.fault("catastrophic")
    console.wait_for("mthca0 is ready.* using INTx")
    for disk in serve_on_both_ports(lab):
        srp.verify(lab.initiator, disk, size=1 << 20)

    srp.unexport(lab)
    lab.target.unload_rdma()
    counters = lab.target.counters()
    assert (counters["live_objects"], counters["mapped_pages"],
            counters["dma_possible"]) == (0, 0, 0)


def test_a_reset_keeps_the_bus_settings(lab, card):
    lab.target.unload_rdma()
    bridge = "setpci -d 15b3:5a46 CAP_PCIX+a.w"
    has_bridge = card.type == "MT23108"
    if has_bridge:
        lab.target.run(f"{bridge}=1234")
    lab.target.run("modprobe ib_mthca tune_pci=1")
    assert adapter.is_registered(lab.target)
    if has_bridge:
        assert lab.target.output(bridge) == "1234"
        assert "RBC=4096" in lab.target.output("lspci -vv -d 15b3:5a44")
    lab.target.unload_rdma()


@pytest.mark.slow
def test_a_pci_reset_restarts_it_when_left_stopped(lab):
    lab.target.unload_rdma()
    lab.target.run("modprobe ib_mthca catas_reset_disable=1")
    console = adapter.Console(lab.target)
    lab.target.fault("catastrophic")
    console.wait_for("the adapter stays stopped")
    lab.target.run(f"echo 1 >{adapter.DEVICE}/device/reset", timeout=60)
    console.wait_for("mthca0 is ready")
    lab.target.unload_rdma()


def test_tables_that_do_not_fit_are_named(lab, card):
    lab.target.unload_rdma()
    log = target.KernelLog(lab)
    lab.target.run("modprobe ib_mthca num_qp=16777216 rdb_per_qp=128 "
                   "num_mtt=16777216 log_mtts_per_seg=1")
    if card.type == "MT25208":
        assert adapter.is_registered(lab.target)
    else:
        assert "log_mtts_per_seg=1 is beyond" in log.text()
        assert "the adapter allows 122; lower num_qp" in log.text()
    lab.target.unload_rdma()


def bars(node):
    listing = node.output(f"head -n 6 {adapter.DEVICE}/device/resource")
    return [start for line in listing.splitlines()
            if (start := int(line.split()[0], 16))]


@pytest.mark.parametrize("iommu", [False, True], ids=["direct", "iommu"])
@pytest.mark.parametrize("kind", cards.params(quick=[]))
def test_above_4_gib(boot, kind, iommu):
    lab = boot(*kind.options, "--high-addresses", "--cpus", "4",
               *["--iommu"] * iommu)
    lab.target.run("modprobe -a ib_mthca ib_uverbs ib_srpt")
    # A bridge has no window there for the control registers.
    assert min(bars(lab.target)[kind.type == "MT23108":]) >= FOUR_GIB
    assert "Normal" in lab.target.output("cat /proc/buddyinfo")
    if iommu:
        assert lab.target.output(
            f"cat {adapter.DEVICE}/device/iommu_group/type") == "DMA"

    srp.export(lab, {"ramdisk/ram": "8M"})
    srp.verify(lab.initiator, srp.log_in(lab).disks[0], *SIZES)
    programs.check(lab, "every_verb")
    srp.unexport(lab)
    lab.target.unload_rdma()
    # The IOMMU interrupts only to report a fault.
    faults = re.findall(r"(?m)^ *\d+:((?: +\d+)+) .*dmar0$",
                        lab.target.output("cat /proc/interrupts"))
    assert [set(counts.split()) for counts in faults] == [{"0"}] * iommu


@pytest.mark.slow
def test_an_old_topspin_card_behind_an_iommu(boot):
    lab = boot("--pci-id", "1867:5e8c", "--firmware", "1.0.800", "--iommu",
               "--high-addresses")
    log = target.KernelLog(lab)
    lab.target.run("modprobe -a ib_mthca ib_srpt")
    warning, = log.complaints()
    assert "firmware 1.0.800 is older than 1.2.0" in warning
    srp.export(lab, {"ramdisk/ram": "8M"})
    srp.verify(lab.initiator, srp.log_in(lab).disks[0], size=1 << 20)
