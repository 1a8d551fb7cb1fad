# SPDX-License-Identifier: GPL-2.0
"""The verdicts of `lab run`, and the rest of a developer's commands."""

import pytest

import adapter
from harness import Lab, LabError, wait_for
from iblab.boot import BOOT_ID
from iblab.processes import Processes

pytestmark = [pytest.mark.slow, pytest.mark.guest]

ALONE = ("--initiator", "none")
IN_TARGET = (*ALONE, "--on", "target")


@pytest.mark.parametrize("options, script, status, words", [
    (ALONE, 'lab exec target -- test "$1" = "a b"', 0, "lab: good"),
    (IN_TARGET, "#!/usr/bin/env python3\nimport os\n"
     "assert os.uname().nodename == 'target'", 0, "lab: good"),
    (IN_TARGET, "exit 125", 1, "exited with 125"),
    (IN_TARGET, "echo 'WARNING: CPU: 0 PID: 1' >/dev/kmsg", 1, "WARNING:"),
    (IN_TARGET, "setpci -d 15b3: 58.l=0", 1, "violation:"),
    ((*IN_TARGET, "--timeout", "1"), "sleep 1000", 1, "did not end within"),
    (ALONE, "lab exec target -- sh -c 'echo c >/proc/sysrq-trigger' || true",
     1, "Kernel panic"),
    ((*ALONE, "--kernel-args", "rdinit=/absent"), "true", 125, "cannot test"),
    ((*ALONE, "--qemu-args", "-device absent"), "true", 255, "not a valid"),
    (("--kernel-args", "initiator:module_blacklist=ib_srp"), "true", 1,
     "failed on the initiator")],
    ids=["good", "program", "failure", "warning", "violation", "hang", "panic",
         "no-boot", "no-qemu", "no-driver"])
def test_verdict(tmp_path, options, script, status, words):
    (tmp_path / "script").write_text(script + "\n")
    lab = Lab(tmp_path / "lab")
    result = lab.command("run", *options, tmp_path / "script", "a b")
    assert words in result.stderr.decode()
    assert result.returncode == status
    assert not Processes(lab.folder).alive()


def test_a_kept_disk_outlasts_every_kind_of_reboot(boot):
    lab = boot(*ALONE, "--keep-disk", "--package", "hello")
    node = lab.target
    assert node.output("hello") == "Hello, world!"
    boots = set()

    def note_boot():
        boots.add(node.output(BOOT_ID))
        node.run("echo up >>/root/boots; sync")

    note_boot()
    for options in ((), ("--hard",)):
        assert lab.command("reboot", "target", *options).returncode == 0
        note_boot()
    with pytest.raises(LabError, match="has rebooted"):
        node.run("systemctl reboot --force --force")
    note_boot()
    assert len(boots) == 4 == len(node.output("cat /root/boots").split())


def test_a_guest_with_systemd_reboots(boot):
    lab = boot(*ALONE, "--persistent")
    wait_for("systemd", lambda: lab.target.succeeds("systemctl show"), 300)
    before = lab.target.output(BOOT_ID)
    assert lab.command("reboot", "target").returncode == 0
    assert lab.target.output(BOOT_ID) != before
    assert "systemd-shutdown" in lab.target.console()


def test_gdb_knows_debians_kernel_and_our_modules(boot):
    lab = boot(*ALONE)
    lab.target.run("modprobe -a ib_mthca ib_srpt")
    lab.target.run("echo 77 >/sys/module/ib_srpt/parameters/max_data_mb")
    symbols = dict(line.split()[2::-2] for line in lab.target.output(
        "grep -w -e srpt_add_one -e target_submit /proc/kallsyms"
    ).splitlines())

    text = lab.command(
        "gdb", "target", "--", "-batch", "-ex", "print srpt_max_data_mb",
        "-ex", "print init_uts_ns.name.nodename", "-ex", "list srpt_add_one",
        *(f"-ex=print &{name}" for name in symbols)).stdout.decode()
    assert "$1 = 77" in text and '$2 = "target' in text
    assert "srpt_add_one(struct ib_device" in text
    assert len(symbols) == 2
    for name, address in symbols.items():
        assert f"0x{address} <{name}>" in text
    assert lab.target.succeeds("true")


def test_one_cpu_moves_bars_while_another_uses_its_apic(boot):
    """Without the binding's guard, QEMU 10 aborts."""
    lab = boot(*ALONE, "--target", "stock", "--cpus", "2")
    assert lab.target.run("python3 -S", stdin=f"""if True:
        import os, time
        child = os.fork()
        os.sched_setaffinity(0, [bool(child)])
        while not child:
            time.sleep(1e-5)
        config = os.open("{adapter.FUNCTION}/config", os.O_RDWR)
        for command in (2, 0) * 6000:
            os.pwrite(config, bytes([command]), 4)
        os.kill(child, 9)
        print(os.wait()[1])""").stdout == "9\n"
