# SPDX-License-Identifier: GPL-2.0

# Unit tests see private headers, and compile in the files whose functions no module exports.
ccflags-y += -I$(src)/../../../../drivers/infiniband

obj-$(CONFIG_IBSTACK_KUNIT_TEST) += ib_kunit.o
ib_kunit-y := fake_hca.o support.o \
	      cm_parse_test.o cm_test.o device_test.o isolation_test.o mad_parse_test.o \
	      mad_test.o mr_test.o sa_test.o umad_test.o \
	      mthca_memory_test.o mthca_queues_test.o qp_rules_test.o \
	      srp_chain_test.o srp_parse_test.o
ib_kunit-$(CONFIG_IBSTACK_MLX4) += mlx4_sriov_test.o
