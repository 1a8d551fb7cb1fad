# SPDX-License-Identifier: GPL-2.0
"""`lab status`.  It asks QEMU and the model, and so works on a hung guest."""

from pathlib import Path
from typing import Any

from . import record
from .host import LabError
from .node import Node


def describe(folder: Path, entry: record.Entry) -> dict[str, Any]:
    node = Node(folder, entry.name)
    facts = {"name": entry.name, "state": "stopped", "kernel": entry.kernel,
             "release": entry.release, "stack": entry.stack,
             "binding": entry.binding}
    try:
        return facts | {
            "state": node.monitor("query-status")["status"],
            "accelerator": ("kvm" if node.monitor("query-kvm")["enabled"]
                            else "tcg"),
            "adapters": [node.ask_adapter(number + 1, "status")
                         for number in range(node.adapter_count())]}
    except LabError:
        return facts | {"accelerator": None, "adapters": []}


def collect(folder: Path) -> dict[str, Any]:
    return {"folder": str(folder),
            "nodes": [describe(folder, entry)
                      for entry in record.read(folder)]}


def as_text(status: dict[str, Any]) -> str:
    lines = []
    for node in status["nodes"]:
        system = ("iPXE {release}" if node["stack"] == "ipxe" else
                  "Linux {release} ({kernel}), the {stack} stack")
        lines.append(("{name}: {state}, " + system).format(**node)
                     + ", on KVM" * (node["accelerator"] == "kvm"))
        for number, adapter in enumerate(node["adapters"], 1):
            faults = ", ".join(adapter["faults"]) or "none"
            lines.append(f"  adapter {number}: {adapter['chip']}, "
                         f"{node['binding']}; faults: {faults}")
            lines += ["    port {number}: {state}, LID {lid}, GUID {guid}"
                      .format(**port) for port in adapter["ports"]]
    return "\n".join(lines) or f"no lab is up in {status['folder']}"
