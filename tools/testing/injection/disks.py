# SPDX-License-Identifier: GPL-2.0
"""A bad disk during each thing that can happen, while bystanders do I/O."""

import random
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from typing import Callable

import adapter
import backstores
import lio
import scsi
import target
from harness import Lab, LabError, wait_for
from peer import GUID, Channel, Command, Peer, PeerError, cm, iu

from .tally import Tally

OPTIONS = ("--kernel", "debug", "--initiator", "none", "--cpus", "2",
           "--hca", "arbel", "--adapters", "2", "--ports", "2")
KINDS = ("fileio", "block", "pscsi")

GOOD_LUN, BAD_LUN, SPARE_LUN = range(3)
NEIGHBOUR, VISITOR = (n << 64 | GUID for n in (1, 2))
LONGEST_PAUSE = 5
ROUNDS_AS_PROOF = 3
PATIENT = cm.Terms(ack_timeout=22)


class Bystander(threading.Thread):
    """Writes its own blocks of a healthy LUN and reads them back."""

    def __init__(self, name: str, channel: Channel, lba: int) -> None:
        super().__init__(name=name, daemon=True)
        self.channel = channel
        self.lba = lba
        self.rounds = 0
        self.pause = 0.0
        self.failure = ""
        self.leaving = threading.Event()

    def transfer(self, cdb: bytes, data: bytes, length: int) -> bytes:
        began = time.monotonic()
        command = scsi.run(self.channel, cdb, data, data_in=length,
                           lun=GOOD_LUN)
        self.pause = max(self.pause, time.monotonic() - began)
        if not self.channel.finish(command).is_good:
            raise PeerError(f"it got {command.response}")
        return bytes(command.data)

    def run(self) -> None:
        try:
            while not self.leaving.wait(0.05):
                data = random.randbytes(16 * iu.BLOCK)
                self.transfer(iu.write(self.lba, 16), data, 0)
                if self.transfer(iu.read(self.lba, 16), b"",
                                 len(data)) != data:
                    raise PeerError("its data did not read back")
                self.rounds += 1
        except PeerError as error:
            self.failure = str(error)

    def wait_for_progress(self) -> None:
        goal = self.rounds + ROUNDS_AS_PROOF
        wait_for(f"I/O on {self.name}",
                 lambda: self.rounds >= goal or not self.is_alive(), 90)

    def problems(self) -> list[str]:
        self.leaving.set()
        self.join()
        if self.pause >= LONGEST_PAUSE:
            return [f"{self.name} paused for {self.pause:.1f} s"]
        return [f"{self.name}: {self.failure}"] if self.failure else []


class Scene:
    """The bad disk is exported on the first port of the first adapter."""

    def __init__(self, lab: Lab, kind: str, cables: ExitStack) -> None:
        self.lab = lab
        self.node = node = lab.target
        self.longest_pause = 0.0
        self.problems: list[str] = []
        self.bystanders: dict[str, Bystander] = {}
        self.afterwards: list[Callable[[], object]] = []
        self.background = ThreadPoolExecutor()
        node.run("modprobe -a $HCA_MODULE ib_srpt")

        self.volume = backstores.Volume(node, "bad")
        if kind == "fileio":
            bad = backstores.fileio(node, "bad", self.volume.path)
        else:
            bad = backstores.block(node, "bad", self.volume.path)
        if kind == "pscsi":
            bad = backstores.pscsi_over(node, "bad", bad)
            # Or sd's own flush would keep the machine from going down.
            node.run("echo temporary write through | "
                     "tee /sys/class/scsi_disk/*/cache_type")
        good = {GOOD_LUN: backstores.ramdisk(node, "good")}
        self.luns = {**good, BAD_LUN: bad}
        self.spare = {SPARE_LUN: backstores.ramdisk(node, "spare")}

        self.peers: list[Peer] = []
        self.groups: list[str] = []
        for cable, (number, port) in enumerate(((1, 1), (1, 2), (2, 1)), 1):
            group = lio.group_of(lab.pair(adapter=number, port=port).target)
            luns = self.luns if cable == 1 else good
            backstores.add_luns(node, group, luns)
            backstores.admit(node, group, GUID, luns)
            node.run(f"echo 1 >{group}/enable")
            peer = cables.enter_context(Peer.attach(node, cable))
            peer.activate()
            self.peers.append(peer)
            self.groups.append(group)
            peer.service = self.peers[0].target.node_guid
        backstores.admit(node, self.groups[0], NEIGHBOUR, good)

    def log_in(self, cable: int = 0, name: int = GUID) -> Channel:
        return self.peers[cable].log_in(initiator_id=name, iu_size=8260,
                                        immediate=True, terms=PATIENT)

    def watch(self, *names: str) -> None:
        """Start bystanders.  The first shares the victim's channel."""
        places = {"another LUN": (0, GUID), "another port": (1, GUID),
                  "another initiator": (0, NEIGHBOUR),
                  "another adapter": (2, GUID)}
        for number, (name, place) in enumerate(places.items()):
            if not names or name in names:
                self.bystanders[name] = Bystander(name, self.log_in(*place),
                                                  16 * number)
                self.bystanders[name].start()
        self.victim = self.bystanders["another LUN"].channel

    def dismiss(self, *names: str) -> None:
        for name in names or list(self.bystanders):
            bystander = self.bystanders.pop(name)
            self.problems += bystander.problems()
            self.longest_pause = max(self.longest_pause, bystander.pause)

    def load(self, channel: Channel) -> list[Command]:
        """Returns once the target has taken the commands on."""
        commands = [channel.submit(
            iu.write(16 * n, 16), data_out=random.randbytes(8192),
            immediate=n % 4 == 0, lun=BAD_LUN) if n % 2 == 0
            else channel.submit(iu.read(16 * n, 16), data_in=8192, lun=BAD_LUN)
            for n in range(8)]
        channel.read(512, 1, lun=GOOD_LUN)
        return commands

    def finish_later(self, channel: Channel, commands: list[Command]) -> None:
        self.afterwards += [lambda: [channel.finish(command, 120)
                                     for command in commands]]

    def during_io(self) -> None:
        self.finish_later(self.victim, self.load(self.victim))

    def manage(self, commands: list[Command], requests: list[Command]) -> None:
        channel = self.victim

        def forget() -> None:
            with channel.link.lock:
                for command in commands:
                    if command.tag in channel.pending:
                        channel.forget(command.tag)

        self.finish_later(channel, requests)
        self.afterwards.append(forget)

    def during_abort(self) -> None:
        commands = self.load(self.victim)
        self.manage(commands, [
            *(self.victim.manage(iu.ABORT_TASK, command.tag, lun=BAD_LUN)
              for command in commands[:4]),
            self.victim.manage(iu.ABORT_TASK_SET, lun=BAD_LUN)])

    def during_reset(self) -> None:
        self.manage(self.load(self.victim),
                    [self.victim.manage(iu.LUN_RESET, lun=BAD_LUN)])

    def visit(self) -> Channel:
        """A channel with commands in the bad disk, under an ACL of its own"""
        acl = f"{self.groups[0]}/acls/0x{VISITOR:032x}"
        if not self.node.succeeds(f"test -d {acl}"):
            backstores.admit(self.node, self.groups[0], VISITOR, self.luns)
        channel = self.log_in(0, VISITOR)
        self.load(channel)
        return channel

    def during_login(self) -> None:
        for _ in range(3):
            self.visit()

    def during_logout(self) -> None:
        self.visit().log_out()

    def during_configuration(self) -> None:
        """Removing an ACL has to wait for its commands; nothing else does."""
        channel, group = self.visit(), self.groups[0]
        acl = f"{group}/acls/0x{VISITOR:032x}"
        removal = self.background.submit(
            self.node.run, f"rm {acl}/lun_*/disk; rmdir {acl}/lun_* {acl}")
        self.afterwards.append(removal.result)
        channel.wait_for_disconnect()

        backstores.add_luns(self.node, group, self.spare)
        self.node.run(f"""cd {group}/lun
            rm lun_{SPARE_LUN}/disk; rmdir lun_{SPARE_LUN}""")
        self.dismiss("another port")
        switch = f"{self.groups[1]}/enable"
        self.node.run(f"echo 0 >{switch}; echo 1 >{switch}")
        self.watch("another port")

    def during_restart(self) -> None:
        """The adapter's own users are served again while the disk is bad."""
        self.load(self.victim)
        sharing = ("another LUN", "another port", "another initiator")
        self.dismiss(*sharing)
        console = adapter.Console(self.node)
        self.lab.pair(adapter=1).target.fault("catastrophic")
        console.wait_for("is ready")
        wait_for("the target to serve again", self.try_login, 120)
        self.watch(*sharing)

    def try_login(self) -> Channel | None:
        try:
            for peer in self.peers[:2]:
                peer.activate()
            return self.log_in()
        except PeerError:
            return None

    def during_shutdown(self) -> None:
        self.load(self.victim)
        self.wait_for_bystanders()
        channels = [each.channel for each in self.bystanders.values()]
        self.dismiss()
        try:
            self.node.run(target.RESTART, timeout=60)
            self.problems.append("the machine did not go down")
        except LabError as error:
            if "has stopped" not in str(error):
                raise
        for channel in channels:
            channel.wait_for_disconnect()

    def wait_for_bystanders(self) -> None:
        for bystander in self.bystanders.values():
            bystander.wait_for_progress()

    def check_recovery(self) -> None:
        for step in self.afterwards:
            step()
        data = random.randbytes(8192)
        self.victim.write(0, data, lun=BAD_LUN)
        if self.victim.read(0, 16, lun=BAD_LUN) != data:
            self.problems.append("the disk's data did not read back")
        self.dismiss()
        if self.victim.credits != self.victim.grant.credits:
            self.problems.append("the credits do not add up")

    def play(self, fault: str, event: str) -> list[str]:
        self.problems, self.afterwards = [], []
        self.watch()
        # So that no unit attention keeps a command from the disk
        scsi.run(self.victim, iu.TEST_UNIT_READY, lun=BAD_LUN)

        FAULTS[fault](self.volume)
        EVENTS[event](self)
        if event != "shutdown":
            self.wait_for_bystanders()
            self.volume.mend()
            self.check_recovery()
        return self.problems + self.lab.new_problems()


FAULTS = {"stalls": backstores.Volume.stall, "fails": backstores.Volume.fail,
          "crawls": backstores.Volume.crawl}
EVENTS = {"I/O": Scene.during_io, "abort": Scene.during_abort,
          "reset": Scene.during_reset, "login": Scene.during_login,
          "logout": Scene.during_logout,
          "configuration": Scene.during_configuration,
          "restart": Scene.during_restart, "shutdown": Scene.during_shutdown}


def run(lab: Lab, kind: str, tally: Tally) -> None:
    """Each fault ends with a shutdown, and so has a boot of its own."""
    longest = 0.0
    for fault in FAULTS:
        with lab, ExitStack() as cables:
            scene = Scene(lab, kind, cables)
            for event in EVENTS:
                if event == "shutdown":
                    tally.leaked += adapter.leaked_memory(lab.target)
                problems = scene.play(fault, event)
                tally.add(f"{fault} during {event}", problems)
                if problems:
                    lab.keep_logs(lab.folder / "failures"
                                  / f"{fault}-{event}".replace("/", ""))
            longest = max(longest, scene.longest_pause)
    tally.note = f"the longest pause was {longest:.1f} s"
