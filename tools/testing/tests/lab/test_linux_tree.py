# SPDX-License-Identifier: GPL-2.0
"""A developer's Linux tree: booting it, debugging it and bisecting it."""

import os
import re
import subprocess

import pytest

import demo
import programs
import target
from harness import LAB_COMMAND, REPO, Lab, wait_for
from iblab import linux
from iblab.host import cached, digest, locked, run

pytestmark = [pytest.mark.slow, pytest.mark.guest]

INITIATOR = "drivers/infiniband/ulp/srp/ib_srp.c"
MARK = 'MODULE_INFO(mark, "{}");\n'
# A warning, and only at a login
BUG = ("srp_send_req(struct srp_rdma_ch *ch", "\n\n", "\n\n\tWARN_ON(1);\n")
LOG_IN = """
lab exec target -- modprobe -a ib_mthca ib_srpt
lab exec initiator -- sh -c '
    until ibsrpdm -c | grep . >/tmp/target; do sleep 1; done
    cat /tmp/target >$(echo /sys/class/infiniband_srp/*/add_target) || true'
"""
POLICY = REPO / "tools/testing/guest/policy.cil"
SELINUX = ("AUDIT", "SECURITY", "SECURITY_NETWORK", "SECURITY_INFINIBAND",
           "SECURITY_SELINUX", "SECURITY_SELINUX_DEVELOP")


def git(tree, *arguments):
    return run("git", "-C", tree, "-c", "user.name=The tests",
               "-c", "user.email=tests@ibstack.example", *arguments).strip()


def make_repository(folder):
    """Only one file is tracked, which spares git the other 80,000."""
    linux.unpack(folder)
    tree = folder / "linux"
    git(tree, "init", "--quiet")
    git(tree, "add", "--force", INITIATOR)
    git(tree, "commit", "--quiet", "--message", "Start")
    git(tree, "tag", "start")


@pytest.fixture
def tree():
    folder = cached("patched", digest(linux.tarball()), make_repository)
    with locked(folder):
        git(folder / "linux", "bisect", "reset")
        git(folder / "linux", "checkout", "--quiet", "--force", "start")
        yield folder / "linux"


def edit(tree, change):
    (tree / INITIATOR).write_text(change((tree / INITIATOR).read_text()))


def test_a_patch_is_rebuilt_alone_and_runs_on_the_initiator(tree, boot):
    first = linux.tree_build(tree, []).folder / "mm/memory.o"
    built = first.stat().st_mtime_ns
    edit(tree, lambda text: text + MARK.format("patched"))
    lab = boot("--linux", tree, "--linux-on", "initiators")

    assert first.stat().st_mtime_ns == built
    assert not list(tree.glob("mm/*.o")) and not (tree / ".config").exists()
    assert lab.initiator.output("modinfo -F mark ib_srp") == "patched"
    assert lab.target.output("uname -r") != lab.initiator.output("uname -r")
    demo.serve_disk(lab)

    text = lab.command("gdb", "initiator", "--", "-batch",
                       "-ex", "list srp_queuecommand").stdout.decode()
    assert "static int srp_queuecommand(" in text


@pytest.mark.parametrize("options, ours", [
    ((), set()), (("--target", "mixed"), {"ib_mthca", "ib_srpt"}),
    (("--target", "own"),
     {"ib_core", "ib_cm", "rdma_cm", "ib_mthca", "ib_srpt"})],
    ids=["its-own", "mixed", "own"])
def test_the_target_serves_on_it(tree, boot, options, ours):
    lab = boot("--linux", tree, *options)
    demo.serve_disk(lab)
    assert target.our_modules(lab.target) == ours
    assert lab.target.output("uname -r") != lab.initiator.output("uname -r")


def test_an_option_that_kconfig_refuses_is_named(tree, tmp_path):
    (tmp_path / "more").write_text("CONFIG_NO_SUCH_THING=m\n")
    result = Lab(tmp_path).command("up", "--linux", tree,
                                   "--linux-config", tmp_path / "more")
    assert b"Kconfig refused NO_SUCH_THING" in result.stderr


def plant_bug(text):
    function, old, new = BUG
    before, _, after = text.partition(function)
    return before + function + after.replace(old, new, 1)


def test_bisection_finds_a_planted_warning_past_a_broken_build(tree, tmp_path):
    broken = "#error broken\n"
    changes = {"Harmless": lambda text: text + MARK.format(1),
               "Break the build": lambda text: text + broken,
               "Mend the build": lambda text: text.replace(broken, ""),
               "Plant the bug": plant_bug,
               "Harmless again": lambda text: text + "/* The end */\n"}
    for subject, change in changes.items():
        edit(tree, change)
        git(tree, "commit", "--quiet", "--all", "--message", subject)
    (tmp_path / "script").write_text(LOG_IN)

    git(tree, "bisect", "start", "HEAD", "start")
    done = subprocess.run(
        ["git", "bisect", "run", LAB_COMMAND, "run", "--linux", ".",
         "--linux-on", "initiators", tmp_path / "script"], cwd=tree, text=True,
        env=os.environ | {"LAB_DIR": str(tmp_path / "lab")},
        stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    assert "is the first bad commit" in done.stdout
    assert git(tree, "log", "-1", "--format=%s",
               "refs/bisect/bad") == "Plant the bug"
    for verdict in ("lab: good", "lab: bad", "lab: cannot test"):
        assert verdict in done.stdout


def test_selinux_decides_on_partitions_and_subnet_management(tree, boot,
                                                             tmp_path):
    """Debian's kernels lack the hooks.  Last, since it rebuilds the tree."""
    (tmp_path / "more").write_text("".join(
        f"CONFIG_{name}=y\n" for name in SELINUX))
    lab = boot("--linux", tree, "--linux-config", tmp_path / "more",
               "--target", "own", "--kernel-args", "lsm=selinux")
    node, selinux = lab.target, "/sys/fs/selinux"
    run("secilc", "--policyvers=33", "-o", lab.share / "policy",
        "-f", tmp_path / "files", POLICY)
    node.run(f"""
        modprobe -a ib_mthca ib_umad ib_uverbs
        mount -t selinuxfs none {selinux}
        dd if=/share/policy of={selinux}/load bs=1M
        echo 1 >{selinux}/enforce""")
    node.wait_until_active()

    def allow(name, value):
        node.run(f"cd {selinux}; echo {value} >booleans/{name}; "
                 "echo 1 >commit_pending_bools")

    def what_works():
        return [node.succeeds(command) for command in (
            "smpquery -D nodeinfo 0,1", "saquery -c")]

    def queue_pairs():
        return re.findall(r"type RC state (\w+)",
                          node.output("rdma resource show qp"))

    assert what_works() == [True, True]
    programs.pingpong(node, lab.initiator, "ibv_rc_pingpong", 10)
    allow("management", 0)
    assert not what_works()[0]
    allow("management", 1)

    node.run("setsid ibv_rc_pingpong >/dev/null 2>&1 &")
    wait_for("the server's QP", lambda: queue_pairs() == ["INIT"])
    allow("partitions", 0)
    wait_for("it to lose its access", lambda: queue_pairs() == ["ERR"])
    assert what_works() == [True, False]
    assert "Failed to modify QP to INIT" in node.run(
        "ibv_rc_pingpong -p 18516", check=False).stderr
