# SPDX-License-Identifier: GPL-2.0
"""The stretches of a target's life into which a sweep puts its fault."""

from abc import ABC, abstractmethod

import adapter
import ipoib
import lio
import programs
from harness import wait_for
from peer import Channel, LoginRejected, iu
from peer.sa import Administrator
from rig import Rig, exercise

# A port's capabilities: a connection manager, and device management
ATTACHED = 1 << 16 | 1 << 19


class Phase(ABC):
    """act() may be run again and again, with undo() after each."""

    # How our stack names a failed step in this phase
    names_step: str

    def __init__(self, rig: Rig) -> None:
        self.rig = rig
        self.node = rig.node

    @abstractmethod
    def prepare(self) -> None:
        """Reach the start, from a node without modules."""

    @abstractmethod
    def act(self) -> None:
        """The fault is armed during this alone."""

    @abstractmethod
    def has_worked(self) -> bool: ...

    @abstractmethod
    def prove(self) -> None:
        """Use what act() has made."""

    @abstractmethod
    def undo(self) -> None:
        """Return to the start, whether or not act() worked."""

    def leftovers(self) -> dict[str, int]:
        """Asked after undo().  No number may grow from round to round."""
        return adapter.holdings(self.node)


class Probe(Phase):
    names_step = r"probe failed while \w+"

    def prepare(self) -> None:
        self.node.run(f"modprobe $HCA_MODULE; {adapter.UNBIND}")

    def act(self) -> None:
        self.is_bound = self.node.succeeds(adapter.BIND)

    def has_worked(self) -> bool:
        return self.is_bound

    def prove(self) -> None:
        self.rig.peer.activate(timeout=30)

    def undo(self) -> None:
        if self.is_bound:
            self.node.run(adapter.UNBIND)


class Attach(Phase):
    names_step = r"cannot \w+|(failed|could not attach) while \w+"

    def prepare(self) -> None:
        self.node.run("modprobe $HCA_MODULE")
        self.rig.peer.activate()

    def act(self) -> None:
        # Mainline's target has no such parameter, and ignores it.
        self.node.run("modprobe ib_srpt use_srq=1", check=False)

    def has_worked(self) -> bool:
        capabilities = int(self.node.port_attribute("cap_mask"), 16)
        return capabilities & ATTACHED == ATTACHED

    def prove(self) -> None:
        lio.export(self.node)
        exercise(self.rig.peer.log_in()).log_out()
        lio.unexport(self.node)

    def undo(self) -> None:
        self.node.run("modprobe -r ib_srpt rdma_cm ib_cm")


class Login(Phase):
    names_step = r"cannot \w+|could not be sent|rejected a REQ .*: out"
    channel: Channel | None = None

    def prepare(self) -> None:
        self.rig.serve().log_out()
        self.rig.wait_for_no_channel()

    def act(self) -> None:
        try:
            self.channel = self.rig.peer.log_in()
        except LoginRejected:
            self.channel = None

    def has_worked(self) -> bool:
        return bool(self.channel)

    def prove(self) -> None:
        assert self.channel
        exercise(self.channel)

    def undo(self) -> None:
        if self.channel:
            self.channel.log_out()
        self.rig.wait_for_no_channel()


class FirstCommand(Phase):
    """It makes the channel's queue and the state of its backstore."""

    names_step = "must retry a command for LUN 0: memory is short"

    def prepare(self) -> None:
        self.channel = self.rig.serve()
        self.undo()

    def act(self) -> None:
        self.status = self.channel.finish(
            self.channel.submit(iu.read(0, 1), data_in=iu.BLOCK)).status
        assert self.status in (iu.GOOD, iu.BUSY), f"status {self.status}"

    def has_worked(self) -> bool:
        return self.status == iu.GOOD

    def prove(self) -> None:
        exercise(self.channel)

    def undo(self) -> None:
        exercise(self.channel).log_out()
        self.rig.wait_for_no_channel()
        self.held_idle = adapter.holdings(self.node)
        self.channel = self.rig.peer.log_in()

    def leftovers(self) -> dict[str, int]:
        return self.held_idle


class Logout(Phase):
    names_step = r"firmware command \w+ failed"

    def prepare(self) -> None:
        self.channel = self.rig.serve()

    def act(self) -> None:
        self.channel.log_out()
        self.rig.wait_for_no_channel()

    def has_worked(self) -> bool:
        return self.channel.connection.ended

    def prove(self) -> None:
        """The next login shows that the channel is gone."""

    def undo(self) -> None:
        self.channel = exercise(self.rig.peer.log_in())


class Teardown(Phase):
    """Unbinding under a live session"""

    names_step = r'while undoing "\w+'

    def prepare(self) -> None:
        self.rig.serve()

    def act(self) -> None:
        self.node.run(adapter.UNBIND)

    def has_worked(self) -> bool:
        return not adapter.is_registered(self.node)

    def prove(self) -> None:
        self.held_unbound = adapter.holdings(self.node)

    def leftovers(self) -> dict[str, int]:
        return self.held_unbound

    def undo(self) -> None:
        self.node.run(adapter.BIND)
        # Mainline's target does not return by itself.
        if not self.rig.is_ours:
            lio.unexport(self.node)
            lio.export(self.node)
        self.rig.connect()


class UserAttach(Phase):
    names_step = r"cannot \w+|could not attach while \w+"

    def prepare(self) -> None:
        self.node.run("modprobe $HCA_MODULE")
        self.rig.peer.activate()

    def act(self) -> None:
        self.node.run("modprobe -a ib_umad ib_uverbs", check=False)

    def has_worked(self) -> bool:
        return self.node.succeeds("cd /dev/infiniband; ls umad0 issm0 uverbs0")

    def prove(self) -> None:
        programs.check(self.rig.lab, "one_transfer")

    def undo(self) -> None:
        self.node.run("modprobe -r ib_umad ib_uverbs")


class Program(Phase):
    """A process that uses every verb and RMPP, and stops at its first error"""

    # It is told of an allocation that fails, so the log need not be.
    names_step = r"firmware command \w+ failed|FAULT_INJECTION"

    def prepare(self) -> None:
        self.node.run("modprobe -a $HCA_MODULE ib_umad ib_uverbs")
        self.rig.peer.activate()
        programs.install(self.rig.lab)

    def act(self) -> None:
        status = self.node.run(
            f"{programs.CHECKS} every_verb; {programs.CHECKS} one_transfer",
            check=False).status
        assert status in (0, 1), f"the program ended with status {status}"
        self.has_finished = not status

    def has_worked(self) -> bool:
        return self.has_finished

    def prove(self) -> None:
        """It checks its own results."""

    def undo(self) -> None:
        """Its files closed when it ended."""


class IpAttach(Phase):
    """From loading the modules to a carrier, and to a connection in use.

    The interface is its own neighbour, so it has both ends of that.
    """

    names_step = (r"cannot \w+|(failed|could not attach) while \w+"
                  r"|firmware command \w+ failed|FAULT_INJECTION")

    def prepare(self) -> None:
        self.node.run("modprobe -a $HCA_MODULE ib_cm")
        Administrator(self.rig.peer.mads)
        self.rig.peer.activate()

    def act(self) -> None:
        self.is_loaded = self.node.succeeds("modprobe -a ib_ipoib rdma_ucm")
        if not self.is_loaded:
            return
        wait_for("the interface", lambda: self.node.succeeds("""
            echo connected >/sys/class/net/ib0/mode
            ip address replace 10.0.0.1/24 dev ib0; ip link set ib0 up"""))
        wait_for("a packet to come back", lambda: self.node.succeeds("""
            cd /sys/class/net/ib0
            ip neighbour replace 10.0.0.9 lladdr $(cat address) dev ib0
            ping -c 1 -W 0.1 -s 20000 10.0.0.9 || true
            [ $(cat statistics/rx_bytes) -gt 20000 ]"""))

    def has_worked(self) -> bool:
        return self.is_loaded

    def prove(self) -> None:
        """act() waits until it has got over the fault."""

    def undo(self) -> None:
        self.node.run("""for module in ib_ipoib rdma_ucm rdma_cm; do
            [ ! -d /sys/module/$module ] || rmmod $module; done""")


class Conversation(Program):
    """A process that connects to itself through the RDMA CM"""

    def prepare(self) -> None:
        self.node.run("modprobe -a $HCA_MODULE rdma_ucm")
        Administrator(self.rig.peer.mads)
        self.rig.peer.activate()
        ipoib.start(self.node)
        programs.install(self.rig.lab)

    def act(self) -> None:
        status = self.node.run(
            f"export ADDRESS={ipoib.address(self.node)}\n"
            f"{programs.CHECKS} cm_conversation; {programs.CHECKS} cm_steps",
            check=False).status
        assert status in (0, 1), f"the program ended with status {status}"
        self.has_finished = not status


PHASES: dict[str, type[Phase]] = {
    "probe": Probe, "attach": Attach, "login": Login,
    "first-command": FirstCommand, "logout": Logout, "teardown": Teardown,
    "user-attach": UserAttach, "program": Program,
    "ip-attach": IpAttach, "conversation": Conversation}
