// SPDX-License-Identifier: GPL-2.0
/* Local queries to the firmware's subnet management agent (SMA) */

#include "../../iba/attributes.h"
#include "../dev.h"
#include "../fw/commands.h"
#include "sma.h"

/* Returns an error, or else the MAD's status. Unless that is 0, @data is all zeros. */
static int mthca_subn_get(struct mthca_dev *dev, u32 port, __be16 attribute, u32 modifier,
			  void *data)
{
	struct ib_smp smp;
	int err;

	iba_init_subn_get(&smp, attribute, modifier);
	err = mthca_MAD_IFC(&dev->hcr, port, IB_MAD_IGNORE_ALL, NULL, NULL, &smp, &smp);
	if (err)
		return err;
	memcpy_and_pad(data, sizeof(smp.data), smp.data, smp.status ? 0 : sizeof(smp.data), 0);
	return be16_to_cpu(smp.status);
}

static void mthca_log_mad_status(struct mthca_dev *dev, u32 port, __be16 attribute, int status)
{
	mthca_warn_limited(&dev->hca,
			   "port %u: SubnGet of attribute 0x%04x failed: MAD status 0x%04x\n",
			   port, be16_to_cpu(attribute), status);
}

/* Reads the IB_SMP_DATA_SIZE bytes of a subnet management attribute. */
int mthca_sma_get(struct mthca_dev *dev, u32 port, __be16 attribute, u32 modifier, void *data)
{
	int status = mthca_subn_get(dev, port, attribute, modifier, data);

	if (status <= 0)
		return status;
	mthca_log_mad_status(dev, port, attribute, status);
	return -EIO;
}

/* A block that firmware refuses is empty. Before INIT_IB only the first is known to exist. */
int mthca_sma_get_block(struct mthca_dev *dev, u32 port, __be16 table, u32 block, void *data)
{
	int status = mthca_subn_get(dev, port, table, block, data);

	if (status > 0 && !block)
		mthca_log_mad_status(dev, port, table, status);
	return min(status, 0);
}
