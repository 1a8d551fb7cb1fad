/* SPDX-License-Identifier: GPL-2.0 */
/* Address vectors. */
#ifndef HCASIM_COMMON_AV_H
#define HCASIM_COMMON_AV_H

#include "transport/qp.h"

#define AV_SIZE 32

enum {
	AV_PORT	= FIELD(0x00, 25, 24),
	AV_PD	= FIELD(0x00, 23, 0),
};

/* Takes a UD address vector, or an address path of a QP context. */
void av_decode(struct address_vector *av, const u8 *path);
enum wc_status av_decode_for_send(const struct qp *qp, struct address_vector *av, const u8 *raw);

#endif
