# SPDX-License-Identifier: GPL-2.0
"""Exporting disks over SRP and using them, with Debian's own tools."""

import json
import shlex
from dataclasses import dataclass
from typing import Any, Mapping, Sequence

from harness import REPO, Lab, LabError, Node, wait_for

# So that a test does not wait long for the initiator to recover.
INITIATOR_DEFAULTS: dict[str, str | int] = {"reconnect_delay": 1,
                                            "fast_io_fail_tmo": "off"}
ADD_TARGET = "/sys/class/infiniband_srp/*-1/add_target"

FORKER = (REPO / "tools/testing/guest/targetcli_forker.py").read_text()
RUN_TARGETCLI = f"""
    fifo=/run/targetcli-forker
    if mkfifo $fifo 2>/dev/null; then
        printf %s {shlex.quote(FORKER)} >$fifo.py
        setsid python3 $fifo.py $fifo >/dev/null 2>&1 &
    fi
    mkfifo $fifo.$$; echo $$ >$fifo; cat $fifo.$$; rm $fifo.$$"""


def targetcli(node: Node, *commands: str) -> str:
    """Run commands in one targetcli."""
    script = "".join(f"{command}\n" for command in (*commands, "exit"))
    result = node.run(RUN_TARGETCLI, stdin=script)
    # In a batch, a command that fails does not change the exit status.
    if result.stderr.strip():
        raise LabError(f"targetcli failed on:\n{script}"
                       f"{result.stdout}{result.stderr}")
    return result.stdout


def port_gid(node: Node) -> str:
    return node.port_attribute("gids/0").replace(":", "")


def target_wwn(lab: Lab) -> str:
    """The name of the target's port under /srpt in targetcli."""
    return f"ib.{port_gid(lab.target)}"


def initiator_extension(lab: Lab) -> str:
    """ib_srp logs in to a controller only once with each extension.

    For the first port it is zero, as in a login with what ibsrpdm prints.
    """
    adapter, port = lab.target.adapter or 1, lab.target.port_number
    return f"{port - 1:08x}{adapter - 1:08x}"


def initiator_wwn(lab: Lab) -> str:
    """The initiator port identifier, by which ACLs know it."""
    return f"ib.{initiator_extension(lab)}{port_gid(lab.initiator)[16:]}"


def export(lab: Lab | Sequence[Lab], backstores: Mapping[str, str], *,
           acl: bool | str = True,
           attributes: Mapping[str, int] | None = None) -> None:
    """Create backstores and export them as LUNs 0, 1 and so on.

    Each maps "TYPE/NAME" to the other arguments of targetcli's create, as in
    {"ramdisk/ram": "64M", "fileio/file": "/tmp/disk 64M"}.  Given several
    pairs, each one's port admits its initiator.  acl may be another name to
    admit.
    """
    pairs = [lab] if isinstance(lab, Lab) else lab
    ports: dict[str, list[Lab]] = {}
    for pair in pairs:
        ports.setdefault(target_wwn(pair), []).append(pair)

    commands = [f"/backstores/{backstore.replace('/', ' create ')} {arguments}"
                for backstore, arguments in backstores.items()]
    for port, admitted in ports.items():
        commands += [f"/srpt create {port}", f"cd /srpt/{port}"]
        commands += [f"set attribute {name}={value}"
                     for name, value in (attributes or {}).items()]
        commands += [f"luns/ create /backstores/{name}" for name in backstores]
        names = map(initiator_wwn, admitted) if acl is True else [acl]
        commands += [f"acls/ create {name}" for name in names if name]
    targetcli(pairs[0].target, *commands)


def unexport(lab: Lab) -> None:
    """Remove the whole configuration, so that ib_srpt can be unloaded."""
    targetcli(lab.target, "clearconfig confirm=true")
    lab.target.run("cd /sys/kernel/config/target; [ ! -d srpt ] || rmdir srpt")


def reload_initiator(lab: Lab, **parameters: str | int) -> None:
    """Load ib_srp afresh with these module parameters."""
    settings = " ".join(f"{name}={value}" for name, value in
                        {**INITIATOR_DEFAULTS, **parameters}.items())
    lab.initiator.run(f"rmmod ib_srp; modprobe ib_srp {settings}")


def visible_targets(node: Node) -> list[str]:
    """The login lines that ibsrpdm prints.  It must succeed."""
    return node.output("ibsrpdm -c").split()


def discover(lab: Lab) -> str:
    """Wait until ibsrpdm finds the target's port; return its login line."""
    def line() -> str | None:
        port = f"dgid={port_gid(lab.target)},"
        found = lab.initiator.run("ibsrpdm -c", check=False).stdout
        return next((line for line in found.split() if port in line), None)

    for node in lab.nodes:
        node.wait_until_active()
    return wait_for("ibsrpdm to find the target", line)


def by_address(lab: Lab, destination: str) -> str:
    """The login line for an IP address and port"""
    guid = lab.target.output(
        "cat /sys/module/ib_srpt/parameters/srpt_service_guid")[2:]
    return f"id_ext={guid},ioc_guid={guid},dest={destination}"


@dataclass(frozen=True)
class Session:
    host: str  # the initiator's SCSI host, such as "host0"
    disks: list[str]  # such as "/dev/sda", in the order of their LUNs


def srp_hosts(lab: Lab) -> set[str]:
    return set(lab.initiator.output("ls /sys/class/srp_host").split())


def disks_of(lab: Lab, host: str) -> list[str]:
    """The host's disks that can be opened."""
    listing = lab.initiator.output(f"""
        for disk in /sys/class/scsi_host/{host}/device/target*/*/block/*; do
            if true <"/dev/${{disk##*/}}"; then echo "$disk"; fi
        done""")
    paths = [line.split("/") for line in listing.splitlines()]
    paths.sort(key=lambda path: int(path[-3].rpartition(":")[2]))
    return [f"/dev/{path[-1]}" for path in paths]


def log_in(lab: Lab, options: str = "", *, luns: int = 1,
           target: str | None = None) -> Session:
    """Log in with ibsrpdm's line, plus options such as "max_sect=8192"."""
    line = ",".join(filter(None, (target or discover(lab), options)))
    before = srp_hosts(lab)
    lab.initiator.run(f"cat >$(echo {ADD_TARGET})", stdin=line)
    added = srp_hosts(lab) - before
    if len(added) != 1:
        raise LabError(f"logging in with {line} added no SCSI host")
    host = added.pop()

    def all_disks() -> list[str]:
        disks = disks_of(lab, host)
        return disks if len(disks) >= luns else []

    return Session(host, wait_for(f"{luns} disks on {host}", all_disks)
                   if luns else [])


def log_out(lab: Lab) -> None:
    """End every session, and wait until the initiator has let go of them."""
    lab.initiator.run("""
        for port in /sys/class/srp_remote_ports/*/delete; do
            [ ! -e "$port" ] || echo 1 >"$port"
        done""")
    wait_for("the SRP hosts to go", lambda: not srp_hosts(lab))


def fio(node: Node, jobs: Sequence[Mapping[str, str | int]],
        timeout: float = 300) -> list[dict[str, Any]]:
    """Run jobs of direct I/O one after another, and return their reports."""
    text = "[global]\nioengine=libaio\ndirect=1\nstonewall\n"
    for number, job in enumerate(jobs):
        text += f"[job{number}]\n"
        text += "".join(f"{name}={value}\n" for name, value in job.items())
    output = node.run("fio --output-format=json -", stdin=text,
                      timeout=timeout).stdout
    reports: list[dict[str, Any]] = json.loads(
        output[output.index("{"):])["jobs"]
    return reports


def verify(node: Node, disk: str, *cases: tuple[int, int],
           size: int = 4 << 20, **options: str | int) -> None:
    """For each (block size, depth), write size bytes and read them back."""
    cases = cases or ((4096, 16),)
    reports = fio(node, [{
        "filename": disk, "rw": "randwrite", "bs": block, "iodepth": depth,
        "size": size, "randrepeat": 0, "verify": "crc32c", "verify_fatal": 1,
        "verify_state_save": 0, **options} for block, depth in cases])
    for case, report in zip(cases, reports, strict=True):
        moved = (report["write"]["io_bytes"], report["read"]["io_bytes"])
        if report["error"] or moved != (size, size):
            raise LabError(f"fio with block size and depth {case} on {disk} "
                           f"wrote and verified {moved} of {size} bytes, "
                           f"with error {report['error']}")
