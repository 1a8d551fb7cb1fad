# SPDX-License-Identifier: GPL-2.0
"""The benchmark's division of a profile."""

from collections import Counter

from benchmark import layers

RECEIVED = ("srpt_received [ib_srpt]", "process_one_work", "worker_thread")
PARSED = ("sbc_parse_cdb [target_core_mod]", *RECEIVED)


def test_instructions_count_for_the_nearest_owner_among_their_callers():
    costs = Counter({
        RECEIVED: 1, ("_raw_spin_lock", *RECEIVED): 2,
        PARSED: 10, ("kfree", *PARSED): 20,
        ("kick_pool", "queue_work_on", *PARSED): 100, ("do_idle",): 200})
    assert layers.shares(costs) == {
        layers.STACK: 3, layers.BACKSTORE: 30, layers.KERNEL: 300}
