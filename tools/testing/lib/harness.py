# SPDX-License-Identifier: GPL-2.0
"""A running lab and its nodes, for tests and scripts."""

import copy
import itertools
import os
import shutil
import subprocess
import sys
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Callable, Iterator, TypeVar

REPO = Path(__file__).resolve().parents[3]
LAB_COMMAND = REPO / "tools/lab/lab"
sys.path.insert(0, str(LAB_COMMAND.parent))

import iblab.guest  # noqa: E402
import iblab.hardware  # noqa: E402
import iblab.node  # noqa: E402
import iblab.protocol  # noqa: E402
import iblab.trouble  # noqa: E402
import iblab.wiring  # noqa: E402
from iblab.host import LabError as LabError  # noqa: E402

T = TypeVar("T")

# Long enough for a busy host, so that only a hang reaches it
SCRIPT_SECONDS = 300


def wait_for(what: str, probe: Callable[[], T | None],
             timeout: float = 60) -> T:
    """Return the first true result of probe, or fail at the deadline."""
    deadline = time.monotonic() + timeout
    while not (result := probe()):
        if time.monotonic() > deadline:
            raise LabError(f"waited {timeout} s in vain for {what}")
        time.sleep(0.1)
    return result


@dataclass(frozen=True)
class Result:
    status: int
    stdout: str
    stderr: str


@dataclass(frozen=True)
class Family:
    """The names that a kind of adapter has in a guest"""

    module: str
    prefix: str
    driver: str  # its folder in sysfs
    function: str  # what that binds to

    @property
    def device(self) -> str:
        return f"{self.prefix}0"


INFINIHOST = Family("ib_mthca", "mthca", "/sys/bus/pci/drivers/ib_mthca",
                    "0000:01:00.0")
CONNECTX = Family("mlx4_ib", "mlx4_",
                  "/sys/bus/auxiliary/drivers/mlx4_core.ib", "mlx4_core.ib.0")


class Node(iblab.node.Node):
    """Adds to console(), model_log(), counters() and fault()."""

    port_number = 1
    hca = INFINIHOST

    def run(self, script: str, *, stdin: str | bytes = b"", check: bool = True,
            timeout: float = SCRIPT_SECONDS) -> Result:
        """Run a script with `sh -e`, as root.

        $HCA is the first adapter, and $HCA_MODULE, $HCA_DRIVER and
        $HCA_FUNCTION are the rest of its family's names.
        """
        names = (f"export HCA={self.hca.device} HCA_MODULE={self.hca.module} "
                 f"HCA_DRIVER={self.hca.driver} "
                 f"HCA_FUNCTION={self.hca.function}; ")
        data = stdin.encode() if isinstance(stdin, str) else stdin
        size = iblab.protocol.CHUNK
        chunks = (data[at:at + size] for at in range(0, len(data), size))
        stdout, stderr = bytearray(), bytearray()
        status = self.execute(["sh", "-ec", names + script],
                              lambda: next(chunks, b""), stdout.extend,
                              stderr.extend, timeout)
        result = Result(status, stdout.decode(errors="replace"),
                        stderr.decode(errors="replace"))
        if check and status:
            raise LabError(f"{script!r} exited with {status} on the "
                           f"{self.name}:\n{result.stdout}{result.stderr}")
        return result

    def output(self, script: str, timeout: float = SCRIPT_SECONDS) -> str:
        """What a script that must succeed prints, stripped."""
        return self.run(script, timeout=timeout).stdout.strip()

    def succeeds(self, script: str) -> bool:
        return self.run(script, check=False).status == 0

    @property
    def port(self) -> str:
        """A pattern for the port's folder in sysfs."""
        device = self.adapter and f"{self.hca.prefix}{self.adapter - 1}" or "*"
        return f"/sys/class/infiniband/{device}/ports/{self.port_number}"

    def port_attribute(self, name: str) -> str:
        return self.output(f"cat {self.port}/{name}")

    def wait_until_active(self) -> None:
        wait_for(f"the {self.name}'s port to become active", lambda:
                 self.succeeds(f"grep -q ACTIVE {self.port}/state"))

    @contextmanager
    def unplugged(self) -> Iterator[None]:
        """The time in which Debian's driver can safely be removed.

        It closes a live port after it has deregistered, and the work for
        that event may then run on the freed device.
        """
        self.fault("link-down")
        try:
            wait_for("the link to go down", lambda: not self.succeeds(
                f"grep -qv DOWN {self.port}/state"))
            yield
        finally:
            self.fault("link-up")

    def unload_rdma(self) -> None:
        """Unload every RDMA module, users first.

        mlx4_core stays.  It takes two locks in the other order when it is
        removed than when it restarts a card, and lockdep would say so.
        """
        self.run("""
            rdma() { grep -oE '^(ib_|iw_|rdma_|mlx4_i)[a-z_]+' /proc/modules; }
            for module in $(rdma); do rmmod $module; done
            [ -z "$(rdma)" ]""")


class Lab:
    """Up between __enter__ and __exit__; options are those of `lab up`."""

    def __init__(self, folder: Path, *options: str | Path) -> None:
        self.folder = folder.resolve()
        self.options = [str(option) for option in options]
        self.share = self.folder / "share"  # /share in every guest
        self.target = Node(self.folder, "target")
        count = int(self.option("--initiators", "1"))
        self.initiators = [Node(self.folder, name)
                           for name in iblab.guest.INITIATORS[:count]]
        self.initiator = self.initiators[0]
        self.nodes = (self.target, *self.initiators)
        for node in self.nodes:
            if self.chip_of(node) in iblab.hardware.CONNECTX:
                node.hca = CONNECTX
        self.environment = os.environ | {"LAB_DIR": str(self.folder)}
        self.checked: dict[Path, int] = {}
        self.is_up = False

    def option(self, name: str, default: str) -> str:
        return (default, *self.values_of(name))[-1]

    def values_of(self, name: str) -> list[str]:
        return [value for option, value in itertools.pairwise(self.options)
                if option == name]

    def chip_of(self, node: Node) -> str:
        chips = dict(value.rpartition(":")[::2]
                     for value in self.values_of("--hca"))
        return chips.get(node.name, chips.get("", "sinai"))

    @property
    def special_qps(self) -> int:
        """QP0 and QP1 of each of an adapter's ports"""
        return 2 if self.chip_of(self.target) == "sinai" else 4

    def pair(self, initiator: int = 1, adapter: int = 1,
             port: int = 1) -> "Lab":
        """One initiator and one of the target's ports, as a lab of two."""
        view = copy.copy(self)
        view.target = Node(self.folder, "target", adapter)
        view.target.port_number = port
        view.target.hca = self.target.hca
        view.initiator = self.initiators[initiator - 1]
        view.nodes = (view.target, view.initiator)
        return view

    def command(self, *arguments: str | Path,
                stdin: bytes = b"") -> subprocess.CompletedProcess[bytes]:
        """Run tools/lab/lab on this lab, and capture what it prints."""
        return subprocess.run([LAB_COMMAND, *arguments], input=stdin,
                              env=self.environment, capture_output=True)

    def up(self) -> None:
        """Boot, in place of whatever an interrupted run left here."""
        self.down()
        self.checked.clear()
        if subprocess.run([LAB_COMMAND, "up", *self.options],
                          env=self.environment).returncode:
            raise LabError(f"'lab up {' '.join(self.options)}' failed")
        self.is_up = True

    def down(self) -> None:
        self.is_up = False
        subprocess.run([LAB_COMMAND, "down"], env=self.environment, check=True)

    def __enter__(self) -> "Lab":
        self.up()
        return self

    def __exit__(self, *exception: object) -> None:
        self.down()

    def runs_our_code(self, node: Node) -> bool:
        if node is self.target:
            return self.option("--target", "own") != "stock"
        return self.option("--initiator", "stock") == "mixed"

    def unchecked(self, log: Path) -> str:
        data = log.read_bytes() if log.exists() else b""
        start, end = self.checked.get(log, 0), data.rfind(b"\n") + 1
        self.checked[log] = end
        return data[start:end].decode(errors="replace")

    def new_problems(self, stock_too: bool = False) -> list[str]:
        """Violations, and our nodes' kernel trouble, since the last call.

        With stock_too, the target's trouble counts whatever it runs.
        """
        problems = []
        for node in self.nodes:
            lines = iblab.trouble.in_model_log(
                self.unchecked(node.file("model")))
            if self.runs_our_code(node) or stock_too and node is self.target:
                lines += iblab.trouble.in_console(
                    self.unchecked(node.file("console")))
            problems += [f"{node.name}: {line}" for line in lines]
        return problems

    def keep_logs(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        logs = [node.file(suffix) for node in self.nodes
                for suffix in ("console", "model")]
        for log in filter(Path.exists, (*logs,
                                        self.folder / iblab.wiring.LOG)):
            shutil.copy(log, folder)
