# SPDX-License-Identifier: GPL-2.0
"""Loading and unloading our stack, its parameters, and its fall-backs."""

import re

import pytest

import adapter
import demo
import srp
import target
from harness import wait_for

OURS = ["ib_cm", "ib_core", "ib_mthca", "ib_srpt", "rdma_cm"]
DRIVER = "/sys/bus/pci/drivers/ib_mthca"
ADAPTER = "/sys/class/infiniband/mthca0"
RAMDISK = {"ramdisk/ram": "8M"}


def unload(lab):
    if lab.target.succeeds(f"[ -d {target.FABRIC} ]"):
        srp.unexport(lab)
    lab.target.unload_rdma()


@pytest.fixture
def log(lab):
    """Each test starts with no module, and must leave nothing behind."""
    yield target.KernelLog(lab)
    lab.target.fault("clear")
    srp.log_out(lab)
    unload(lab)
    counters = lab.target.counters()
    assert (counters["live_objects"], counters["mapped_pages"]) == (0, 0)


def serve(lab, options=""):
    srp.export(lab, RAMDISK)
    disk, = srp.log_in(lab, options).disks
    srp.verify(lab.initiator, disk, (4096, 8), (65536, 8), size=1 << 20)
    return disk


def test_make_run_serves_ext4_on_our_modules_alone(lab, log):
    assert not lab.target.succeeds("modinfo iw_cm")
    demo.serve_disk(lab)
    loaded = lab.target.output("grep '(O' /proc/modules | cut -d' ' -f1")
    assert sorted(loaded.split()) == OURS
    assert log.complaints() == []


@pytest.mark.parametrize("first, second", [
    pytest.param("ib_mthca", "ib_srpt", marks=pytest.mark.slow),
    ("ib_srpt", "ib_mthca")])
def test_either_order_of_loading_and_unloading(lab, log, first, second):
    lab.target.run(f"modprobe {first}")
    if first == "ib_mthca":
        lab.target.wait_until_active()
    lab.target.run(f"modprobe {second}")
    serve(lab)

    srp.log_out(lab)
    srp.unexport(lab)
    lab.target.run(f"rmmod {first} {second}; rmmod rdma_cm ib_cm ib_core")
    assert log.complaints() == []


def test_function_graph_names_the_steps_of_attaching(lab, log):
    calls = re.findall(r"(\w+) \[ib_\w+\]", demo.trace_attach(lab))
    steps = ["srpt_add_one", "srpt_alloc_pd", "__ib_alloc_pd",
             "ib_get_local_dma_key", "mthca_get_dma_mr", "srpt_create_srq",
             "__ib_create_srq", "mthca_create_srq", "srpt_ib_listen"]
    assert [name for name in dict.fromkeys(calls) if name in steps] == steps
    assert lab.target.counters()["live_srqs"] == 1


@pytest.mark.parametrize("fault, parameter", [
    ("no-msix", ""), pytest.param("clear", "msi_x=0", marks=pytest.mark.slow)])
def test_intx(lab, log, fault, parameter):
    lab.target.fault(fault)
    lab.target.run(f"modprobe ib_mthca {parameter}; modprobe ib_srpt")
    assert "using INTx" in log.text()
    assert ("falling back to INTx" in log.text()) == (fault == "no-msix")

    before = lab.target.counters()
    serve(lab)
    after = lab.target.counters()
    assert after["intx_interrupts"] > before["intx_interrupts"]
    assert after["msix_interrupts"] == before["msix_interrupts"]


def test_probe_without_any_interrupt_fails_and_says_so(lab, log):
    lab.target.fault("no-msix")
    lab.target.fault("no-intx")
    lab.target.run("modprobe ib_mthca")
    assert "probe failed while setting up interrupts: -ETIMEDOUT" in log.text()
    assert not lab.target.succeeds(f"[ -e {ADAPTER} ]")


def commands_during(lab, script):
    before = lab.target.counters()["firmware_commands"]
    lab.target.run(script)
    return lab.target.counters()["firmware_commands"] - before


@pytest.fixture
def no_link(lab):
    """Without a subnet manager's queries, the Nth command is always one."""
    lab.target.fault("link-down")


@pytest.mark.slow
def test_probe_unwinds_from_every_kind_of_command(lab, log, no_link):
    lab.target.run("modprobe ib_mthca debug_level=1")
    names = re.findall(r"firmware command (\w+),", log.text())
    device = lab.target.output(f"basename {DRIVER}/0000:*")
    lab.target.run(f"echo {device} >{DRIVER}/unbind\n"
                   "echo 0 >/sys/module/ib_mthca/parameters/debug_level")

    # The first and the last of each name
    points = {names.index(name) for name in names}
    points |= {len(names) - 1 - names[::-1].index(name) for name in names}
    assert len(points) > 20
    for point in sorted(points):
        lab.target.run("dmesg --clear")
        lab.target.fault("fail-command", point + 1)
        assert not lab.target.succeeds(f"echo {device} >{DRIVER}/bind")
        assert re.search(rf"firmware command {names[point]} failed while \w+",
                         log.text())
        assert re.search(r"probe failed while .*: -EIO", log.text())
        counters = lab.target.counters()
        assert (counters["live_objects"], counters["mapped_pages"]) == (0, 0)
    lab.target.run(f"echo {device} >{DRIVER}/bind")


def test_a_port_that_did_not_open_is_not_closed(lab, log, no_link):
    lab.target.fault("fail-command", "INIT_IB")
    lab.target.run("modprobe ib_mthca debug_level=1")
    names = re.findall(r"firmware command (\w+),", log.text())
    assert [name for name in names if name.endswith("_IB")] == ["INIT_IB"]
    assert names[-1] == "UNMAP_FA"


def test_attach_unwinds_from_every_command(lab, log, no_link):
    lab.target.run("modprobe -a ib_mthca ib_cm")
    # The first round also maps pages that then stay.
    for _ in range(2):
        count = commands_during(lab, "modprobe ib_srpt use_srq=1")
        lab.target.run("rmmod ib_srpt")
    idle = lab.target.counters()

    steps = set()
    for point in range(1, count + 1):
        lab.target.run("dmesg --clear")
        lab.target.fault("fail-command", point)
        lab.target.run("modprobe ib_srpt use_srq=1")
        steps.add(re.search("ib_srpt: mthca0(?: port 1)?: cannot (.*): -EIO",
                            log.text())[1])
        wait_for("the step to be tried again", lambda: re.search(
            "ib_srpt has attached now|management is now offered", log.text()))
        lab.target.run("rmmod ib_srpt")
        for name in ("live_objects", "mapped_pages"):
            assert lab.target.counters()[name] == idle[name]
    assert steps == {"allocate a protection domain and its memory key",
                     "create the shared receive queue",
                     "offer device management"}


def test_catas_reset_disable_leaves_the_adapter_stopped(lab, log):
    lab.target.run("modprobe ib_mthca catas_reset_disable=1")
    lab.target.fault("catastrophic")
    log.wait_for("the adapter stays stopped")
    lab.target.run("rmmod ib_mthca")
    assert log.text().count("is ready") == 1


def wait_for_starts(log, count):
    wait_for(f"start {count} of the adapter",
             lambda: log.text().count("is ready") >= count)


def test_a_pci_reset_restarts_an_adapter_that_was_left_stopped(lab, log):
    lab.target.run("modprobe ib_mthca catas_reset_disable=1")
    lab.target.fault("catastrophic")
    log.wait_for("the adapter stays stopped")
    lab.target.run(adapter.RESET, timeout=60)
    wait_for_starts(log, 2)


def test_a_pci_reset_outlasts_a_halt_on_its_way(lab, log):
    lab.target.run("modprobe ib_mthca fw_cmd_timeout=2")
    lab.target.fault("hang-command", "CLOSE_HCA")
    lab.target.run(adapter.RESET, timeout=60)
    assert "its firmware does not answer" in log.text()
    wait_for_starts(log, 2)


def test_a_restart_is_never_given_up(lab, log):
    lab.target.run("modprobe ib_mthca max_restart_delay=1")
    lab.target.fault("vanish")
    wait_for("eight tries", lambda:
             log.text().count("did not restart") >= 8, timeout=120)
    lab.target.fault("clear")
    wait_for_starts(log, 2)
    assert set(re.findall(r"trying again in (\d+) s", log.text())) == {"1"}


def delays(log):
    return re.findall(r"soon after its restart; waiting (\d+) s", log.text())


@pytest.mark.slow
def test_an_adapter_that_flaps_waits_longer_each_time(lab, log):
    lab.target.run("modprobe ib_mthca max_restart_delay=3")
    for starts, fault in enumerate([
            ("catastrophic",), ("catastrophic",), ("pci-error", "nonfatal"),
            ("catastrophic",)], 2):
        lab.target.fault(*fault)
        wait_for_starts(log, starts)
    assert delays(log) == ["1", "2", "3"]

    waits, ready = map(float, re.findall(
        r"([\d.]+)\] .*(?:waiting|is ready)", lab.target.output("dmesg"))[-2:])
    assert ready - waits >= 3


@pytest.mark.slow
def test_a_minute_of_service_ends_the_delay(lab, log):
    def uptime():
        return float(lab.target.output("cat /proc/uptime").split()[0])

    lab.target.run("modprobe ib_mthca")
    for starts in (2, 3):
        lab.target.fault("catastrophic")
        wait_for_starts(log, starts)
    steady = uptime() + 60
    wait_for("a minute to pass", lambda: uptime() > steady, timeout=300)
    lab.target.fault("catastrophic")
    wait_for_starts(log, 4)
    assert delays(log) == ["1"]


def parameters(lab, module):
    lines = lab.target.output(f"cd /sys/module/{module}/parameters; grep . *")
    return dict(line.split(":") for line in lines.splitlines())


def test_parameters_are_corrected_and_take_effect(lab, log):
    lab.target.run("""
        modprobe ib_core send_queue_size=1 recv_queue_size=100
        modprobe ib_mthca num_qp=3000 num_cq=1 num_mpt=-1 num_mtt=4096 \
            log_mtts_per_seg=9 fw_cmd_doorbell=1 tune_pci=1 max_restart_delay=0
        modprobe ib_srpt srpt_service_guid=1234abcd srpt_srq_size=4 use_srq=1
        """)
    assert parameters(lab, "ib_core") == {"send_queue_size": "64",
                                          "recv_queue_size": "100",
                                          "netns_mode": "Y"}
    assert parameters(lab, "ib_mthca") == {
        "msi_x": "1", "tune_pci": "1", "debug_level": "0",
        "fw_cmd_timeout": "60", "max_restart_delay": "32",
        "fw_cmd_doorbell": "1", "catas_reset_disable": "0", "num_qp": "4096",
        "num_cq": "1", "rdb_per_qp": "4", "num_mcg": "8192",
        "num_mpt": "131072", "num_mtt": "4096", "num_udav": "32768",
        "fmr_reserved_mtts": "2048", "log_mtts_per_seg": "3"}
    assert parameters(lab, "ib_srpt").items() >= {
        "srp_max_req_size": "8276", "srpt_srq_size": "4", "use_srq": "Y",
        "srpt_service_guid": "0x000000001234abcd"}.items()
    assert "num_qp=3000 is not a power of two; using 4096" in log.text()
    assert "num_cq=1 is beyond what the adapter allows" in log.text()

    assert "id_ext=000000001234abcd," in srp.discover(lab)
    serve(lab)


def test_full_table_names_its_parameter(lab, log):
    lab.target.run("modprobe ib_mthca num_mtt=16")
    assert "raise num_mtt" in log.text()
    assert "probe failed" in log.text()


@pytest.mark.parametrize("name, value", [("srp_max_req_size", 995),
                                         ("srpt_srq_size", 3),
                                         ("srpt_srq_size", 65536)])
def test_bad_target_parameter_fails_the_load(lab, log, name, value):
    assert not lab.target.succeeds(f"modprobe ib_srpt {name}={value}")
    assert f"{name} is {value}; it must be from" in log.text()
