// SPDX-License-Identifier: GPL-2.0
/* Local queries to the firmware's subnet management agent (SMA) */

#include "../dev.h"
#include "../fw/commands.h"
#include "sma.h"

/* Reads the IB_SMP_DATA_SIZE bytes of a subnet management attribute. */
int mthca_sma_get(struct mthca_dev *dev, u32 port, __be16 attribute, u32 modifier, void *data)
{
	struct ib_smp smp = {
		.base_version = IB_MGMT_BASE_VERSION,
		.mgmt_class = IB_MGMT_CLASS_SUBN_LID_ROUTED,
		.class_version = 1,
		.method = IB_MGMT_METHOD_GET,
		.attr_id = attribute,
		.attr_mod = cpu_to_be32(modifier),
	};
	int err;

	err = mthca_MAD_IFC(&dev->hcr, port, IB_MAD_IGNORE_ALL, NULL, NULL, &smp, &smp);
	if (err)
		return err;
	if (smp.status) {
		mthca_warn_limited(&dev->hca,
				   "port %u: SubnGet of attribute 0x%04x failed: MAD status 0x%04x\n",
				   port, be16_to_cpu(attribute), be16_to_cpu(smp.status));
		return -EIO;
	}
	memcpy(data, smp.data, sizeof(smp.data));
	return 0;
}
