// SPDX-License-Identifier: GPL-2.0
/* The commands that mlx4_core leaves to us: MAD_IFC, and those that only take a mailbox */

#include <linux/mlx4/cmd.h>

#include "../iba/attributes.h"
#include "sma.h"

#define MAD_IFC_SKIP_MKEY	BIT(0)
#define MAD_IFC_SKIP_BKEY	BIT(1)
#define MAD_IFC_HAS_SOURCE	BIT(2)
#define MAD_IFC_SLID		GENMASK(31, 16)

struct mlx4_ib_mad_box {
	struct ib_mad request;
	__be32 qpn;
	__be32 reserved1;
	__be32 source_qpn;
	__be32 address;
#define MAD_IFC_SL		GENMASK(31, 28)
#define MAD_IFC_HAS_GRH		BIT(23)
#define MAD_IFC_PATH_BITS	GENMASK(22, 16)
	__be32 pkey_index;
	__be32 reserved2[11];
	struct ib_grh grh;
};

static void mlx4_ib_describe_source(struct mlx4_ib_mad_box *box, const struct ib_wc *wc,
				    const struct ib_grh *grh)
{
	bool has_grh = grh && wc->wc_flags & IB_WC_GRH;

	box->qpn = cpu_to_be32(wc->qp->qp_num);
	box->source_qpn = cpu_to_be32(wc->src_qp);
	box->pkey_index = cpu_to_be32(wc->pkey_index);
	box->address = cpu_to_be32(FIELD_PREP(MAD_IFC_SL, wc->sl) |
				   FIELD_PREP(MAD_IFC_HAS_GRH, has_grh) |
				   FIELD_PREP(MAD_IFC_PATH_BITS, wc->dlid_path_bits) | wc->slid);
	if (has_grh)
		box->grh = *grh;
}

/* @wc is NULL for a local query. mlx4_core logs a failure, with its status. */
int mlx4_ib_MAD_IFC(struct mlx4_ib_dev *dev, u32 port, int flags, const struct ib_wc *wc,
		    const struct ib_grh *grh, const void *request, void *response)
{
	struct mlx4_cmd_mailbox *in = mlx4_alloc_cmd_mailbox(dev->core);
	struct mlx4_cmd_mailbox *out = IS_ERR(in) ? in : mlx4_alloc_cmd_mailbox(dev->core);
	u8 op_modifier = (!wc || flags & IB_MAD_IGNORE_MKEY ? MAD_IFC_SKIP_MKEY : 0) |
			 (!wc || flags & IB_MAD_IGNORE_BKEY ? MAD_IFC_SKIP_BKEY : 0) |
			 (wc ? MAD_IFC_HAS_SOURCE : 0);
	int err = PTR_ERR_OR_ZERO(out);

	if (!err) {
		memcpy(in->buf, request, IB_MGMT_MAD_SIZE);
		if (wc)
			mlx4_ib_describe_source(in->buf, wc, grh);
		err = mlx4_cmd_box(dev->core, in->dma, out->dma,
				   port | FIELD_PREP(MAD_IFC_SLID, wc ? wc->slid : 0), op_modifier,
				   MLX4_CMD_MAD_IFC, MLX4_CMD_TIME_CLASS_C, MLX4_CMD_NATIVE);
		if (!err)
			memcpy(response, out->buf, IB_MGMT_MAD_SIZE);
		mlx4_free_cmd_mailbox(dev->core, out);
	}
	if (!IS_ERR(in))
		mlx4_free_cmd_mailbox(dev->core, in);
	return err;
}

/* Returns an error, or else the MAD's status. Unless that is 0, @data is all zeros. */
int mlx4_ib_try_sma_get(struct mlx4_ib_dev *dev, u32 port, __be16 attribute, u32 modifier,
			void *data)
{
	struct ib_smp smp;
	int err;

	iba_init_subn_get(&smp, attribute, modifier);
	err = mlx4_ib_MAD_IFC(dev, port, IB_MAD_IGNORE_ALL, NULL, NULL, &smp, &smp) ?:
	      be16_to_cpu(smp.status);
	memcpy_and_pad(data, IB_SMP_DATA_SIZE, smp.data, err ? 0 : IB_SMP_DATA_SIZE, 0);
	return err;
}

/* Reads the IB_SMP_DATA_SIZE bytes of a subnet management attribute. */
int mlx4_ib_sma_get(struct mlx4_ib_dev *dev, u32 port, __be16 attribute, u32 modifier, void *data)
{
	int status = mlx4_ib_try_sma_get(dev, port, attribute, modifier, data);

	if (status <= 0)
		return status;
	mlx4_ib_warn(dev, "port %u: SubnGet of attribute 0x%04x failed: MAD status 0x%04x\n", port,
		     be16_to_cpu(attribute), status);
	return -EIO;
}

int mlx4_ib_command_in(struct mlx4_ib_dev *dev, u16 opcode, u32 modifier, const void *in,
		       size_t size)
{
	struct mlx4_cmd_mailbox *mailbox = mlx4_alloc_cmd_mailbox(dev->core);
	int err;

	if (IS_ERR(mailbox))
		return PTR_ERR(mailbox);
	memcpy(mailbox->buf, in, size);
	err = mlx4_cmd(dev->core, mailbox->dma, modifier, 0, opcode, MLX4_CMD_TIME_CLASS_B,
		       MLX4_CMD_NATIVE);
	mlx4_free_cmd_mailbox(dev->core, mailbox);
	return err;
}
