# SPDX-License-Identifier: GPL-2.0
"""A target for the scripted peer, made through configfs without targetcli."""

import peer
from harness import Node

ROOT = "/sys/kernel/config/target"
BACKSTORE = f"{ROOT}/core/fileio_0"
DISK = f"{BACKSTORE}/peer"
BACKING_FILE = "/tmp/peer.img"
DISK_SIZE = 16 << 20


def portal_group(node: Node) -> str:
    """The configured group, or else the one that export() would make."""
    name = node.output(f"""
        for port in {ROOT}/srpt/0x*; do
            [ ! -d "$port" ] || {{ echo "${{port##*/0x}}"; exit; }}
        done
        set -- /sys/class/infiniband/*/ports/1/gids/0
        read -r gid <"$1"
        echo "$gid" """)
    return f"{ROOT}/srpt/0x{name.replace(':', '')}/tpgt_1"


def group_of(node: Node) -> str:
    """The portal group of the node's port, in a lab that has several"""
    name = node.port_attribute("gids/0").replace(":", "")
    return f"{ROOT}/srpt/0x{name}/tpgt_1"


def export(node: Node, *, size: int = DISK_SIZE, **attributes: int) -> None:
    """Serve a file as LUN 0 to the peer.  The file outlasts unexport()."""
    group = portal_group(node)
    acl = f"{group}/acls/{peer.NAME}"
    settings = "\n".join(f"echo {value} >{group}/attrib/{name}"
                         for name, value in attributes.items())
    node.run(f"""
        [ -d /sys/module/target_core_file ] || modprobe target_core_file
        mkdir -p {DISK} {group}/lun/lun_0 {acl}/lun_0
        echo fd_dev_name={BACKING_FILE},fd_dev_size={size} >{DISK}/control
        echo 1 >{DISK}/enable
        ln -s {DISK} {group}/lun/lun_0/disk
        ln -s {group}/lun/lun_0 {acl}/lun_0/disk
        {settings}
        echo 1 >{group}/enable""")


def unexport(node: Node) -> None:
    """Remove as much as there is, so that ib_srpt can be unloaded."""
    groups = f"{ROOT}/srpt/0x*/tpgt_1"
    node.run(f"""
        remove() {{
            tool=$1 found=
            shift
            for path; do [ ! -e "$path" ] || found="$found $path"; done
            [ -z "$found" ] || $tool $found
        }}
        for switch in {groups}/enable; do
            [ ! -e "$switch" ] || echo 0 >"$switch"
        done
        remove rm {groups}/acls/*/lun_*/disk {groups}/lun/lun_*/disk
        remove rmdir {groups}/acls/*/lun_* {groups}/acls/* {groups}/lun/* \\
            {groups} {ROOT}/srpt/0x* {ROOT}/srpt {DISK} {BACKSTORE}""")
