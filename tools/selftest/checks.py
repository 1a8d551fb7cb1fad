# SPDX-License-Identifier: GPL-2.0
"""Which checks an adapter gets, in their order."""

import os
import subprocess
from dataclasses import dataclass
from functools import partial
from typing import Callable, Iterator

from pyverbs.device import Context

import multicast
import verbs
from card import Card, Failure
from loopback import Loopback

CHECK_SECONDS = 15
PROBE_SECONDS = 20
NODE_SECONDS = 5


class NotApplicable(Exception):
    pass


@dataclass(frozen=True)
class Check:
    name: str
    run: Callable[[], None]
    seconds: int = CHECK_SECONDS


def describe_limits(card: Card) -> None:
    found = Context(name=card.name).query_device()
    print(f"{found.max_qp} QPs of {found.max_qp_wr} WQEs of {found.max_sge} "
          f"entries, {found.max_qp_rd_atom} responder resources")
    print(f"{found.max_cq} CQs of {found.max_cqe} CQEs, {found.max_srq} SRQs, "
          f"{found.max_mr} regions, {found.max_mcast_grp} groups")
    print(f"flags {found.device_cap_flags:#x}, "
          f"ACK delay {found.local_ca_ack_delay}")


def identify(card: Card) -> None:
    def attribute(name: str) -> str:
        return (folder / name).read_text().strip()

    folder = card.function / "infiniband" / card.name
    print("{}: {}, revision {}, board {}, firmware {}".format(card.name, *map(
        attribute, ("hca_type", "hw_rev", "board_id", "fw_ver"))))
    describe_limits(card)
    for port in card.ports():
        print(f"port {port}: " + ", ".join(
            attribute(f"ports/{port}/{name}").split(": ")[-1]
            for name in ("state", "phys_state", "rate")))


def query(card: Card, port: int, *command: str) -> None:
    result = subprocess.run(
        [command[0], "-C", card.name, "-P", str(port), *command[1:]],
        stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    if result.returncode:
        raise Failure(f"{' '.join(command)}: {result.stdout.strip()}")


def mads_over_wire(card: Card, port: int) -> None:
    """The neighbour answers on QP0, and the subnet manager's node on QP1."""
    if "ACTIVE" not in card.port_attribute(port, "state"):
        raise NotApplicable("the port is not active")
    query(card, port, "smpquery", "-D", "nodeinfo", f"0,{port}")
    query(card, port, "saquery", "-c")


def in_loopback(card: Card, port: int, check: verbs.Check) -> None:
    loop = Loopback(card.name, port)
    check(loop)
    loop.close()


def through_interrupt(card: Card, handler: str, check: verbs.Check) -> None:
    before = card.interrupts()
    in_loopback(card, card.ports()[0], check)
    # On INTx there is one handler for everything.
    name = handler if handler in before else next(iter(before))
    if card.interrupts()[name] == before[name]:
        raise Failure(f"{name} has had no interrupt")
    print(f"through {name}")


def handlers(card: Card) -> list[str]:
    """Those of commands, of events, and of each completion vector"""
    if card.is_connectx:
        numbered = [name for name in card.interrupts() if name[-1].isdigit()]
        # mlx4_en may have more.  No context is opened outside a check.
        ours = numbered[:os.cpu_count()] or ["mlx4_core"]
        return ["mlx4-async", "mlx4-async", *ours]
    return ["ib_mthca-cmd", "ib_mthca-async", "ib_mthca-comp",
            *(name for name in card.interrupts() if name[-1].isdigit())]


def interrupt_checks(card: Card) -> Iterator[Check]:
    names = handlers(card)
    causes: list[tuple[str, verbs.Check]] = [
        ("commands", Loopback.connect), ("events", verbs.asynchronous_event),
        *((f"completions {vector}", partial(verbs.completion_event, vector))
          for vector in range(len(names) - 2))]
    for (what, check), handler in zip(causes, names):
        yield Check(f"interrupt: {what}",
                    partial(through_interrupt, card, handler, check))


def teardown(card: Card) -> None:
    if users := card.users():
        raise NotApplicable(f"it would now cut off {users[0]}")
    card.set_bound(False)


def probe(card: Card) -> None:
    teardown(card)
    try:
        card.set_bound(True)
    except OSError as error:
        raise Failure(error.strerror) from None
    # udev may yet rename the device.
    subprocess.run(["udevadm", "settle", f"--timeout={NODE_SECONDS}"],
                   stderr=subprocess.DEVNULL)


def checks_of(card: Card) -> Iterator[Check]:
    """Each is made when its turn comes.  A restart takes the ports down."""
    probed = Check("probe", partial(probe, card), PROBE_SECONDS)
    if not card.device:
        yield probed
    if not card.device:
        return
    yield Check("firmware", partial(identify, card))
    for port in card.ports():
        yield Check(f"port {port}: MADs", partial(mads_over_wire, card, port))
    yield from interrupt_checks(card)
    for port in card.ports():
        for name, check in verbs.ON_EACH_PORT.items():
            yield Check(f"port {port}: {name}",
                        partial(in_loopback, card, port, check))
    for name, check in verbs.ONCE.items():
        yield Check(name, partial(in_loopback, card, card.ports()[0], check))
    yield Check("multicast groups", partial(multicast.attach_and_detach, card))
    yield Check("teardown", partial(teardown, card), PROBE_SECONDS)
    yield probed
