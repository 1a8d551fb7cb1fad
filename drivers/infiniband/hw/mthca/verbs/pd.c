// SPDX-License-Identifier: GPL-2.0
/* Protection domains. A PD is only a number, which the adapter compares. */

#include "../dev.h"
#include "pd.h"
#include "ucontext.h"

static int mthca_alloc_pdn(struct mthca_dev *dev, bool user, u32 *pdn)
{
	u32 first = mthca_first_allowed(user, dev->limits.reserved_pds, MTHCA_NUM_PDS);
	int id = ida_alloc_range(&dev->pds, first, MTHCA_NUM_PDS - 1, GFP_KERNEL);

	if (id == -ENOSPC && user)
		mthca_warn_limited(&dev->hca,
				   "processes have used up their share of its %d protection domains\n",
				   MTHCA_NUM_PDS);
	else if (id == -ENOSPC)
		mthca_warn_limited(&dev->hca, "all %d protection domains are in use\n",
				   MTHCA_NUM_PDS);
	if (id < 0)
		return -ENOMEM;
	*pdn = id;
	return 0;
}

int mthca_alloc_pd(struct ib_pd *ibpd, struct ib_udata *udata)
{
	struct mthca_dev *dev = to_mthca_dev(ibpd->device);
	struct mthca_pd *pd = to_mthca_pd(ibpd);
	int err;

	pd->ucontext = mthca_udata_ucontext(udata);
	err = mthca_alloc_pdn(dev, pd->ucontext, &pd->pdn);
	if (err || !udata)
		return err;
	err = ib_copy_to_udata(udata, &pd->pdn, sizeof(pd->pdn));
	if (err)
		ida_free(&dev->pds, pd->pdn);
	return err;
}

int mthca_dealloc_pd(struct ib_pd *ibpd, struct ib_udata *udata)
{
	struct mthca_pd *pd = to_mthca_pd(ibpd);

	if (!pd->ucontext || pd->pdn != READ_ONCE(pd->ucontext->cq_pdn))
		ida_free(&to_mthca_dev(ibpd->device)->pds, pd->pdn);
	return 0;
}

int mthca_pds_init(struct mthca_dev *dev)
{
	ida_init(&dev->pds);
	return mthca_alloc_pdn(dev, false, &dev->driver_pdn);
}

void mthca_pds_exit(struct mthca_dev *dev)
{
	ida_destroy(&dev->pds);
}
