/* SPDX-License-Identifier: GPL-2.0 */
/* Address handles, and the encoding of addresses */
#ifndef MTHCA_VERBS_AH_H
#define MTHCA_VERBS_AH_H

#include <rdma/ib_verbs.h>

#include "../prm/av.h"

struct mthca_dev;

struct mthca_ah {
	struct ib_ah ib;
	struct mthca_path av;
	u8 sgid_index;
	u8 static_rate;
};

#define to_mthca_ah(ptr)	container_of(ptr, struct mthca_ah, ib)

int mthca_encode_path(struct mthca_dev *dev, struct mthca_path *path,
		      const struct rdma_ah_attr *attr, u32 port);
void mthca_decode_path(struct mthca_dev *dev, const struct mthca_path *path,
		       struct rdma_ah_attr *attr);
int mthca_create_ah(struct ib_ah *ibah, struct rdma_ah_init_attr *init, struct ib_udata *udata);
int mthca_query_ah(struct ib_ah *ibah, struct rdma_ah_attr *attr);
int mthca_destroy_ah(struct ib_ah *ibah, u32 flags);

#endif
