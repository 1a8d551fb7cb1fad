// SPDX-License-Identifier: GPL-2.0
/* Protection domains. A PD is only a number, which the adapter compares. */

#include "pd.h"
#include "ucontext.h"

int mlx4_ib_alloc_pd(struct ib_pd *ibpd, struct ib_udata *udata)
{
	struct mlx4_ib_dev *dev = to_mlx4_dev(ibpd->device);
	struct mlx4_ib_pd *pd = to_mlx4_pd(ibpd);
	int err;

	pd->is_user = udata;
	err = mlx4_ib_charge(dev, pd->is_user, MLX4_IB_PDS, 1);
	if (err)
		return err;
	err = mlx4_pd_alloc(dev->core, &pd->pdn);
	if (err) {
		mlx4_ib_uncharge(dev, pd->is_user, MLX4_IB_PDS, 1);
		return err;
	}

	err = udata ? ib_copy_to_udata(udata, &pd->pdn, sizeof(pd->pdn)) : 0;
	if (err)
		mlx4_ib_dealloc_pd(ibpd, udata);
	return err;
}

int mlx4_ib_dealloc_pd(struct ib_pd *ibpd, struct ib_udata *udata)
{
	struct mlx4_ib_dev *dev = to_mlx4_dev(ibpd->device);
	struct mlx4_ib_pd *pd = to_mlx4_pd(ibpd);

	mlx4_pd_free(dev->core, pd->pdn);
	mlx4_ib_uncharge(dev, pd->is_user, MLX4_IB_PDS, 1);
	return 0;
}
