// SPDX-License-Identifier: GPL-2.0
/* Interrupts: the most that a test shows to work, from a vector per CPU down to the INTx line */

#include <linux/interrupt.h>

#include "mthca.h"

#define MTHCA_IRQ_TEST_SECONDS	2

/* Arming a queue that still has entries interrupts at once, so none is stranded. */
static irqreturn_t mthca_msix_interrupt(int irq, void *data)
{
	struct mthca_eq *eq = data;

	if (mthca_is_halted(eq->dev))
		return IRQ_HANDLED;
	mthca_poll_eq(eq);
	eq->dev->gen->arm_eqs(eq->dev, BIT(eq->number));
	return IRQ_HANDLED;
}

/* Releases the line, and then looks at every queue that may have raised it. */
static irqreturn_t mthca_intx_interrupt(int irq, void *data)
{
	struct mthca_dev *dev = container_of(data, struct mthca_dev, eqs[0]);
	bool ours = false;
	u32 causes, seen = 0;

	if (mthca_is_halted(dev))
		return IRQ_NONE;
	iowrite32be(BIT(dev->intx_pin % 32),
		    dev->fw.clear_interrupt + (dev->intx_pin < 32 ? sizeof(u32) : 0));
	causes = dev->gen->take_causes(dev);
	for (int i = 0; i < MTHCA_MIN_EQS; i++) {
		if (!(causes & BIT(dev->eqs[i].number)))
			continue;
		ours |= mthca_poll_eq(&dev->eqs[i]);
		seen |= BIT(dev->eqs[i].number);
	}
	dev->gen->arm_eqs(dev, seen);
	return IRQ_RETVAL(ours);
}

static int vector_count(const struct mthca_dev *dev)
{
	return dev->msix ? dev->nr_eqs : 1;
}

static void free_handlers(struct mthca_dev *dev, int count)
{
	while (count--) {
		irq_update_affinity_hint(dev->eqs[count].irq, NULL);
		free_irq(dev->eqs[count].irq, &dev->eqs[count]);
	}
}

static void name_irq(struct mthca_dev *dev, int role)
{
	static const char *const suffixes[MTHCA_MIN_EQS] = { "-comp", "-async", "-cmd" };
	struct mthca_eq *eq = &dev->eqs[role];

	if (role < MTHCA_MIN_EQS)
		snprintf(eq->irq_name, sizeof(eq->irq_name), "ib_mthca%s@pci:%s",
			 dev->msix ? suffixes[role] : "", pci_name(dev->pdev));
	else
		snprintf(eq->irq_name, sizeof(eq->irq_name), "ib_mthca-comp%d@pci:%s",
			 role - MTHCA_MIN_EQS + 1, pci_name(dev->pdev));
}

/* Not managed by the kernel, which would silence a vector whose CPU goes offline */
static void spread_vectors(struct mthca_dev *dev)
{
	for (unsigned int i = 0; i < mthca_completion_vectors(dev); i++) {
		unsigned int cpu = cpumask_local_spread(i, dev_to_node(&dev->pdev->dev));

		irq_set_affinity_and_hint(mthca_completion_eq(dev, i)->irq, cpumask_of(cpu));
	}
}

static int request_handlers(struct mthca_dev *dev)
{
	for (int i = 0; i < vector_count(dev); i++) {
		struct mthca_eq *eq = &dev->eqs[i];
		int err;

		name_irq(dev, i);
		eq->irq = pci_irq_vector(dev->pdev, i);
		err = request_irq(eq->irq, dev->msix ? mthca_msix_interrupt : mthca_intx_interrupt,
				  dev->msix ? 0 : IRQF_SHARED, eq->irq_name, eq);
		if (err) {
			free_handlers(dev, i);
			return err;
		}
	}
	if (dev->nr_eqs > MTHCA_MIN_EQS)
		spread_vectors(dev);
	return 0;
}

static int test_delivery(struct mthca_dev *dev)
{
	mthca_cmd_use_events(dev, true);
	return mthca_cmd(dev, MTHCA_CMD(NOP, .modifier = NOP_AT_ONCE,
					.probe_timeout = MTHCA_IRQ_TEST_SECONDS));
}

static int test_vector(struct mthca_dev *dev, unsigned int role)
{
	mthca_cmd_use_events(dev, false);
	return mthca_route_commands(dev, role) ?: test_delivery(dev);
}

/* No known driver uses more than three vectors, so each further one must prove itself. */
static int test_vectors(struct mthca_dev *dev)
{
	int err = 0;

	if (dev->nr_eqs == MTHCA_MIN_EQS)
		return test_delivery(dev);
	for (unsigned int role = MTHCA_MIN_EQS; !err && role < dev->nr_eqs; role++)
		err = test_vector(dev, role);
	return err ?: test_vector(dev, MTHCA_EQ_COMMAND);
}

/* Returns -ENOSPC if the platform refuses this kind, -ETIMEDOUT if it never delivers it. */
static int try_interrupts(struct mthca_dev *dev, bool msix, unsigned int most_eqs)
{
	int err, granted;

	dev->msix = msix;
	granted = msix ? pci_alloc_irq_vectors(dev->pdev, MTHCA_MIN_EQS, most_eqs, PCI_IRQ_MSIX) :
			 pci_alloc_irq_vectors(dev->pdev, 1, 1, PCI_IRQ_INTX);
	dev->nr_eqs = max(granted, MTHCA_MIN_EQS);
	if (granted < 0)
		return -ENOSPC;

	err = mthca_create_eqs(dev);
	if (err)
		goto free_vectors;
	err = request_handlers(dev);
	if (err)
		goto destroy_eqs;

	err = test_vectors(dev);
	if (err)
		mthca_stop_interrupts(dev);
	return err;

destroy_eqs:
	mthca_destroy_eqs(dev);
free_vectors:
	pci_free_irq_vectors(dev->pdev);
	return err;
}

static int try_msix(struct mthca_dev *dev)
{
	int err = try_interrupts(dev, true,
				 min(MTHCA_MIN_EQS - 1 + num_online_cpus(), mthca_most_eqs(dev)));

	if (err != -ETIMEDOUT || mthca_is_halted(dev) || dev->nr_eqs == MTHCA_MIN_EQS)
		return err;
	err = try_interrupts(dev, true, MTHCA_MIN_EQS);
	if (!err)
		mthca_warn(dev, "MSI-X vectors beyond three do not arrive; one CPU takes all completions\n");
	return err;
}

int mthca_start_interrupts(struct mthca_dev *dev)
{
	int err;

	if (mthca_params.msi_x) {
		err = try_msix(dev);
		if (mthca_is_halted(dev) || (err != -ENOSPC && err != -ETIMEDOUT))
			return err;
		mthca_warn(dev, "MSI-X %s; falling back to INTx\n",
			   err == -ENOSPC ? "is not available" : "interrupts do not arrive");
	}

	err = try_interrupts(dev, false, MTHCA_MIN_EQS);
	if (err == -ETIMEDOUT && !mthca_is_halted(dev))
		mthca_err(dev, "interrupts on line %u do not arrive; check the platform's routing\n",
			  dev->pdev->irq);
	return err;
}

/* Without a handler nobody would release the line, so it is masked first. */
void mthca_stop_interrupts(struct mthca_dev *dev)
{
	mthca_cmd_use_events(dev, false);
	if (!dev->msix)
		pci_intx(dev->pdev, 0);
	free_handlers(dev, vector_count(dev));
	mthca_destroy_eqs(dev);
	pci_free_irq_vectors(dev->pdev);
}

void mthca_synchronize_interrupts(struct mthca_dev *dev)
{
	for (int i = 0; i < vector_count(dev); i++)
		synchronize_irq(dev->eqs[i].irq);
	flush_work(&dev->flush_work);
}
