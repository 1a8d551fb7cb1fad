/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The adapter as every layer sees it: its PCI function, its registers, and
 * whether it runs.
 *
 * A chip that is being reset must not be touched. So registers are used only
 * after testing mthca_is_halted(), and either under cmd_mutex or in an RCU
 * read-side section. Only INTx is cleared later too, under reboot_lock.
 */
#ifndef MTHCA_HCA_H
#define MTHCA_HCA_H

#include <linux/mutex.h>
#include <linux/pci.h>
#include <linux/workqueue.h>

#define MTHCA_VERSION_SIZE	sizeof("65535.65535.65535")

#define mthca_err(hca, ...)		dev_err(&(hca)->pdev->dev, __VA_ARGS__)
#define mthca_warn(hca, ...)		dev_warn(&(hca)->pdev->dev, __VA_ARGS__)
#define mthca_info(hca, ...)		dev_info(&(hca)->pdev->dev, __VA_ARGS__)
#define mthca_warn_limited(hca, ...)	dev_warn_ratelimited(&(hca)->pdev->dev, __VA_ARGS__)

/* The state only advances. A restart makes a new struct mthca_hca. */
enum mthca_state {
	MTHCA_RUNNING,
	MTHCA_FENCED,		/* the driver no longer uses the registers, but DMA may go on */
	MTHCA_STOPPED,		/* DMA has stopped */
};

struct mthca_hca {
	struct pci_dev *pdev;
	struct pci_dev *bridge;		/* the one inside an MT23108, else NULL */
	u32 bridge_splits[2];		/* its registers that pci_save_state() leaves out */
	void __iomem *regs;		/* BAR 0 */
	void __iomem *error_buffer;	/* of catastrophic errors */
	unsigned int error_words;	/* 0 outside INIT_HCA, when it may hold anything */

	enum mthca_state state;
	bool defer_reset;		/* keep the chip's state after a catastrophic error */
	spinlock_t reboot_lock;		/* rebooting, and the write that starts a reset */
	bool rebooting;
	struct mutex cmd_mutex;		/* held for a whole firmware command, and to stop DMA */

	/* Set by the verbs layer: called before DMA is stopped, and queued after it */
	void (*revoke_user_uars)(struct mthca_hca *hca);
	struct work_struct flush_work;

	/* For the log */
	const char *step;		/* of bring-up or teardown, else NULL */
	bool undoing;			/* in teardown */
	char fw_version[MTHCA_VERSION_SIZE];	/* empty before QUERY_FW */
};

static inline bool mthca_is_halted(const struct mthca_hca *hca)
{
	return unlikely(READ_ONCE(hca->state) != MTHCA_RUNNING);
}

#endif
