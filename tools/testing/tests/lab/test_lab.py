# SPDX-License-Identifier: GPL-2.0
"""The lab's commands, on running guests.  The last test takes them down."""

import json
import os
import pty
import select
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from unittest.mock import ANY

import pytest

import srp
from harness import LAB_COMMAND, LabError, wait_for
from iblab.processes import Processes, identity

LAB_OPTIONS = ("--target", "stock", "--count", "--cpus", "2",
               "--guid", "target=0x1122334455667700",
               "--kernel-args", "target:lab.answer=42",
               "--qemu-args", "initiator:-smbios 'type=1,product=a b'")


@pytest.fixture
def target(lab):
    """The target, with no driver loaded and no fault left from elsewhere."""
    yield lab.target
    lab.target.fault("clear")
    with lab.target.unplugged():
        lab.target.unload_rdma()


def test_up_leaves_the_target_bare_and_the_initiator_ready(lab):
    assert "ib_" not in lab.target.output("cat /proc/modules")
    assert lab.target.counters()["firmware_commands"] == 0
    assert lab.target.output("nproc") == "2"
    for module in ("ib_mthca", "ib_umad", "ib_uverbs", "ib_srp"):
        assert lab.initiator.succeeds(f"test -d /sys/module/{module}")
    assert lab.initiator.succeeds("pidof opensm")


def test_rdma_modules_are_not_loaded_on_demand(lab):
    lab.target.run("rdma link", check=False)
    assert "ib_" not in lab.target.output("cat /proc/modules")


def test_guests_reach_each_other_and_have_no_other_route(lab):
    assert lab.initiator.succeeds("ping -c 1 -W 30 target")
    for node in lab.nodes:
        route, = node.output("ip route").splitlines()
        assert route.startswith("192.0.2.0/24 dev eth0")


def test_guests_have_what_tests_need(lab):
    (lab.share / "from-host").write_text("hello")
    assert lab.target.output("""
        modprobe -a loop brd ext4 target_core_file target_core_iblock
        test -d /sys/kernel/config/target
        test -e /sys/kernel/tracing/set_graph_function
        echo 4 >/proc/sys/vm/nr_hugepages
        fallocate -l 8M /dev/hugepages/buffer
        mkfs.ext4 -q /dev/ram0
        mount /dev/ram0 /mnt
        cp /share/from-host /mnt
        cp /mnt/from-host /share/from-guest
        hostname""") == "target"
    assert (lab.share / "from-guest").read_text() == "hello"


def test_guests_keep_the_hosts_time(lab):
    def clocks(node):
        """The guest's, between two readings of the host's"""
        return (time.monotonic(),
                float(node.output("cat /proc/uptime").split()[0]),
                time.monotonic())

    for node in lab.nodes:
        earliest, start, latest = clocks(node)
        node.run("sleep 3")
        before, end, after = clocks(node)
        assert (0.98 * (before - latest) < end - start
                < 1.02 * (after - earliest))


def test_exec_passes_streams_arguments_and_status(lab):
    data = os.urandom(1 << 20)
    result = lab.command("exec", "target", "--", "sh", "-c",
                         'cat; printf "%s|" "$@" >&2; exit 42',
                         "sh", "a b", "", "--", "-h", stdin=data)
    assert result.stdout == data
    assert result.stderr == b"a b||--|-h|"
    assert result.returncode == 42


def test_exec_reports_a_missing_command_and_a_signal(lab):
    result = lab.command("exec", "target", "--", "no-such-program")
    assert result.returncode == 127
    assert b"no-such-program: No such file" in result.stderr
    assert lab.target.run("kill -TERM $$", check=False).status == 143


def test_exec_ends_with_its_command(lab):
    assert lab.target.run("sleep 1000 & echo started",
                          stdin=bytes(1 << 20)).stdout == "started\n"
    lab.target.run("killall -w sleep")


def test_exec_calls_overlap(lab):
    lab.target.run("mkfifo /tmp/meeting")
    with ThreadPoolExecutor() as pool:
        reader = pool.submit(lab.target.output, "cat /tmp/meeting")
        lab.target.run("echo met >/tmp/meeting")
    assert reader.result() == "met"


def test_a_command_that_is_given_up_is_killed(lab):
    with pytest.raises(LabError, match="did not end within 1 s"):
        lab.target.run("sleep 1000", timeout=1)
    wait_for("the command to die",
             lambda: not lab.target.succeeds("pidof sleep"))


def test_shell_has_a_terminal(lab):
    ours, theirs = pty.openpty()
    seen = bytearray()

    def shows(text):
        while select.select([ours], [], [], 0)[0]:
            seen.extend(os.read(ours, 4096))
        return text in seen

    with subprocess.Popen([LAB_COMMAND, "shell", "target"], stdin=theirs,
                          stdout=theirs, env=lab.environment) as shell:
        try:
            wait_for("a prompt", lambda: shows(b"root@target"))
            os.write(ours, b"tty; exit 3\n")
            wait_for("the terminal's name", lambda: shows(b"/dev/pts/"))
            assert shell.wait(60) == 3
        finally:
            shell.kill()
            os.close(ours)
            os.close(theirs)


def test_arguments_reach_only_their_node(lab):
    assert [node.succeeds("grep -q lab.answer=42 /proc/cmdline")
            for node in lab.nodes] == [True, False]
    assert [node.succeeds("grep -qx 'a b' /sys/class/dmi/id/product_name")
            for node in lab.nodes] == [False, True]


def test_copy_goes_in_across_and_out(lab, tmp_path):
    data = os.urandom(1 << 16)
    (tmp_path / "in/a b").mkdir(parents=True)
    (tmp_path / "in/a b/run").write_bytes(data)
    (tmp_path / "in/a b/run").chmod(0o750)
    for paths in ((tmp_path / "in", "target:"),
                  ("target:in/a b", "initiator:/tmp/renamed"),
                  ("initiator:/tmp/renamed/run", "target:/proc/cmdline",
                   tmp_path)):
        assert lab.command("copy", *paths).returncode == 0
    assert (tmp_path / "run").read_bytes() == data
    assert (tmp_path / "run").stat().st_mode & 0o777 == 0o750
    assert "LAB_NODE=target" in (tmp_path / "cmdline").read_text()

    failure = lab.command("copy", "target:/absent", tmp_path)
    assert failure.returncode == 1 and b"No such file" in failure.stderr


def test_console_takes_typing_and_outlives_its_shell(lab):
    for word in ("first", "second"):
        typed = f"echo {word} $((6 * 7)) $(tty); exec touch /tmp/{word}\n"
        assert lab.command("console", "target",
                           stdin=typed.encode()).returncode == 0
        wait_for("the answer", lambda: f"{word} 42 /dev/ttyS0"
                 in lab.target.console())
        wait_for("the shell to end", lambda: lab.target.succeeds(
            f"[ -e /tmp/{word} ] && ! pidof bash touch"))


def test_status_shows_ports_and_armed_faults_of_a_frozen_guest(lab, target):
    target.run("modprobe ib_mthca")
    target.wait_until_active()
    lid = int(target.port_attribute("lid"), 16)
    release = target.output("uname -r")
    armed = ["hang-command CLOSE_IB", "lose-flushes 3", "no-srq", "freeze"]
    for fault in armed:
        target.fault(*fault.split())

    first, second = json.loads(lab.command("status", "--json").stdout)["nodes"]
    assert first | {"accelerator": None} == {
        "name": "target", "state": "paused", "kernel": "debian",
        "release": release, "stack": "stock", "binding": "in-process",
        "accelerator": None, "adapters": [{
            "chip": "sinai", "faults": armed, "ports": [{
                "number": 1, "guid": "0x1122334455667701", "state": ANY,
                "lid": lid}]}]}
    assert second["state"] == "running"
    assert second["adapters"][0]["faults"] == []
    text = lab.command("status").stdout.decode()
    assert f"target: paused, Linux {release}" in text
    assert f"faults: {', '.join(armed)}" in text


def test_stock_has_every_rdma_protocol_and_trace_cmd(lab, target):
    target.run("""
        for module in ib_ipoib ib_iser ib_isert nvme-rdma nvmet-rdma rpcrdma \
                rds_rdma 9pnet_rdma rdma_rxe mlx4_ib; do
            modprobe --dry-run $module
        done""")
    assert "sched_process_exec" in target.output(
        "trace-cmd start -e sched_process_exec; trace-cmd show\n"
        "trace-cmd stop; echo >/sys/kernel/tracing/set_event")


def test_log_shows_the_console(lab):
    lab.target.run("echo 'a line for the log' >/dev/kmsg")
    wait_for("the line", lambda: b"a line for the log"
             in lab.command("log", "target").stdout)


def test_counters_count_instructions_and_repeats(lab):
    def cost(script):
        before = json.loads(lab.command("counters", "target").stdout)
        lab.target.run(script)
        after = lab.target.counters()
        return {name: after[name] - before[name] for name in before}

    # The kernel copies with a rep instruction, eight bytes an iteration.
    words = (256 << 20) // 8
    lab.target.run("dd if=/dev/urandom of=/tmp/data bs=1M count=1")
    copy = cost("python3 -Sc \"import os; f = os.open('/tmp/data', 0)\n"
                "buffer = bytearray(1 << 20)\n"
                "for _ in range(256): os.preadv(f, [buffer], 0)\"")
    assert words <= copy["rep_iterations"] < 1.2 * words
    assert copy["instructions"] > 1_000_000
    assert copy["interrupts"] == copy["mmio_writes"] == 0


def test_fail_command_fails_one_probe(target):
    target.fault("fail-command", 1)
    target.run("modprobe ib_mthca")
    assert target.output("ls /sys/class/infiniband") == ""
    assert "fault: failed command QUERY_FW" in target.model_log()

    target.run("rmmod ib_mthca; modprobe ib_mthca")
    assert (target.output("cat /sys/class/infiniband/mthca0/node_guid")
            == "1122:3344:5566:7700")


def test_without_msix_and_srqs_the_stock_driver_still_serves(lab, target):
    for fault in ("no-msix", "no-srq"):
        assert lab.command("fault", "target", fault).returncode == 0
    before = target.counters()
    target.run("modprobe -a ib_mthca ib_uverbs ib_srpt")
    assert "ioc_guid=1122334455667700" in srp.discover(lab)

    after = target.counters()
    assert after["msix_interrupts"] == before["msix_interrupts"]
    assert after["intx_interrupts"] > before["intx_interrupts"]
    assert "Couldn't create SRQ" in target.run("ibv_srq_pingpong",
                                               check=False).stderr


def test_a_pulled_cable_shows_at_the_other_end(lab, target):
    target.run("modprobe ib_mthca")
    lab.initiator.wait_until_active()
    target.fault("link-down")
    wait_for("the link to go down",
             lambda: "DOWN" in lab.initiator.port_attribute("state"))
    target.fault("link-up")
    target.wait_until_active()


def test_the_stock_driver_recovers_from_a_catastrophic_error(lab, target):
    # That stack waits for ever for any MAD that it sent to the dead adapter.
    with target.unplugged():
        target.run("modprobe ib_mthca")
        resets = target.counters()["resets"]
        target.fault("catastrophic")
        wait_for("a reset", lambda: target.counters()["resets"] > resets)
    target.wait_until_active()
    assert "Catastrophic error detected" in target.console()


def test_a_violation_is_counted_explained_and_noticed(lab):
    before = lab.target.counters()["violations"]
    lab.target.run("setpci -d 15b3: 58.l=0")
    assert lab.target.counters()["violations"] == before + 1
    assert b"word 0x58" in lab.command("log", "target", "--model").stdout
    problem, = lab.new_problems()
    assert problem.startswith("target: infinihost: violation:")


@pytest.mark.parametrize("arguments, complaint", [
    (("fault", "target", "melt"), b"the faults are fail-command N"),
    (("fault", "target", "fail-command"), b"needs a number"),
    (("fault", "target", "fail-command", "0"), b"needs a number"),
    (("fault", "target", "no-srq", "1"), b"cannot inject 'no-srq 1'"),
    (("up", "--target", "stock"), b"already up"),
])
def test_bad_requests_leave_the_lab_running(lab, arguments, complaint):
    result = lab.command(*arguments)
    assert result.returncode == 1
    assert complaint in result.stderr
    assert lab.target.succeeds("true")


@pytest.mark.slow
def test_an_initiator_reboots_and_manages_the_subnet_again(lab, target):
    lab.initiator.run("touch /root/unkept")
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(lab.initiator.run, "exec sleep 1000")
        wait_for("it to run", lambda: lab.initiator.succeeds("pidof sleep"))
        assert lab.command("reboot", "initiator").returncode == 0
        with pytest.raises(LabError, match="has rebooted"):
            waiting.result()
    assert not lab.initiator.succeeds("ls /root/unkept")
    target.run("modprobe ib_mthca")
    target.wait_until_active()


def test_down_ends_every_process_and_keeps_the_log(lab):
    pids = Processes(lab.folder).alive()
    assert len(pids) == 4
    assert lab.command("down").returncode == 0
    assert not any(map(identity, pids))
    assert b"ib_mthca" in lab.command("log", "initiator").stdout
    assert b"not running" in lab.command("counters", "target").stderr
