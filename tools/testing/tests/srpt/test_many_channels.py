# SPDX-License-Identifier: GPL-2.0
"""256 channels at once, within the default limits."""

import re

import pytest

import crowd
import target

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
