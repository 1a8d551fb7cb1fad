# SPDX-License-Identifier: GPL-2.0
"""Backstores of every kind, and disks under them that stall, fail or crawl.

Each function returns the backstore's folder in configfs.
"""

import uuid
from contextlib import AbstractContextManager, contextmanager
from typing import Callable, Iterator, Mapping

import lio
from harness import Node, wait_for

SIZE = 16 << 20
DMSETUP = "dmsetup --noudevsync"


def create(node: Node, plugin: str, name: str, control: str,
           path: str = "", **attributes: int) -> str:
    folder = f"{lio.ROOT}/core/{plugin}_1/{name}"
    serial = f"echo {uuid.uuid4()} >wwn/vpd_unit_serial"
    node.run("\n".join([
        f"mkdir -p {folder}; cd {folder}; echo {control} >control",
        *[f"echo {path} >udev_path"] * bool(path), "echo 1 >enable",
        *[serial] * (plugin != "pscsi"),
        *(f"echo {value} >attrib/{attribute}"
          for attribute, value in attributes.items())]))
    return folder


def ramdisk(node: Node, name: str, **attributes: int) -> str:
    return create(node, "rd_mcp", name, f"rd_pages={SIZE // 4096}", "",
                  **attributes)


def fileio(node: Node, name: str, path: str = "", **attributes: int) -> str:
    return create(node, "fileio", name, f"fd_dev_name={path or '/tmp/' + name}"
                  f",fd_dev_size={SIZE}", "", **attributes)


def block(node: Node, name: str, path: str, **attributes: int) -> str:
    return create(node, "iblock", name, f"udev_path={path}", "", **attributes)


def pscsi(node: Node, name: str, address: str, path: str) -> str:
    host, channel, target, lun = address.split(":")
    return create(node, "pscsi", name, f"scsi_host_id={host},scsi_channel_id="
                  f"{channel},scsi_target_id={target},scsi_lun_id={lun}",
                  path)


def scsi_disks(node: Node, driver: str, count: int) -> dict[str, str]:
    """The device of each SCSI address of a driver, once there are so many."""
    def found() -> dict[str, str]:
        paths = node.output(f"""
            for disk in /sys/block/sd*; do
                path=$(readlink -f $disk)
                case $path in *{driver}*)
                    if true </dev/${{disk##*/}}; then echo $path; fi
                esac
            done""").split()
        return {path.split("/")[-3]: f"/dev/{path.split('/')[-1]}"
                for path in paths} if len(paths) >= count else {}

    return wait_for(f"{count} disks of {driver}", found)


def pscsi_over(node: Node, name: str, backstore: str) -> str:
    """Through a SCSI disk that LIO's loopback fabric makes of a backstore."""
    group = f"{lio.ROOT}/loopback/naa.5001405000000001/tpgt_1"
    node.run(f"""modprobe tcm_loop; mkdir -p {group}/lun/lun_0
        echo naa.5001405000000002 >{group}/nexus
        ln -s {backstore} {group}/lun/lun_0/disk""")
    disk, = scsi_disks(node, "tcm_loop", 1).items()
    return pscsi(node, name, *disk)


def add_luns(node: Node, group: str, luns: Mapping[int, str]) -> None:
    node.run("\n".join(f"mkdir -p {group}/lun/lun_{number}\n"
                       f"ln -s {backstore} {group}/lun/lun_{number}/disk"
                       for number, backstore in luns.items()))


def admit(node: Node, group: str, initiator: int, luns: Mapping[int, str],
          read_only: bool = False) -> str:
    """Map exported LUNs under their own numbers.  Returns the ACL's folder."""
    acl = f"{group}/acls/0x{initiator:032x}"
    node.run(f"""
        for number in {' '.join(map(str, luns))}; do
            mkdir -p {acl}/lun_$number
            ln -s {group}/lun/lun_$number {acl}/lun_$number/disk
            echo {int(read_only)} >{acl}/lun_$number/write_protect
        done""")
    return acl


class Volume:
    """A device-mapper disk over a file."""

    def __init__(self, node: Node, name: str) -> None:
        self.node = node
        self.name = name
        self.path = f"/dev/mapper/{name}"
        self.file = f"/tmp/{name}.img"
        self.loop = node.output(f"truncate -s {SIZE} {self.file}\n"
                                f"losetup -f --show {self.file}")
        self.healthy = f"linear {self.loop} 0"
        node.run(f"{DMSETUP} create {name} "
                 f"--table '0 {SIZE // 512} {self.healthy}'; dmsetup mknodes")

    def load(self, target: str) -> None:
        self.node.run(f"""
            {DMSETUP} load {self.name} --table '0 {SIZE // 512} {target}'
            {DMSETUP} resume --nolockfs {self.name}""")

    def stall(self) -> None:
        self.node.run(f"{DMSETUP} suspend --nolockfs {self.name}")

    def fail(self) -> None:
        self.load("error")

    def crawl(self) -> None:
        self.load(f"delay {self.loop} 0 700")

    def hold_writes(self) -> None:
        self.load(f"delay {self.loop} 0 0 {self.loop} 0 3600000")

    def mend(self) -> None:
        self.load(self.healthy)

    @contextmanager
    def made_to(self, fault: Callable[["Volume"], None]) -> Iterator[None]:
        fault(self)
        try:
            yield
        finally:
            self.mend()

    def stalling(self) -> AbstractContextManager[None]:
        return self.made_to(Volume.stall)

    def held_writes(self) -> int:
        return int(self.node.output(f"dmsetup status {self.name}").split()[4])
