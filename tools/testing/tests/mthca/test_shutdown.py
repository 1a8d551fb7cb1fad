# SPDX-License-Identifier: GPL-2.0
"""Going down in a hurry: during writes, short of memory, with a stuck disk."""

import shutil
import time

import pytest

import adapter
import lio
import rig
from iblab import kernel
from peer import PeerError, iu

ON_CONNECTX = ("own",)
pytestmark = pytest.mark.debug

# All from memory: once that is short, a program on disk may never start.
WAYS_DOWN = {"reboot": "/tmp/reboot -f -n", "poweroff": "/tmp/poweroff -f -n",
             "kexec": "/tmp/ld-linux-x86-64.so.2 --library-path /tmp "
                      "/tmp/kexec --exec --no-ifdown --no-sync"}
SPARE_KIB = 16 << 10


def add_stuck_lun(node):
    group = lio.portal_group(node)
    disk = f"{lio.ROOT}/core/iblock_1/stuck"
    node.run(f"""
        truncate -s 1M /tmp/stuck
        dmsetup create --noudevsync stuck \
            --table "0 2048 linear $(losetup --find --show /tmp/stuck) 0"
        acl=$(echo {group}/acls/*)
        mkdir -p {disk} {group}/lun/lun_1 $acl/lun_1
        echo udev_path=/dev/dm-0 >{disk}/control
        echo 1 >{disk}/enable
        ln -s {disk} {group}/lun/lun_1/disk
        ln -s {group}/lun/lun_1 $acl/lun_1/disk
        dmsetup suspend --noudevsync --nolockfs stuck""")


def prepare(lab, way):
    shutil.copy("/bin/busybox", lab.share)
    lab.target.run("cd /tmp; cp /share/busybox reboot; ln reboot poweroff; "
                   "ln reboot setsid")
    if way == "kexec":
        lab.target.run("kexec=$(command -v kexec)\n"
                       "cp $kexec $(ldd $kexec | grep -o '/[^ ]*') /tmp")
        shutil.copy(kernel.debian_kernel().image, lab.share / "next")
        lab.target.run("kexec --kexec-syscall --load /share/next "
                       "--append 'console=ttyS0 rootwait root=/dev/none'")
    # So that the adapter can be looked at when the guest has gone
    lab.target.monitor("set-action", shutdown="pause")


def run_short_of_memory(node):
    node.run(f"""
        free=$(grep MemFree /proc/meminfo | tr -dc 0-9)
        echo 1 >/proc/sys/vm/watermark_scale_factor
        echo $((free - {SPARE_KIB})) >/proc/sys/vm/min_free_kbytes""")


def write_for(channel, seconds):
    """With memory short a write may well fail; the channel stays."""
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        channel.finish(channel.submit(iu.write(0, 128), data_out=bytes(65536)))


@pytest.mark.parametrize("way", [
    "reboot", pytest.param("poweroff", marks=pytest.mark.slow),
    pytest.param("kexec", marks=pytest.mark.slow)])
def test_shutdown_needs_nothing_that_may_be_gone(boot, way, connectx):
    lab = boot(*rig.OPTIONS)
    node = lab.target
    with rig.Rig(lab) as bench:
        channel = bench.serve()
        add_stuck_lun(node)
        prepare(lab, way)
        # The first draws the new unit's news.
        channel.finish(channel.submit(bytes(6), lun=1))
        stuck = channel.submit(iu.write(0, 8), data_out=bytes(4096), lun=1)
        rig.exercise(channel)
        run_short_of_memory(node)

        console = adapter.Console(node)
        node.fault("log-commands")
        node.run(f"/tmp/setsid {WAYS_DOWN[way]} >/dev/console 2>&1 &")
        with pytest.raises(PeerError) as end:
            write_for(channel, seconds=60)
        assert channel.connection.got_dreq, end.value
        assert stuck.response is None

        if way == "kexec":
            console.wait_for("Linux version")
        else:
            console.wait_for("reboot: (Restarting system|Power down)")
        counters = node.counters()
        assert (counters["dma_possible"], counters["mapped_pages"]) == (0, 0)
        # No client was detached. A ConnectX is shut down by mlx4_core.
        if not connectx:
            assert "command: CLOSE_HCA" not in node.model_log()
