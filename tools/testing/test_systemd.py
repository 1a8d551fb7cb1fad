# SPDX-License-Identifier: GPL-2.0
"""A target that boots as a Debian machine does."""

import shutil

import pytest

import srp
from harness import REPO, wait_for

SAVED = "etc/rtslib-fb-target/saveconfig.json"
DROP_INS = "etc/systemd/system/rtslib-fb-targetctl.service.d"


@pytest.mark.slow
def test_udev_loads_and_names_and_the_saved_target_serves(boot):
    lab = boot()
    lab.target.run("modprobe -a ib_mthca ib_srpt")
    srp.export(lab, {"ramdisk/ram": "8M"})
    (lab.share / SAVED).parent.mkdir(parents=True)
    lab.target.run(f"targetctl save /share/{SAVED}")
    (lab.share / DROP_INS).mkdir(parents=True)
    shutil.copy(REPO / "scripts/systemd/wait-for-adapters.conf",
                lab.share / DROP_INS)

    lab.options.append("--systemd")
    lab.up()
    wait_for("the boot to end", lambda: lab.target.run(
        "systemctl is-system-running", check=False).stdout.strip()
        in ("running", "degraded"), 600)
    failed = lab.target.output("systemctl --failed --plain --no-legend")
    assert not any(name in failed for name in ("rdma", "opensm", "rtslib"))

    name = lab.target.output("ls /sys/class/infiniband")
    assert name.startswith("ib")
    wait_for("rdma-ndd to describe the node", lambda: f"target {name}" ==
             lab.target.output("cat /sys/class/infiniband/*/node_desc"))
    assert set(lab.target.output("grep '(O' /proc/modules | cut -d' ' -f1")
               .split()) == {"ib_core", "ib_cm", "ib_mthca", "ib_srpt",
                             "ib_umad", "ib_uverbs"}
    srp.verify(lab.initiator, srp.log_in(lab).disks[0], size=1 << 20)
