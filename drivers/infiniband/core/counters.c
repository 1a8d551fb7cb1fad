// SPDX-License-Identifier: GPL-2.0
/* A port's counters, read from the adapter's performance management agent (PMA) */

#include <linux/unaligned.h>
#include <rdma/ib_mad.h>

#include "counters.h"

#define PMA_PORT_COUNTERS	cpu_to_be16(0x0012)
#define PMA_DATA		40	/* after the common MAD header */
#define PMA_PORT_SELECT		(PMA_DATA + 1)

int ib_read_counter(struct ib_core_port *port, int which, u32 *value)
{
	unsigned int first = which >> 8, width = which & 0xff;
	struct ib_mad response, request = {
		.mad_hdr = {
			.base_version = IB_MGMT_BASE_VERSION,
			.mgmt_class = IB_MGMT_CLASS_PERF_MGMT,
			.class_version = 1,
			.method = IB_MGMT_METHOD_GET,
			.attr_id = PMA_PORT_COUNTERS,
		},
		.data[PMA_PORT_SELECT] = port->num,
	};
	size_t size = sizeof(response);
	u16 pkey_index = 0;
	int result;

	result = port->device->ops.process_mad(port->device, IB_MAD_IGNORE_ALL, port->num, NULL,
					       NULL, &request, &response, &size, &pkey_index);
	if (!(result & IB_MAD_RESULT_REPLY) || response.mad_hdr.status)
		return -EIO;

	*value = get_unaligned_be32(response.data + PMA_DATA + first / 8) << first % 8;
	*value >>= 32 - width;
	return 0;
}
