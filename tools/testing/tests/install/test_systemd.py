# SPDX-License-Identifier: GPL-2.0
"""A target that boots as a Debian machine does."""

import pytest

import adapter
import ipoib
import srp
import target
from harness import wait_for

SAVED = "etc/rtslib-fb-target/saveconfig.json"


def wait_for_boot(lab):
    wait_for("the boot to end", lambda: lab.target.run(
        "systemctl is-system-running", check=False).stdout.strip()
        in ("running", "degraded"), 600)


@pytest.mark.slow
def test_udev_loads_and_names_and_the_saved_target_serves(boot):
    lab = boot()
    lab.target.run("modprobe -a ib_mthca ib_srpt")
    srp.export(lab, {"ramdisk/ram": "8M"})
    (lab.share / SAVED).parent.mkdir(parents=True)
    lab.target.run(f"targetctl save /share/{SAVED}")

    lab.options.append("--systemd")
    lab.up()
    wait_for_boot(lab)
    failed = lab.target.output("systemctl --failed --plain --no-legend")
    assert not any(name in failed for name in ("rdma", "opensm", "rtslib"))

    name = lab.target.output("ls /sys/class/infiniband")
    assert name.startswith("ib")
    wait_for("rdma-ndd to describe the node", lambda: f"target {name}" ==
             lab.target.output("cat /sys/class/infiniband/*/node_desc"))
    assert target.our_modules(lab.target) == {
        "ib_core", "ib_cm", "ib_mthca", "ib_srpt", "ib_umad", "ib_uverbs",
        "ib_ipoib", "rdma_cm", "rdma_ucm"}
    srp.verify(lab.initiator, srp.log_in(lab).disks[0], size=1 << 20)


NETWORKD = {
    "port.network": "[Match]\nName=ibp1s0\n[Network]\nAddress=10.0.0.1/24\n"
                    "IPoIB=child\n",
    "child.netdev": "[NetDev]\nName=child\nKind=ipoib\n"
                    "[IPoIB]\nPartitionKey=0x7fff\nMode=connected\n",
    "child.network": "[Match]\nName=child\n[Network]\nAddress=10.1.0.1/24\n"}


@pytest.mark.slow
def test_networkd_sets_up_ipoib_and_the_target_listens_after_a_reboot(boot):
    lab = boot("--systemd", "--keep-disk")
    wait_for_boot(lab)
    for name, text in NETWORKD.items():
        lab.target.run(f"cat >/etc/systemd/network/{name}", stdin=text)
    lab.target.run("""
        systemctl enable systemd-networkd
        echo options ib_srpt rdma_cm_port=5555 >/etc/modprobe.d/srpt-port.conf
        modprobe ib_srpt""")
    srp.export(lab, {"ramdisk/ram": "8M"})
    lab.target.run("targetctl save")
    assert lab.command("reboot", "target").returncode == 0
    wait_for_boot(lab)

    ipoib.start(lab.initiator)
    ipoib.configure(lab.initiator, subnet=1)
    for subnet in (0, 1):
        ipoib.reach(lab.initiator, ipoib.address(lab.target, subnet))
    assert ipoib.attribute(lab.target, "mode", "child") == "connected"
    assert ipoib.attribute(lab.target, "parent", "child") == "ibp1s0"
    disk, = srp.log_in(lab, target=srp.by_address(lab, "10.0.0.1:5555")).disks
    srp.verify(lab.initiator, disk, size=1 << 18)


class TestTheOnlyManagerRunsOnTheTarget:
    @pytest.fixture(scope="class")
    def lab(self, boot_shared):
        lab = boot_shared("--systemd", "--no-sm")
        wait_for_boot(lab)
        wait_for("udev to set the adapter up", lambda: lab.target.succeeds(
            "ls /sys/class/infiniband/ib* /dev/infiniband/issm0"))
        lab.target.run("systemctl start opensm; modprobe ib_srpt")
        srp.export(lab, {"ramdisk/ram": "8M"})
        yield lab
        lab.down()

    @pytest.fixture(scope="class")
    def unit(self, lab):
        return f"opensm@0x{srp.port_gid(lab.target)[16:]}.service"

    def restart_adapter(self, node):
        """Returns when the port's unit has done its part."""
        def runs():
            return node.output("journalctl -qu 'ibstack-opensm@*'"
                               ).count("Finished")

        before = runs()
        node.run(f"{adapter.UNBIND}; {adapter.BIND}")
        wait_for("the port's unit to run", lambda: runs() > before, 120)

    def test_storage_returns_after_a_restart(self, lab):
        srp.reload_initiator(lab)
        disk, = srp.log_in(lab, "tl_retry_count=2").disks
        console = adapter.Console(lab.target)
        lab.target.fault("catastrophic")
        console.wait_for("is ready")
        lab.target.wait_until_active()
        srp.verify(lab.initiator, disk, size=1 << 20)
        srp.log_out(lab)

    def test_reservations_need_no_setting_up(self, lab):
        disk, = srp.log_in(lab).disks
        lab.initiator.run(f"sg_turs {disk} || true; sg_persist --out "
                          f"--register --param-sark=a --param-aptpl {disk}")
        assert "sa_res_key=10" in lab.target.output(
            "cat /etc/rtslib-fb-target/pr/aptpl_*")
        srp.log_out(lab)

    @pytest.mark.slow
    def test_a_manager_that_has_ended_returns(self, lab, unit):
        lab.target.run(f"systemctl stop {unit}")
        self.restart_adapter(lab.target)
        lab.target.wait_until_active()

    @pytest.mark.slow
    def test_a_unit_that_was_started_alone_returns(self, lab, unit):
        lab.target.run(f"systemctl stop opensm {unit}; systemctl start {unit}")
        wait_for("OpenSM to have started", lambda: "SMINFO_MASTER" in
                 lab.target.run("sminfo", check=False).stdout, 120)
        self.restart_adapter(lab.target)
        lab.target.wait_until_active()

    @pytest.mark.slow
    @pytest.mark.parametrize("script", [
        "", "echo PORTS=0x1234 >/etc/default/opensm; systemctl start opensm"],
        ids=["stopped", "another-port"])
    def test_no_manager_is_started_unasked(self, lab, unit, script):
        lab.target.run(f"systemctl stop opensm {unit}; {script}")
        before = lab.target.output(f"journalctl -qu {unit}").count("Started")
        self.restart_adapter(lab.target)
        assert unit not in lab.target.output("systemctl list-jobs")
        assert lab.target.output(
            f"journalctl -qu {unit}").count("Started") == before
