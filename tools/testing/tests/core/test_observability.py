# SPDX-License-Identifier: GPL-2.0
"""The tracepoints and debugfs files of all four modules."""

import re
from collections import Counter
from contextlib import contextmanager
from dataclasses import replace

import pytest

import adapter
import lio
import rig
import target
from adapter import clients
from harness import wait_for
from peer import GUID, LoginRejected, Peer, cm, iu, mad

LAB_OPTIONS = ("--initiator", "none")

TRACING = "/sys/kernel/tracing"
CORE = "/sys/kernel/debug/ib_core/mthca0"
QUEUES = f"/sys/kernel/debug/ib_mthca-{adapter.ADDRESS}/queues"
MANAGERS = ["ib_cm attached", "rdma_cm attached"]
RECEIVES = 64
PEER_LID = "1"
PORT_COUNTERS = 0x12
INVALID_SERVICE_ID = 8


def fields_of(text):
    """The last value may have spaces."""
    return dict(field.split("=", 1) for field in re.split(r" (?=\w+=)", text))


def select(records, **wanted):
    return [record for record in records if wanted.items() <= record.items()]


def columns(records, *names):
    return [tuple(record[name] for name in names) for record in records]


class Trace:
    def __init__(self, node):
        self.node = node

    def events(self, **wanted):
        text = self.node.output(f"cat {TRACING}/trace")
        return select([dict(fields_of(rest), event=name) for name, rest in
                       re.findall(r"(?m)^[^#].*? [\d.]+: (\w+): (.*)", text)],
                      **wanted)

    def wait_for(self, **wanted):
        return wait_for(f"an event with {wanted}",
                        lambda: self.events(**wanted))


@contextmanager
def tracing(node, *events):
    node.run(f"cd {TRACING}; : >trace; echo '{' '.join(events)}' >set_event")
    try:
        yield Trace(node)
    finally:
        node.run(f": >{TRACING}/set_event")


def listing(node, path, **wanted):
    lines = (line.split(" ", 2)
             for line in node.output(f"cat {path}").splitlines())
    return select([dict(fields_of(rest), kind=kind, id=number)
                   for kind, number, rest in lines], **wanted)


def objects(node, **wanted):
    return listing(node, f"{CORE}/objects", **wanted)


@pytest.fixture(scope="module")
def peer(lab):
    lab.target.run(f"""
        modprobe ib_core recv_queue_size={RECEIVES}
        modprobe ib_mthca num_cq=1024
        modprobe rdma_cm""")
    with Peer.attach(lab.target) as peer:
        peer.activate()
        yield peer


@pytest.fixture
def node(lab, peer):
    yield lab.target
    lab.target.fault("clear")


class TestAttaching:
    @pytest.fixture(autouse=True)
    def unload_the_target(self, node):
        yield
        node.run("[ ! -d /sys/module/ib_srpt ] || rmmod ib_srpt")

    def test_client_comes_and_goes_with_its_objects(self, node):
        before = objects(node, kind="pd")
        with tracing(node, "ib_client_add", "ib_client_remove") as trace:
            node.run("modprobe ib_srpt")
            assert clients(node) == [*MANAGERS, "ib_srpt attached"]
            pd, = objects(node, owner="ib_srpt", kind="pd")
            region, = objects(node, owner="ib_srpt", kind="mr")
            assert region["pd"] == pd["id"]
            assert set(columns(objects(node, kind="mad_agent"), "owner")) == {
                ("ib_core",), ("ib_mthca",), ("ib_cm",), ("ib_srpt",)}
            agent, = objects(node, owner="ib_srpt", kind="mad_agent")
            assert int(agent["class"], 0) == mad.DEVICE
            assert agent["qp"] == objects(node, type="GSI")[0]["id"]

            node.run("rmmod ib_srpt")
            who = {"device": "mthca0", "client": "ib_srpt"}
            assert trace.events() == [
                dict(who, event="ib_client_add", outcome="attached",
                     error="0"),
                dict(who, event="ib_client_remove")]
        assert clients(node) == MANAGERS
        assert objects(node, owner="ib_srpt") == []
        assert columns(objects(node, kind="pd"), "id") == columns(before, "id")

    def test_failed_client_shows_its_error_and_the_command(self, node):
        def look_before_the_next_try():
            with tracing(node, "ib_client_add", "ib_client_remove",
                         "mthca:*") as trace:
                node.fault("fail-command", "SW2HW_MPT")
                seen = node.output(f"""
                    modprobe ib_srpt
                    cat {CORE}/clients {CORE}/objects; rmmod ib_srpt""")
                events = trace.events()
            tries = select(events, event="ib_client_add", client="ib_srpt")
            return len(tries) == 1 and (seen, events)

        seen, events = wait_for("a look", look_before_the_next_try)
        assert seen.splitlines()[:3] == [*MANAGERS, "ib_srpt failed -EIO"]
        assert "owner=ib_srpt" not in seen
        assert columns(select(events, client="ib_srpt"),
                       "event", "outcome", "error") == [
            ("ib_client_add", "failed", "-EIO")]
        start, end = select(events, command="SW2HW_MPT")
        assert (start["event"], start["pci"]) == ("mthca_command_start",
                                                  adapter.ADDRESS)
        assert end == dict(start, event="mthca_command_end", status="1",
                           result="internal error")
        assert clients(node) == MANAGERS

    def test_stuck_client_can_be_seen(self, node, peer):
        console = adapter.Console(node)
        with tracing(node, "mthca:*") as trace:
            node.fault("hang-command", "SW2HW_MPT")
            node.run("modprobe ib_srpt >/dev/null 2>&1 &")
            trace.wait_for(command="SW2HW_MPT")
            assert clients(node) == [*MANAGERS, "ib_srpt attaching"]
            assert objects(node, type="SMI", owner="ib_core")
            assert trace.events()[-1]["event"] == "mthca_command_start"

            node.fault("catastrophic")
            console.wait_for("mthca0 is ready")
            end = trace.events(command="SW2HW_MPT")[1]
        assert (end["status"], end["result"]) == ("-19", "adapter halted")
        assert clients(node) == [*MANAGERS, "ib_srpt attached"]
        peer.activate()


def test_query_and_its_answer_are_traced(node, peer):
    with tracing(node, "ib_core:*", "mthca:*") as trace:
        answer = peer.mads.ask(mad.Mad(
            mad.PERFORMANCE, mad.GET, PORT_COUNTERS, bytes(41) + b"\1"),
            interval=30)
        trace.wait_for(event="ib_mad_finish", tid=hex(answer.tid))
        query, *sent = trace.events(tid=hex(answer.tid))
        commands = trace.events(event="mthca_command_end")

    assert query == {
        "event": "ib_mad_receive", "device": "mthca0", "port": "1", "qp": "1",
        "lid": PEER_LID, "tid": hex(answer.tid), "class": "Perf",
        "method": "Get", "attribute": "PortCounters", "modifier": "0x0",
        "status": "0x0"}
    assert sent[0] == dict(query, event="ib_mad_send", method="GetResp")
    assert columns(sent[1:], "event", "result") == [
        ("ib_mad_send_done", "success"), ("ib_mad_finish", "success")]
    assert select(commands, command="MAD_IFC", status="0", result="success")


def test_strange_datagrams_are_traced(node, peer):
    with tracing(node, "ib_mad_receive", "ib_mad_drop") as trace:
        peer.mads.send(mad.Mad(0x31, 0x15, 0xabcd, modifier=7, tid=0x55))
        peer.mads.send(mad.Mad(mad.DEVICE, mad.GET, 1, base_version=9))
        assert columns(trace.wait_for(event="ib_mad_drop"),
                       "qp", "lid", "cause") == [
            ("1", PEER_LID, "its base version is unknown")]
        assert columns(trace.events(tid="0x55"),
                       "class", "method", "attribute", "modifier") == [
            ("0x31", "0x15", "0xabcd", "0x7")]


def test_request_for_no_service_is_traced(node, peer):
    with tracing(node, "ib_cm:*") as trace:
        with pytest.raises(LoginRejected):
            peer.log_in()
        refusal = trace.events()[0]
    assert refusal["event"] == "ib_cm_reject"
    assert int(refusal["service"], 0) == peer.target.node_guid
    assert int(refusal["reason"]) == INVALID_SERVICE_ID
    assert refusal["cause"] == "the service ID has no listener"


def test_listener_is_traced(node, peer):
    with tracing(node, "ib_cm:*") as trace:
        node.run("modprobe ib_srpt; rmmod ib_srpt")
        start, end = trace.events(service=hex(peer.target.node_guid))
    assert (start["input"], start["to"]) == ("LISTEN", "LISTEN")
    assert (end["event"], end["state"]) == ("ib_cm_destroy", "LISTEN")


class TestServing:
    @pytest.fixture(scope="class", autouse=True)
    def export(self, lab, peer):
        lab.target.run("modprobe ib_srpt srpt_srq_size=255")
        lio.export(lab.target)
        yield
        lio.unexport(lab.target)
        lab.target.run("rmmod ib_srpt")

    @pytest.fixture(autouse=True)
    def close_channels(self, node):
        yield
        switch = f"{lio.portal_group(node)}/enable"
        node.run(f"echo 0 >{switch}; echo 1 >{switch}")
        wait_for("the channel to go", lambda: not objects(node, type="RC"))

    def test_connection_is_traced_from_request_to_end(self, node, peer):
        with tracing(node, "ib_cm:*", "mthca_command_end") as trace:
            channel = peer.log_in()
            channel.log_out()
            local_id = hex(channel.connection.remote_id)
            trace.wait_for(event="ib_cm_destroy", local_id=local_id)
            states = trace.events(event="ib_cm_state", local_id=local_id)
            moves = trace.events(modifier=hex(channel.connection.remote_qpn),
                                 status="0")

        assert columns(states, "from", "input", "to")[:5] == [
            ("IDLE", "RECV_REQ", "REQ_RCVD"),
            ("REQ_RCVD", "SEND_REP", "REP_SENT"),
            ("REP_SENT", "RECV_RTU", "ESTABLISHED"),
            ("ESTABLISHED", "RECV_DREQ", "DREQ_RCVD"),
            ("DREQ_RCVD", "SEND_DREP", "TIMEWAIT")]
        assert set(columns(states, "remote_id", "remote_qpn", "lid")) == {(
            hex(channel.connection.local_id), hex(channel.qp.number),
            PEER_LID)}
        assert [move["command"] for move in moves
                if move["command"].endswith("_QP")][:3] == [
            "RST2INIT_QP", "INIT2RTR_QP", "RTR2RTS_QP"]

    def test_logins_and_commands_are_traced(self, lab, node, peer):
        with tracing(node, "srpt:*"):
            with pytest.raises(LoginRejected):
                peer.log_in(initiator_id=7)
            channel = peer.log_in()
            number, = target.channels(lab)
            channel.finish(channel.submit(iu.inquiry(), data_in=36))
            channel.finish(channel.manage(iu.ABORT_TASK_SET))
            node.run(f"echo 0 >{lio.portal_group(node)}/enable")

        login, ours = "login: device=mthca0 port=1", f"channel={number}"
        # Tags are opaque, and the peer writes its own big-endian.
        first, second = (f"serial={n} tag={n + 1 << 56:#x}" for n in (0, 1))
        assert re.findall(r" srpt_(.*?)(?: us=\d+)? *$", node.output(
            f"cat {TRACING}/trace"), re.MULTILINE) == [
            f"{login} initiator=ib.{7:032x} channel=0: no ACL has that name; "
            f'"acls/ create ib.{7:032x}" admits it',
            f"channel_state: {ours} preparing -> connecting",
            f"{login} initiator=ib.{GUID:032x} {ours}: accepted",
            f"channel_state: {ours} connecting -> live",
            f"command_start: {ours} {first} lun=0 length=36 "
            f"cdb={iu.inquiry().hex():0<32}",
            f"command_end: {ours} {first} status=GOOD transferred=36",
            f"task_mgmt: {ours} {second} lun=0 function=ABORT_TASK_SET "
            "task=0x0",
            f"command_end: {ours} {second} status=GOOD transferred=0",
            f"channel_state: {ours} live -> closing the target was disabled"]

    def test_unanswered_reply_is_traced_with_its_repeats(self, node, peer):
        terms = replace(cm.Terms(), cm_timeout=14, cm_retries=2)
        with tracing(node, "ib_core:*", "ib_cm_state") as trace:
            peer.log_in(terms=terms, rtu=False)
            state, = trace.wait_for(input="TIMEOUT")
            replies = trace.events(attribute="REP")
        assert (state["from"], state["to"]) == ("REP_SENT", "IDLE")
        assert [event["event"] for event in replies] == [
            "ib_mad_send", "ib_mad_send_done"] * 3 + ["ib_mad_finish"]
        assert replies[-1]["result"] == "resp_timeout_err"

    def test_channel_shows_its_owners_and_its_work(self, node, peer):
        channel = peer.log_in(rtu=False)
        # The reply keeps its address handle until it is confirmed.
        assert columns(objects(node, kind="ah", owner="ib_cm"), "lid") == [
            (PEER_LID,)]
        channel.connection.confirm()

        live = objects(node)
        assert Counter(columns(select(live, kind="qp"), "type", "owner")) == {
            ("SMI", "ib_core"): 1, ("GSI", "ib_core"): 1, ("RC", "ib_srpt"): 1}
        qp, = select(live, type="RC")
        assert int(qp["qpn"], 0) == channel.connection.remote_qpn
        for kind, name in (("pd", "pd"), ("cq", "send_cq"), ("cq", "recv_cq")):
            used, = select(live, kind=kind, id=qp[name], owner="ib_srpt")
            assert int(used["users"]) > 0

        def work():
            queue, = listing(node, QUEUES, kind="qp", id=qp["qpn"])
            return queue

        idle = work()
        assert idle["send_outstanding"] == "0"
        assert idle["recv_outstanding"] == node.output(
            "cat /sys/kernel/ib_srpt/*/recv_buffers")
        assert int(idle["recv_size"]) > channel.grant.credits
        assert columns(listing(node, QUEUES, type="GSI"),
                       "recv_outstanding") == [(str(RECEIVES),)]

        # One response in so many asks for a completion.
        for _ in range(32):
            channel.read(0, 1)
        done = wait_for("the reads to complete", lambda:
                        (now := work())["send_done"] != "0" and now)
        assert (done["recv_done"], done["send_outstanding"]) == ("32", "0")
        cq, = listing(node, QUEUES, kind="cq", id=done["send_cq"])
        assert cq["waiting"] == "0" and int(cq["done"]) >= 33
        channel.log_out()

    def test_shared_queue_shows_its_owner_and_its_receives(self, node, peer):
        node.run(f"echo 1 >{lio.portal_group(node)}/attrib/use_srq")
        channel = peer.log_in()
        srq, = objects(node, kind="srq")
        assert (srq["owner"], srq["users"]) == ("ib_srpt", "1")
        assert columns(objects(node, type="RC"), "srq") == [(srq["id"],)]
        queue, = listing(node, QUEUES, kind="srq")
        assert (channel.grant.credits <= int(queue["outstanding"])
                <= int(queue["size"]))
        channel.log_out()


def test_file_that_is_open_does_not_hold_up_removal(node):
    result = node.run(f"""
        exec 3<{CORE}/objects 4<{CORE}/clients 5<{QUEUES}
        {adapter.UNBIND}
        for file in 3 4 5; do cat <&$file || :; done
        ls /sys/kernel/debug/ib_core""")
    assert result.stdout == ""
    assert result.stderr.count("Input/output error") == 3


@pytest.mark.slow
@pytest.mark.debug
def test_reading_is_safe_while_everything_comes_and_goes(boot):
    """The sanitizers judge this.  Two readers pass each other's bookmarks."""
    lab = boot(*rig.OPTIONS, "--cpus", "2")
    with rig.Rig(lab) as bench:
        channel = bench.serve(use_srq=1)
        bench.node.run(f"""
            touch /tmp/reading
            for reader in 1 2; do
                while [ -e /tmp/reading ]; do
                    for _ in 1 2 3 4 5 6 7 8; do
                        set -- "$@" {CORE}/objects {CORE}/clients {QUEUES}
                    done
                    cat "$@" || :
                    set --
                done >/tmp/read$reader 2>/dev/null &
            done""")
        for _ in range(2):
            for _ in range(4):
                channel.log_out()
                channel = rig.exercise(bench.peer.log_in())
            bench.node.run(f"{adapter.UNBIND}; {adapter.BIND}")
            channel = bench.connect()
        seen = bench.node.output("rm /tmp/reading; sort -u /tmp/read[12]")
    assert len(set(re.findall(r"owner=ib_srpt type=RC qpn=(\w+)", seen))) > 2
    assert "ib_srpt attaching" in seen or "ib_srpt detaching" in seen
