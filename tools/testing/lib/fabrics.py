# SPDX-License-Identifier: GPL-2.0
"""Debian's other storage protocols over RDMA, from a lab's target."""

from contextlib import contextmanager
from typing import Iterator

from harness import Lab, Node, wait_for

NQN = "nqn.2014-08.org.example:lab"
IQN = "iqn.2014-08.org.example:lab"


def appearing_disk(node: Node, pattern: str) -> str:
    return wait_for("the disk", lambda: node.run(
        f"ls {pattern}", check=False).stdout.strip())


@contextmanager
def nvme(lab: Lab, address: str, device: str = "") -> Iterator[str]:
    """Yields the initiator's disk: the block device, or a file of 8 MiB."""
    lab.target.run(f"""
        modprobe nvmet-rdma; truncate -s 8M /tmp/namespace
        cd /sys/kernel/config/nvmet
        mkdir subsystems/{NQN} subsystems/{NQN}/namespaces/1 ports/1
        (cd subsystems/{NQN}; echo 1 >attr_allow_any_host
         cd namespaces/1; echo {int(not device)} >buffered_io
         echo {device or "/tmp/namespace"} >device_path; echo 1 >enable)
        cd ports/1
        echo rdma >addr_trtype; echo ipv4 >addr_adrfam
        echo {address} >addr_traddr; echo 4420 >addr_trsvcid
        ln -s /sys/kernel/config/nvmet/subsystems/{NQN} subsystems""")
    lab.initiator.run(f"modprobe nvme-rdma; echo transport=rdma,nqn={NQN},"
                      f"traddr={address},trsvcid=4420 >/dev/nvme-fabrics")
    yield appearing_disk(lab.initiator, "/dev/nvme0n1")
    lab.initiator.run("echo 1 >/sys/class/nvme/nvme0/delete_controller")
    lab.target.run(f"rm /sys/kernel/config/nvmet/ports/1/subsystems/{NQN}")


@contextmanager
def iser(lab: Lab, address: str) -> Iterator[str]:
    """Likewise.  The initiator needs the package open-iscsi."""
    group = f"/iscsi/{IQN}/tpg1"
    lab.target.run("modprobe ib_isert; targetcli", stdin=f"""
        /backstores/ramdisk create disk 8M
        /iscsi create {IQN}
        {group}/luns create /backstores/ramdisk/disk
        {group} set attribute generate_node_acls=1 demo_mode_write_protect=0
        {group}/portals/0.0.0.0:3260 enable_iser true
        """)
    node = f"iscsiadm -m node -T {IQN} -p {address} -I iser"
    lab.initiator.run(f"""
        modprobe ib_iser; mkdir -p /etc/iscsi
        echo InitiatorName={IQN}.initiator >/etc/iscsi/initiatorname.iscsi
        iscsid; {node} -o new; {node} --login""")
    yield appearing_disk(lab.initiator, "/dev/sda")
    assert "iser" in lab.initiator.output("iscsiadm -m session")
    lab.initiator.run(f"{node} --logout")
