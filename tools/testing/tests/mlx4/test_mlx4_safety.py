# SPDX-License-Identifier: GPL-2.0
"""mlx4_ib under the sanitizers, with the scripted peer on its cable."""

import itertools

import pytest

import adapter
import lio
import programs
import rig

LAB_OPTIONS = (*rig.OPTIONS, "--hca", "connectx3")
MODULES = ("mlx4_core", "mlx4_ib", "ib_srpt")


@pytest.fixture(scope="module")
def bench(lab):
    with rig.Rig(lab) as bench:
        yield bench
        bench.clean()
        assert adapter.leaked_memory(lab.target) == ""


@pytest.mark.slow
@pytest.mark.parametrize("loading, unloading", list(itertools.product(
    map(" ".join, itertools.permutations(MODULES)), repeat=2)))
def test_every_order_of_loading_and_unloading(bench, loading, unloading):
    """A module that is in use is refused, and the session goes on."""
    node = bench.node
    node.run(f"for name in {loading}; do modprobe $name; done")
    lio.export(node)
    channel, has_adapter = bench.connect(), True
    for module in unloading.split():
        is_free = module == "mlx4_ib" or (module == "mlx4_core"
                                          and not has_adapter)
        assert node.succeeds(f"rmmod {module}") == is_free
        has_adapter &= module != "mlx4_ib"
        if has_adapter:
            rig.exercise(channel)
    channel.wait_for_disconnect()
    bench.clean()
    node.run("modprobe -r mlx4_core")
    assert not any(adapter.holdings(node).values())


# Last, since mlx4_core cannot be unloaded under lockdep after a restart
@pytest.mark.parametrize("use_srq", [0, pytest.param(1,
                                                     marks=pytest.mark.slow)])
def test_a_failed_adapter_flushes_what_it_held(bench, use_srq):
    channel = bench.serve(use_srq=use_srq)
    bench.node.run("modprobe -a ib_umad ib_uverbs")
    programs.install(bench.lab)
    programs.check(bench.lab, "every_verb")
    rig.fall_silent_in_a_transfer(channel)

    console = adapter.Console(bench.node)
    bench.node.fault("catastrophic")
    console.wait_for(adapter.READY)
    assert "cannot get the shared" not in console.text()
    bench.connect()
    bench.clean()
    assert adapter.left_by_driver(bench.node) == {}
