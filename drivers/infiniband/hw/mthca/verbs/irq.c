// SPDX-License-Identifier: GPL-2.0
/*
 * Interrupts. The driver uses the first that passes a test: an MSI-X vector for
 * each CPU, three MSI-X vectors, or INTx.
 */

#include <linux/interrupt.h>

#include "../dev.h"
#include "../fw/hcr.h"
#include "../params.h"
#include "eq_table.h"
#include "event.h"
#include "irq.h"
#include "irq_test.h"

/* Arming an EQ that has EQEs interrupts at once, so no event is missed. */
static irqreturn_t mthca_msix_interrupt(int irq, void *data)
{
	struct mthca_eq *eq = data;

	if (mthca_is_halted(&eq->dev->hca))
		return IRQ_HANDLED;
	mthca_poll_eq(eq);
	eq->dev->gen->arm_eqs(eq->dev, BIT(eq->eqn));
	return IRQ_HANDLED;
}

static void mthca_write_clr_int(struct mthca_dev *dev)
{
	iowrite32be(BIT(dev->intx_pin % 32),
		    dev->fw.clr_int + (dev->intx_pin < 32 ? sizeof(u32) : 0));
}

/* Works on a halted chip too. It may ignore INTx Disable, and would then hold a shared line. */
static void mthca_clear_intx(struct mthca_dev *dev)
{
	unsigned long flags;

	spin_lock_irqsave(&dev->hca.reboot_lock, flags);
	if (!READ_ONCE(dev->hca.rebooting))
		mthca_write_clr_int(dev);
	spin_unlock_irqrestore(&dev->hca.reboot_lock, flags);
}

/* Clears the interrupt first, and then polls every EQ that may have raised it. */
static irqreturn_t mthca_intx_interrupt(int irq, void *data)
{
	struct mthca_dev *dev = container_of(data, struct mthca_dev, eqs[0]);
	bool ours = false;
	u32 ecr, seen = 0;

	if (mthca_is_halted(&dev->hca)) {
		mthca_clear_intx(dev);
		return IRQ_NONE;
	}
	mthca_write_clr_int(dev);
	ecr = dev->gen->read_clear_ecr(dev);
	for (int i = 0; i < MTHCA_MIN_EQS; i++) {
		if (!(ecr & BIT(dev->eqs[i].eqn)))
			continue;
		ours |= mthca_poll_eq(&dev->eqs[i]);
		seen |= BIT(dev->eqs[i].eqn);
	}
	dev->gen->arm_eqs(dev, seen);
	return IRQ_RETVAL(ours);
}

static void mthca_free_irqs(struct mthca_dev *dev, int count)
{
	while (count--) {
		irq_update_affinity_hint(dev->eqs[count].irq, NULL);
		free_irq(dev->eqs[count].irq, &dev->eqs[count]);
	}
}

static void mthca_name_irq(struct mthca_dev *dev, int role)
{
	static const char *const suffixes[MTHCA_MIN_EQS] = { "-comp", "-async", "-cmd" };
	struct mthca_eq *eq = &dev->eqs[role];

	if (role < MTHCA_MIN_EQS)
		snprintf(eq->irq_name, sizeof(eq->irq_name), "ib_mthca%s@pci:%s",
			 dev->msix ? suffixes[role] : "", pci_name(dev->hca.pdev));
	else
		snprintf(eq->irq_name, sizeof(eq->irq_name), "ib_mthca-comp%d@pci:%s",
			 role - MTHCA_MIN_EQS + 1, pci_name(dev->hca.pdev));
}

/* These are not managed interrupts, which the kernel shuts down when their CPU goes offline. */
static void mthca_spread_irqs(struct mthca_dev *dev)
{
	for (unsigned int i = 0; i < mthca_completion_vectors(dev); i++) {
		unsigned int cpu = cpumask_local_spread(i, dev_to_node(&dev->hca.pdev->dev));

		irq_set_affinity_and_hint(mthca_completion_eq(dev, i)->irq, cpumask_of(cpu));
	}
}

static int mthca_request_irqs(struct mthca_dev *dev)
{
	for (int i = 0; i < mthca_irq_count(dev); i++) {
		struct mthca_eq *eq = &dev->eqs[i];
		int err;

		mthca_name_irq(dev, i);
		eq->irq = pci_irq_vector(dev->hca.pdev, i);
		err = request_irq(eq->irq, dev->msix ? mthca_msix_interrupt : mthca_intx_interrupt,
				  dev->msix ? 0 : IRQF_SHARED, eq->irq_name, eq);
		if (err) {
			mthca_free_irqs(dev, i);
			return err;
		}
	}
	if (dev->nr_eqs > MTHCA_MIN_EQS)
		mthca_spread_irqs(dev);
	return 0;
}

/* Whatever its context says, a new EQ is not known to be armed. */
static void mthca_arm_new_eqs(struct mthca_dev *dev)
{
	guard(rcu)();
	if (!mthca_is_halted(&dev->hca))
		dev->gen->arm_eqs(dev, GENMASK(dev->eqs[dev->nr_eqs - 1].eqn, dev->eqs[0].eqn));
}

/* Returns -ENOSPC if the platform refuses this kind, -ETIMEDOUT if it never delivers it. */
static int mthca_try_irqs(struct mthca_dev *dev, bool msix, unsigned int most_eqs)
{
	int err, granted;

	dev->msix = msix;
	granted = msix ? pci_alloc_irq_vectors(dev->hca.pdev, MTHCA_MIN_EQS, most_eqs,
					       PCI_IRQ_MSIX) :
			 pci_alloc_irq_vectors(dev->hca.pdev, 1, 1, PCI_IRQ_INTX);
	dev->nr_eqs = max(granted, MTHCA_MIN_EQS);
	if (granted < 0)
		return -ENOSPC;

	err = mthca_create_eqs(dev);
	if (err)
		goto free_vectors;
	err = mthca_request_irqs(dev);
	if (err)
		goto destroy_eqs;
	err = mthca_map_events(dev);
	if (err)
		goto free_irqs;

	mthca_arm_new_eqs(dev);
	mthca_hcr_use_events(&dev->hcr, true);
	err = mthca_test_irqs(dev);
	if (err)
		mthca_stop_irqs(dev);
	return err;

free_irqs:
	mthca_free_irqs(dev, mthca_irq_count(dev));
destroy_eqs:
	mthca_destroy_eqs(dev);
free_vectors:
	pci_free_irq_vectors(dev->hca.pdev);
	return err;
}

static int mthca_try_msix(struct mthca_dev *dev)
{
	int err = mthca_try_irqs(dev, true,
				 min(MTHCA_MIN_EQS - 1 + num_online_cpus(), mthca_max_eqs(dev)));
	bool lost = err == -ETIMEDOUT;

	if (!err || mthca_is_halted(&dev->hca) || dev->nr_eqs == MTHCA_MIN_EQS)
		return err;
	err = mthca_try_irqs(dev, true, MTHCA_MIN_EQS);
	if (!err && lost)
		mthca_warn(&dev->hca,
			   "MSI-X vectors beyond three do not arrive; one CPU takes all completions\n");
	else if (!err)
		mthca_warn(&dev->hca,
			   "MSI-X vectors beyond three cannot be set up; one CPU takes all completions\n");
	return err;
}

int mthca_start_irqs(struct mthca_dev *dev)
{
	int err;

	if (mthca_params.msi_x) {
		err = mthca_try_msix(dev);
		if (mthca_is_halted(&dev->hca) || (err != -ENOSPC && err != -ETIMEDOUT))
			return err;
		mthca_warn(&dev->hca, "MSI-X %s; falling back to INTx\n",
			   err == -ENOSPC ? "is not available" : "interrupts do not arrive");
	}

	err = mthca_try_irqs(dev, false, MTHCA_MIN_EQS);
	if (err == -ETIMEDOUT && !mthca_is_halted(&dev->hca))
		mthca_err(&dev->hca,
			  "interrupts on line %u do not arrive; check the platform's routing\n",
			  dev->hca.pdev->irq);
	return err;
}

/* Without events no EQ fires any more, but one may have fired too late for its handler. */
void mthca_stop_irqs(struct mthca_dev *dev)
{
	mthca_hcr_use_events(&dev->hcr, false);
	mthca_unmap_events(dev);
	mthca_free_irqs(dev, mthca_irq_count(dev));
	if (!dev->msix)
		mthca_clear_intx(dev);
	mthca_destroy_eqs(dev);
	pci_free_irq_vectors(dev->hca.pdev);
}
