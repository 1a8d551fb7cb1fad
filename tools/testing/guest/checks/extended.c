// SPDX-License-Identifier: GPL-2.0
/* The extended framing of write(), which libibverbs uses only where it has no ioctl */

#include <rdma/ib_user_verbs.h>

#include "checks.h"

#define RESPONSE_WORDS	(sizeof(struct ib_uverbs_ex_create_qp_resp) / sizeof(uint64_t))
#define CREATE_QP	(IB_USER_VERBS_CMD_FLAG_EXTENDED | IB_USER_VERBS_EX_CMD_CREATE_QP)

CHECK(extended_create_qp)
{
	uint64_t response[RESPONSE_WORDS + 2];
	struct {
		struct ib_uverbs_cmd_hdr hdr;
		struct ib_uverbs_ex_cmd_hdr more;
		struct ib_uverbs_ex_create_qp request;
	} message = {
		.hdr = { CREATE_QP, sizeof(message.request) / sizeof(uint64_t), RESPONSE_WORDS },
		.more = { .response = (uintptr_t)response, .provider_out_words = 1 },
		.request = { .pd_handle = UINT32_MAX, .qp_type = IBV_QPT_RC, .create_flags = 1 },
	};
	struct rig rig;
	int fd;

	open_rig(&rig);
	fd = rig.context->cmd_fd;
	memset(response, 0xff, sizeof(response));
	REFUSED(write(fd, &message, sizeof(message)), EOPNOTSUPP);
	/* The provider's response follows the core's, and nothing beyond it is touched. */
	MUST(response[RESPONSE_WORDS] == 0 && response[RESPONSE_WORDS + 1] == UINT64_MAX);

	message.request.create_flags = 0;
	message.request.comp_mask = 1;
	REFUSED(write(fd, &message, sizeof(message)), EOPNOTSUPP);
	message.request.comp_mask = 0;
	REFUSED(write(fd, &message, sizeof(message)), EINVAL);

	message.hdr.out_words--;
	REFUSED(write(fd, &message, sizeof(message)), ENOSPC);
	/* The length is checked first, and this request has no data for the provider. */
	message.more.provider_in_words = 1;
	REFUSED(write(fd, &message, sizeof(message)), EINVAL);
	close_rig(&rig);
}
