# SPDX-License-Identifier: GPL-2.0
"""rdma-core's own test suite, on our stack and on stock."""

import json
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

import ipoib
from harness import REPO

ON_CONNECTX = ("own",)
RUNNER = REPO / "tools/testing/guest/rdma_core_suite.py"


def passes_on(lab, node):
    node.run(f"python3 /share/{RUNNER.name} /share/{node.name}.json",
             timeout=1800)
    return json.loads((lab.share / f"{node.name}.json").read_text())


@pytest.mark.slow
def test_what_passes_on_stock_passes_on_ours(boot):
    lab = boot()
    shutil.copy(RUNNER, lab.share)
    lab.target.run("modprobe -a $HCA_MODULE ib_umad ib_uverbs")
    for node in lab.nodes:
        node.run("modprobe rdma_ucm")
    ipoib.start(*lab.nodes)
    with ThreadPoolExecutor() as pool:
        ours, stock = pool.map(lambda node: passes_on(lab, node), lab.nodes)

    for name, outcomes in (("own", ours), ("stock", stock)):
        print(f"{name}: {list(outcomes.values()).count('passed')} of "
              f"{len(outcomes)} passed")
    assert "passed" in stock.values()
    assert {test: ours[test] for test, outcome in stock.items()
            if outcome == "passed" != ours[test]} == {}
