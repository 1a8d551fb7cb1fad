# SPDX-License-Identifier: GPL-2.0
"""256 channels at once, within the default limits."""

import re

import pytest

import backstores
import crowd
import lio
import scsi
import target
from harness import wait_for
from peer import GUID, iu

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("use_srq", [0, 1], ids=["own-queue", "srq"])
def test_all_log_in_and_do_io(boot, use_srq):
    lab = boot("--initiator", "none")
    with crowd.serving(lab, use_srq=use_srq) as peer:
        crowd.use(crowd.log_in(peer, crowd.CHANNELS))
        assert len(target.channels(lab)) == crowd.CHANNELS

        # The file ends with the last connection that fits it whole.
        info = lab.target.output(f"cat {target.TPG}/acls/*/info")
        assert re.search(r"\n(CID: \d+ \w+\nAddress \S+ InfiniBand\n){50,}$",
                         info + "\n")

        target.set_attribute(lab, "enable", 0)
        assert target.channels(lab) == []


def test_closing_channels_need_no_thread_each_and_let_a_login_pass(boot):
    lab = boot("--initiator", "none")

    def workers():
        return int(lab.target.output("ps -e | grep -c kworker/u"))

    with crowd.serving(lab) as peer:
        crowd.log_in(peer, crowd.CHANNELS)
        before = workers()
        peer.log_in(terms=crowd.PATIENT)
        crowd.log_in(peer, 1)
        assert lab.target.counters()["live_qps"] > crowd.CHANNELS / 2
        target.wait_for_channels(lab, 2)
        assert workers() - before < crowd.CHANNELS / 4


def test_hung_releases_keep_no_reservation_and_no_turn(boot):
    lab = boot("--initiator", "none")
    name = 1 << 64 | GUID

    def releases():
        return int(lab.target.output("cat /proc/[0-9]*/stack 2>/dev/null | "
                                     "grep -c srpt_stop_qp || true"))

    with crowd.serving(lab) as peer:
        backstores.admit(lab.target, lio.portal_group(lab.target), name,
                         {0: lio.DISK})
        other = peer.log_in(initiator_id=name)
        *ahead, holder = crowd.log_in(peer, 100)

        def read():
            return scsi.answer(other, iu.read(0, 1), data_in=iu.BLOCK, lun=0)

        assert scsi.answer(holder, scsi.RESERVE_6, lun=0).is_good
        assert read().status == iu.RESERVATION_CONFLICT
        lab.target.fault("hang-command", "2ERR_QP")
        for channel in (*ahead, holder):
            channel.send(bytes([iu.I_LOGOUT]) + bytes(15))
        wait_for("the reservation to end", lambda: read().is_good, 30)
        assert releases() < len(ahead)
        wait_for("releases to go without a turn", lambda: releases() > 2)
