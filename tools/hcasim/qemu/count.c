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

enum { INS = 0x6c, OUTS = 0x6e, MOVS = 0xa4, CMPS = 0xa6, STOS = 0xaa, LODS = 0xac, SCAS = 0xae };

/* Returns the string operation that has a rep prefix, or 0. */
static uint8_t repeated_operation(const struct qemu_plugin_insn *instruction)
{
	static const uint8_t operations[] = { INS, OUTS, MOVS, CMPS, STOS, LODS, SCAS };
	uint8_t bytes[MAX_INSTRUCTION_SIZE];
	size_t last = qemu_plugin_insn_data(instruction, bytes, sizeof(bytes)) - 1;
	uint8_t operation = bytes[last] & ~1;
	bool repeated = false;

	for (size_t i = 0; i < last; i++) {
		if (!is_prefix(bytes[i]))
			return 0;
		repeated |= bytes[i] == 0xf2 || bytes[i] == 0xf3;
	}
	return repeated && memchr(operations, operation, sizeof(operations)) ? operation : 0;
}

static void execute_block(unsigned int cpu, void *instructions)
{
	counts->instructions += (uintptr_t)instructions;
}

/* TCG enters a long one again, with nothing in between. */
static void execute_rep(unsigned int cpu, void *address)
{
	static uint64_t instructions_then;
	static void *address_then;

	if (address != address_then || counts->instructions != instructions_then) {
		address_then = address;
		instructions_then = ++counts->instructions;
	}
}

static void iterate(unsigned int cpu, qemu_plugin_meminfo_t access, uint64_t address, void *unused)
{
	counts->rep_iterations++;
}

static void load_to_compare(unsigned int cpu, qemu_plugin_meminfo_t access, uint64_t address,
			    void *unused)
{
	static unsigned int loads;

	counts->rep_iterations += loads++ % 2;
}

/* The iterations loop within the block, so only their memory accesses show them. */
static void watch_rep(struct qemu_plugin_insn *instruction, uint8_t operation)
{
	bool stores = operation == INS || operation == MOVS || operation == STOS;

	qemu_plugin_register_vcpu_insn_exec_cb(instruction, execute_rep, QEMU_PLUGIN_CB_NO_REGS,
					       qemu_plugin_insn_haddr(instruction));
	qemu_plugin_register_vcpu_mem_cb(instruction, operation == CMPS ? load_to_compare : iterate,
					 QEMU_PLUGIN_CB_NO_REGS,
					 stores ? QEMU_PLUGIN_MEM_W : QEMU_PLUGIN_MEM_R, NULL);
}

static void translate(qemu_plugin_id_t id, struct qemu_plugin_tb *block)
{
	size_t total = qemu_plugin_tb_n_insns(block), plain = total;

	for (size_t i = 0; i < total; i++) {
		struct qemu_plugin_insn *instruction = qemu_plugin_tb_get_insn(block, i);
		uint8_t operation = repeated_operation(instruction);

		if (operation) {
			watch_rep(instruction, operation);
			plain--;
		}
	}
	/* An inline addition would be faster, but cannot reach the file. */
	if (plain)
		qemu_plugin_register_vcpu_tb_exec_cb(block, execute_block, QEMU_PLUGIN_CB_NO_REGS,
						     GSIZE_TO_POINTER(plain));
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
