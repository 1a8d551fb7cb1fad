# SPDX-License-Identifier: GPL-2.0
"""multipathd on an initiator that has no service manager."""

import re
from contextlib import contextmanager
from typing import Iterator, Sequence

from fabric import PATIENCE
from harness import Node, wait_for

DISK = "/dev/mapper/srpa"
CONFIGURATION = """
defaults {
    polling_interval 1
    max_polling_interval 2
}
overrides {
    path_grouping_policy multibus
    path_selector "round-robin 0"
    path_checker tur
    no_path_retry fail
    alias_prefix srp
    user_friendly_names yes
}
"""


@contextmanager
def disk(node: Node, paths: Sequence[str]) -> Iterator[str]:
    """The disk that multipathd makes, which fails I/O if it has no path."""
    node.run("cat >/etc/multipath.conf", stdin=CONFIGURATION)
    try:
        node.run(f"""
            modprobe -a dm_multipath dm_round_robin scsi_dh_alua
            /lib/systemd/systemd-udevd --daemon >/dev/null 2>&1
            udevadm trigger --settle --action=add {' '.join(paths)}
            for path in {' '.join(paths)}; do
                echo 10 >/sys/block/${{path##*/}}/device/timeout
                multipath -a $path
            done
            multipathd >/dev/null 2>&1""")
        wait_for("the multipath disk", lambda: node.succeeds(f"[ -e {DISK} ]"))
        wait_for_paths(node, paths)
        yield DISK
    finally:
        node.run("killall -w multipathd; dmsetup remove_all --retry\n"
                 "udevadm control --exit")


def wait_for_paths(node: Node, paths: Sequence[str], failed: str = "") -> None:
    """Until all are active but the one that is to have failed"""
    def shown() -> dict[str, str]:
        """Nothing while multipathd itself waits for a dead path"""
        listing = node.run("multipathd show paths raw format '/dev/%d %t'",
                           check=False).stdout
        return dict(re.findall(r"(/dev/\w+) (\w+)", listing))

    states = {path: "failed" if path == failed else "active" for path in paths}
    wait_for(f"the paths to be {states}", lambda: shown() == states, PATIENCE)
