// SPDX-License-Identifier: GPL-2.0
/* The fields that a UD address vector and a QP context's address path have in common. */
#include <string.h>

#include "av.h"
#include "state.h"

enum {
	PATH_HAS_GRH	= FLAG(0x04, 23),
	PATH_BITS	= FIELD(0x04, 22, 16),
	PATH_DLID	= FIELD(0x04, 15, 0),
	PATH_GID_INDEX	= FIELD(0x08, 21, 16),
	PATH_HOP_LIMIT	= FIELD(0x08, 7, 0),
	PATH_SL		= FIELD(0x0c, 31, 28),
	PATH_CLASS_FLOW	= FIELD(0x0c, 27, 0),
	PATH_DGID	= 0x10,
};

void av_decode(struct address_vector *av, const u8 *path)
{
	*av = (struct address_vector) {
		.dlid = get(path, PATH_DLID),
		.sl = get(path, PATH_SL),
		.src_path_bits = get(path, PATH_BITS),
		.has_grh = get(path, PATH_HAS_GRH),
		.sgid_index = get(path, PATH_GID_INDEX),
		.hop_limit = get(path, PATH_HOP_LIMIT),
		.class_flow = get(path, PATH_CLASS_FLOW),
	};
	memcpy(av->dgid, path + PATH_DGID, GID_SIZE);
}

enum wc_status av_decode_for_send(const struct qp *qp, struct address_vector *av, const u8 *raw)
{
	if (get(raw, AV_PD) != qp->attr.pd ||
	    (init_state(qp->hca)->check_av_port && get(raw, AV_PORT) != qp->attr.port->number))
		return WC_LOC_QP_OP_ERR;
	av_decode(av, raw);
	return WC_SUCCESS;
}
