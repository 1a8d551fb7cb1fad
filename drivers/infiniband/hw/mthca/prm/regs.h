/* SPDX-License-Identifier: GPL-2.0 */
/* The BARs, and the registers at fixed places in BAR 0 */
#ifndef MTHCA_PRM_REGS_H
#define MTHCA_PRM_REGS_H

#include <linux/bits.h>
#include <linux/sizes.h>

#define MTHCA_REGS_BAR		0
#define MTHCA_REGS_SIZE		SZ_1M
#define MTHCA_UAR_BAR		2

#define MTHCA_REG_HCR		0x80680
#define MTHCA_REG_RESET		0xf0010

/* The event cause register (ECR) and its clear register have 64 bits; these are the low halves. */
#define TAVOR_REG_ECR			0x80704
#define TAVOR_REG_CLR_ECR		0x8070c
#define TAVOR_REG_CLR_INT		0xf00d8

/* The words of the HCA command register (HCR). PRM: hca_command_register */
enum {
	HCR_IN_HIGH, HCR_IN_LOW, HCR_MODIFIER, HCR_OUT_HIGH, HCR_OUT_LOW, HCR_TOKEN, HCR_CONTROL,
	HCR_WORDS,
};

#define HCR_TOKEN_VALUE		GENMASK(31, 16)
#define HCR_STATUS		GENMASK(31, 24)
#define HCR_GO			BIT(23)
#define HCR_EVENT		BIT(22)
#define HCR_OP_MODIFIER		GENMASK(15, 12)
#define HCR_OPCODE		GENMASK(11, 0)

#define MTHCA_MAILBOX_SIZE	4096

#endif
