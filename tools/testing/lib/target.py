# SPDX-License-Identifier: GPL-2.0
"""Looking into a target that runs our stack."""

from harness import Lab, Node, wait_for

FABRIC = "/sys/kernel/config/target/srpt"
TPG = f"{FABRIC}/0x*/tpgt_1"
CHANNELS = "/sys/kernel/ib_srpt"

# What the kernel warns of when a busy host keeps the guest waiting
SLOW_HOST = "hrtimer: interrupt took"

# The system call behind "reboot -f"
RESTART = "python3 -Sc 'import ctypes; ctypes.CDLL(None).reboot(0x1234567)'"


def warnings(node: Node) -> list[str]:
    """Anyone's warnings and errors, unless the host has caused them."""
    text = node.output("dmesg --level=emerg,alert,crit,err,warn")
    return [line for line in text.splitlines() if SLOW_HOST not in line]


def complaints(node: Node) -> list[str]:
    """The stack's own warnings and errors."""
    return [line for line in warnings(node)
            if ("ib_" in line or "infiniband" in line) and "taint" not in line]


class KernelLog:
    """What the target's kernel logs from now on."""

    def __init__(self, lab: Lab) -> None:
        self.node = lab.target
        self.node.run("dmesg --clear")

    def text(self) -> str:
        return self.node.output("dmesg --notime")

    def warnings(self) -> list[str]:
        return warnings(self.node)

    def complaints(self) -> list[str]:
        return complaints(self.node)

    def wait_for(self, text: str) -> None:
        wait_for(f"the target to log {text!r}", lambda: text in self.text())


def available_kib(lab: Lab) -> int:
    return int(lab.target.output("grep MemAvailable /proc/meminfo").split()[1])


def our_modules(node: Node) -> set[str]:
    """Those that are loaded"""
    return set(node.output("grep '(O' /proc/modules | cut -d' ' -f1").split())


def set_attribute(lab: Lab, name: str, value: int | str) -> None:
    lab.target.run(f"echo {value} | tee {TPG}/{name}")


def channels(lab: Lab) -> list[str]:
    """Their numbers, oldest first."""
    return lab.target.output(f"ls -v {CHANNELS}").split()


def total(lab: Lab, statistic: str) -> int:
    """Over the channels, of which there must be one"""
    return sum(map(int, lab.target.output(
        f"cat {CHANNELS}/*/{statistic}").split()))


def wait_for_channels(lab: Lab, count: int) -> None:
    wait_for(f"the target to have {count} channels", lambda:
             lab.target.counters()["live_qps"] == lab.special_qps + count)


def wait_for_only(lab: Lab, numbers: list[str]) -> None:
    wait_for(f"the target's channels to be {numbers}",
             lambda: channels(lab) == numbers)
