// SPDX-License-Identifier: GPL-2.0
/*
 * A TCG plugin that counts the guest's instructions, in a file that others can
 * read at any time: -plugin count.so,to=PATH.  It needs single-threaded TCG.
 */
#include "plugin.h"

QEMU_PLUGIN_EXPORT int qemu_plugin_version = QEMU_PLUGIN_VERSION;

static struct counts {
	uint64_t instructions;
	uint64_t rep_iterations;
} *counts;

/* TCG jumps back to a rep instruction after each iteration, with nothing in between. */
static void execute_rep(unsigned int cpu, void *address)
{
	static uint64_t instructions_then;
	static void *address_then;

	if (address == address_then && counts->instructions == instructions_then) {
		counts->rep_iterations++;
	} else {
		address_then = address;
		instructions_then = ++counts->instructions;
	}
}

static void translate(qemu_plugin_id_t id, struct qemu_plugin_tb *block)
{
	size_t total = qemu_plugin_tb_n_insns(block), plain = total;

	for (size_t i = 0; i < total; i++) {
		struct qemu_plugin_insn *instruction = qemu_plugin_tb_get_insn(block, i);

		if (!is_rep(instruction))
			continue;
		qemu_plugin_register_vcpu_insn_exec_cb(instruction, execute_rep,
						       QEMU_PLUGIN_CB_NO_REGS,
						       qemu_plugin_insn_haddr(instruction));
		plain--;
	}
	if (plain)
		qemu_plugin_register_vcpu_tb_exec_inline(block, QEMU_PLUGIN_INLINE_ADD_U64,
							 &counts->instructions, plain);
}

QEMU_PLUGIN_EXPORT int qemu_plugin_install(qemu_plugin_id_t id, const qemu_info_t *info, int argc,
					   char **argv)
{
	counts = map_output(argc, argv, sizeof(*counts));
	if (!counts)
		return -1;
	qemu_plugin_register_vcpu_tb_trans_cb(id, translate);
	return 0;
}
