# SPDX-License-Identifier: GPL-2.0
"""The DKMS packages, on a Debian machine that served with its own target."""

import random
import re
import shutil
import subprocess

import pytest

import debian_roots
import srp
import target
from harness import wait_for

SAVED = "etc/rtslib-fb-target/saveconfig.json"
OURS = {"own": {"ib_core", "ib_cm", "ib_umad", "ib_uverbs", "ib_mthca",
                "mlx4_ib", "ib_srpt", "ib_ipoib", "rdma_cm", "rdma_ucm"},
        "mixed": {"ib_mthca", "ib_srpt"}}
DATA = random.Random(0).randbytes(1 << 20)

# In the root, an unknown card takes the place of the builder's own devices.
ANOTHER_CARD = """
mount -t tmpfs cards /sys/bus
mkdir -p /sys/bus/pci/devices/0000:07:00.0
echo 0x020700 >/sys/bus/pci/devices/0000:07:00.0/class
"""
CONSENT = "ibstack-dkms ibstack-dkms/disable-other-adapters boolean true"
INSTALL_BESIDE_ANOTHER_CARD = f"""{ANOTHER_CARD}
echo {CONSENT} | debconf-set-selections
apt-get -y install /packages/ibstack-dkms_*.deb
umount /sys/bus
! dpkg --install /packages/ibstack-mixed-dkms_*.deb
"""
INSTALL_MIXED = "apt-get -y install /packages/ibstack-mixed-dkms_*.deb"
# Its headers refuse every build.
FUTURE = "99.0.0-amd64"
# DKMS moves the modules that it replaces.
COPY_MODULES = 'cp -r "$(ls -dv /lib/modules/* | head -n 1)" /future\n'
ADD_FUTURE_KERNEL = f"""
mv /future /lib/modules/{FUTURE}
rm /lib/modules/{FUTURE}/build
mkdir -p /lib/modules/{FUTURE}/build/include
echo '$(error all has changed)' >/lib/modules/{FUTURE}/build/Makefile
depmod {FUTURE}
dkms autoinstall -k {FUTURE} || true
for release in $(ls /lib/modules); do
    # DKMS makes no index for a kernel that has only its headers installed.
    [ -e /lib/modules/$release/modules.dep ] || depmod $release
    modinfo -k $release -n ib_srpt
done
rm -r /lib/modules/{FUTURE}
"""
STAGES = {
    "stock": "",
    "own": COPY_MODULES + INSTALL_BESIDE_ANOTHER_CARD + ADD_FUTURE_KERNEL,
    "after-own": "apt-get -y remove ibstack-dkms",
    "mixed": COPY_MODULES + INSTALL_MIXED + ADD_FUTURE_KERNEL,
    "after-mixed": "apt-get -y remove ibstack-mixed-dkms",
}


@pytest.fixture(scope="module")
def packages():
    return debian_roots.build_packages()


@pytest.mark.slow
def test_lintian_accepts_them(packages):
    assert [package.name.split("_")[0] for package in packages] == [
        "ibstack-dkms", "ibstack-hcasim", "ibstack-mixed-dkms"]
    subprocess.run(["lintian", "--fail-on", "error,warning", *packages],
                   check=True)


class TestUnpacking:
    """What dpkg does before DKMS is needed"""

    @pytest.fixture(scope="class")
    def machine(self, boot_shared, packages):
        lab = boot_shared("--target", "stock", "--initiator", "none")
        for package in packages:
            shutil.copy(package, lab.share)
        yield lab.target
        lab.down()

    @pytest.fixture
    def node(self, machine):
        yield machine
        machine.run("dpkg --purge ibstack-dkms ibstack-mixed-dkms\n"
                    "rm -rf /etc/rtslib-fb-target/pr")

    def unpack(self, node, package="ibstack-dkms", card=ANOTHER_CARD,
               answer=None):
        front_end = "teletype" if answer else "noninteractive"
        return node.run(
            f"DEBIAN_FRONTEND={front_end} unshare -m sh -ec '{card}\n"
            f"script -qec \"dpkg --unpack /share/{package}_*\" /dev/null'",
            stdin=f"{answer}\n" if answer else "", check=False)

    @pytest.mark.slow
    def test_another_card_is_kept_unless_somebody_agrees(self, node):
        for answer in (None, "no"):
            result = self.unpack(node, answer=answer)
            assert result.status and not node.succeeds("ls /usr/src/ibstack*")
            assert "the RDMA adapter at 0000:07:00.0" in result.stdout
            assert "install ibstack-mixed-dkms" in result.stdout
        result = self.unpack(node, answer="yes")
        assert not result.status and "other RDMA adapters?" in result.stdout

    @pytest.mark.slow
    def test_consent_can_be_preseeded(self, node):
        node.run(f"echo {CONSENT} | debconf-set-selections")
        assert not self.unpack(node).status

    @pytest.mark.slow
    def test_an_upgrade_does_not_ask(self, node):
        assert not self.unpack(node, card="").status
        assert not self.unpack(node).status

    @pytest.mark.parametrize("package, card", [
        pytest.param("ibstack-dkms", "", id="own"),
        pytest.param("ibstack-mixed-dkms", ANOTHER_CARD, id="mixed",
                     marks=pytest.mark.slow)])
    def test_files_come_and_go_but_reservations_stay(self, node, package,
                                                     card):
        assert not self.unpack(node, package, card).status
        node.run(f"""
            files="/lib/udev/rules.d/90-ibstack-opensm.rules
                /lib/systemd/system/ibstack-opensm@.service
                /usr/libexec/ibstack/restart-opensm /usr/sbin/ibstack-selftest"
            ls $files
            ibstack-selftest --help
            echo key >/etc/rtslib-fb-target/pr/aptpl_1
            dpkg --purge {package}
            for file in $files; do [ ! -e $file ]; done""")
        assert node.output("cat /etc/rtslib-fb-target/pr/aptpl_1") == "key"


@pytest.fixture(scope="module")
def roots(tmp_path_factory):
    folder = tmp_path_factory.mktemp("roots")
    debian_roots.make(folder, STAGES)
    yield folder
    shutil.rmtree(folder)


@pytest.mark.slow
def test_the_whole_stack_refuses_its_twin(roots):
    log = (roots / "own.log").read_text()
    assert "conflicting packages - not installing ibstack-mixed-dkms" in log


@pytest.mark.slow
@pytest.mark.parametrize("stage", OURS)
def test_each_kernel_gets_our_modules_unless_their_build_fails(roots, stage):
    log = (roots / f"{stage}.log").read_text()
    assert f"Autoinstall on {FUTURE} failed" in log
    homes = dict(re.findall(r"^/lib/modules/(.+?)/(\w+)/.*ib_srpt", log, re.M))
    assert homes.pop(FUTURE) == "kernel"
    assert list(homes.values()) == ["updates", "updates"]


def wait_for_boot(lab):
    wait_for("the boot to end", lambda: lab.target.run(
        "systemctl is-system-running", check=False).stdout.strip()
        in ("running", "degraded"), 600)
    lab.target.wait_until_active()


def identifiers(lab, disk):
    return lab.initiator.output(f"sg_vpd --page=0x83 --hex {disk}")


@pytest.fixture(scope="module")
def served(roots, boot_shared):
    """A lab whose share holds Debian's configuration, and its VPD page."""
    lab = boot_shared("--systemd", "--target", "stock",
                      "--root", roots / "stock.squashfs")
    wait_for_boot(lab)
    lab.target.run("modprobe ib_srpt")
    srp.export(lab, {"fileio/disk": "/share/disk 4M"})
    disk, = srp.log_in(lab).disks
    lab.initiator.run(f"dd of={disk} bs=64K iflag=fullblock oflag=direct "
                      "conv=fsync", stdin=DATA)
    (lab.share / SAVED).parent.mkdir(parents=True)
    lab.target.run(f"targetctl save /share/{SAVED}")
    return lab, identifiers(lab, disk)


@pytest.mark.slow
@pytest.mark.parametrize("stage", list(STAGES)[1:])
def test_the_saved_disk_is_served_unchanged(roots, served, stage):
    lab, page = served
    stack = stage if stage in OURS else "stock"
    lab.options = ["--systemd", "--target", stack,
                   "--root", str(roots / f"{stage}.squashfs")]
    lab.up()
    wait_for_boot(lab)
    if stack == "stock":
        # Without the packages' setting, the restore can precede the driver.
        lab.target.run("systemctl restart rtslib-fb-targetctl")
    assert lab.target.output("systemctl --failed --plain --no-legend") == ""
    # No card asks for mlx4_ib.
    assert target.our_modules(lab.target) == (
        OURS.get(stack, set()) - {"mlx4_ib"})

    disk, = srp.log_in(lab).disks
    assert identifiers(lab, disk) == page
    lab.initiator.run(f"cmp -n {len(DATA)} - {disk}", stdin=DATA)
    if stack == "stock":
        return
    srp.verify(lab.initiator, disk, size=1 << 20, offset=len(DATA))

    version, = {lab.target.output(f"modinfo -F version {module}")
                for module in OURS[stack]}
    assert lab.target.output("dmesg --notime | grep 'ibstack '") == (
        f"ib_mthca: ibstack {version}, the {stack} stack")
    assert re.search("would cut off .*the SRP session", lab.target.run(
        "ibstack-selftest", check=False).stderr)
    report = lab.target.output("ibstack-bug-report")
    for fact in (f"ib_srpt {version}", "hca_type:MT25204", "state:4: ACTIVE",
                 "enable:1", "mthca0 is ready", "qp 0x400"):
        assert fact in report
