# SPDX-License-Identifier: GPL-2.0
"""rdma-core's own test suite, on our stack and on stock."""

import json
import shutil
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest

import ipoib
from harness import REPO

ON_CONNECTX = ("own",)
# connectx.rst lists these features: reregistering an MR, and a QP's flags.
NOT_ON_OUR_MLX4 = ["test_qp.QPTest.test_modify_ud_qp", *(
    f"test_mr.MRTest.test_mr_rereg_{change}"
    for change in ("access", "access_bad_flow", "addr", "atomic", "pd"))]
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
        print(f"{name}, of {len(outcomes)} tests:")
        last_lines = (text.splitlines()[-1] for text in outcomes.values())
        for reason, count in Counter(last_lines).most_common():
            print(f"{count:5} {reason}")
    assert "passed" in stock.values()
    lost = {test: ours[test] for test, outcome in stock.items()
            if outcome == "passed" != ours[test]}
    if lab.target.hca.module == "mlx4_ib":
        for name in NOT_ON_OUR_MLX4:
            assert lost.pop(f"tests.{name}").startswith("skipped")
    assert lost == {}
