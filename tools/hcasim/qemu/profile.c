// SPDX-License-Identifier: GPL-2.0
/*
 * A TCG plugin that counts the guest kernel's instructions by call chain, in a
 * file that others can read at any time: -plugin profile.so,to=PATH.
 *
 * A plugin sees no registers, but it sees where a call stores its return address
 * and where a return loads it. That tells one kernel stack from another, and
 * which frames are still on it. It needs one CPU.
 */
#include "qemu/osdep.h"

#include "plugin.h"

#define NODES		(1 << 20)
#define STACKS		1024
#define MAX_DEPTH	96
#define STACK_SHIFT	14
#define KERNEL_TEXT	0xffffffff80000000
#define ROOT		0

QEMU_PLUGIN_EXPORT int qemu_plugin_version = QEMU_PLUGIN_VERSION;

/* A call, or a block that ran, below the chain of calls that ends in its parent. */
struct node {
	uint64_t address, parent, instructions;
};

static struct tree {
	uint64_t recording;	/* set by the reader */
	uint64_t used;
	uint64_t lost;		/* instructions for which there was no node left */
	struct node nodes[NODES];
} *tree;

static struct stack {
	uint64_t base;
	unsigned int depth;
	struct {
		uint64_t slot;
		uint32_t node;
	} frames[MAX_DEPTH];
} stacks[STACKS], *stack = stacks;

struct block {
	uint64_t address;
	uint32_t instructions;
};

static uint32_t find_node(uint32_t parent, uint64_t address)
{
	static uint32_t index[2 * NODES];
	uint32_t at = (address + ((uint64_t)parent << 32)) * 0x9e3779b97f4a7c15 >> 40;

	for (;; at++) {
		uint32_t *entry = &index[at % ARRAY_SIZE(index)];

		if (!*entry && tree->used < NODES) {
			*entry = tree->used++;
			tree->nodes[*entry] = (struct node) { address, parent, 0 };
		}
		if (!*entry || (tree->nodes[*entry].address == address &&
				tree->nodes[*entry].parent == parent))
			return *entry;
	}
}

static uint32_t current_chain(void)
{
	return stack->depth ? stack->frames[stack->depth - 1].node : ROOT;
}

/* Selects the stack that has this slot, and drops the frames from there on. */
static void unwind_to(uint64_t slot)
{
	uint64_t base = slot >> STACK_SHIFT;

	stack = &stacks[base % STACKS];
	if (stack->base != base)
		stack->depth = 0;
	stack->base = base;
	while (stack->depth && stack->frames[stack->depth - 1].slot <= slot)
		stack->depth--;
}

/* An indirect call also loads its target. */
static void called(unsigned int cpu, qemu_plugin_meminfo_t access, uint64_t slot, void *opaque)
{
	const struct block *block = opaque;

	if (!tree->recording || !qemu_plugin_mem_is_store(access))
		return;
	unwind_to(slot);
	if (stack->depth == MAX_DEPTH)
		return;
	stack->frames[stack->depth].slot = slot;
	stack->frames[stack->depth].node = find_node(current_chain(), block->address);
	stack->depth++;
}

static void returned(unsigned int cpu, qemu_plugin_meminfo_t access, uint64_t slot, void *unused)
{
	if (tree->recording)
		unwind_to(slot);
}

static void executed(unsigned int cpu, void *opaque)
{
	const struct block *block = opaque;
	uint32_t node;

	if (!tree->recording)
		return;
	node = find_node(current_chain(), block->address);
	*(node ? &tree->nodes[node].instructions : &tree->lost) += block->instructions;
}

static void watch_stack(struct qemu_plugin_insn *instruction, struct block *block)
{
	uint8_t code[MAX_INSTRUCTION_SIZE + 2] = {}, *bytes = code;

	qemu_plugin_insn_data(instruction, code, MAX_INSTRUCTION_SIZE);
	while (is_prefix(*bytes))
		bytes++;
	if (*bytes == 0xe8 || (*bytes == 0xff && (bytes[1] & 0x38) == 0x10))
		qemu_plugin_register_vcpu_mem_cb(instruction, called, QEMU_PLUGIN_CB_NO_REGS,
						 QEMU_PLUGIN_MEM_RW, block);
	else if (*bytes == 0xc3)
		qemu_plugin_register_vcpu_mem_cb(instruction, returned, QEMU_PLUGIN_CB_NO_REGS,
						 QEMU_PLUGIN_MEM_RW, NULL);
}

/* QEMU does not say when it drops a block, so a block's record is never freed. */
static void translate(qemu_plugin_id_t id, struct qemu_plugin_tb *code)
{
	size_t count = qemu_plugin_tb_n_insns(code);
	struct block *block;

	if (qemu_plugin_tb_vaddr(code) < KERNEL_TEXT)
		return;
	block = g_new(struct block, 1);
	*block = (struct block) { qemu_plugin_tb_vaddr(code), count };
	qemu_plugin_register_vcpu_tb_exec_cb(code, executed, QEMU_PLUGIN_CB_NO_REGS, block);
	watch_stack(qemu_plugin_tb_get_insn(code, count - 1), block);
}

QEMU_PLUGIN_EXPORT int qemu_plugin_install(qemu_plugin_id_t id, const qemu_info_t *info, int argc,
					   char **argv)
{
	tree = map_output(argc, argv, sizeof(*tree));
	if (!tree)
		return -1;
	tree->used = ROOT + 1;
	qemu_plugin_register_vcpu_tb_trans_cb(id, translate);
	return 0;
}
