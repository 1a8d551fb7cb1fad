// SPDX-License-Identifier: GPL-2.0
/* A port's counters of CM messages: a directory for each counter, and a file for each kind */

#include "device.h"
#include "sysfs.h"

/* In the order of their attribute IDs */
static const char *const cm_kind_names[CM_ATTRIBUTES] = {
	"req", "mra", "rej", "rep", "rtu", "dreq", "drep", "sidr_req", "sidr_rep", "lap", "apr",
};

static const char *const cm_counter_names[CM_COUNTERS] = {
	[CM_SENT] = "cm_tx_msgs", [CM_RESENT] = "cm_tx_retries",
	[CM_RECEIVED] = "cm_rx_msgs", [CM_DUPLICATES] = "cm_rx_duplicates",
};

static struct ib_port_attribute cm_files[CM_COUNTERS][CM_ATTRIBUTES];
static struct attribute *cm_attrs[CM_COUNTERS][CM_ATTRIBUTES + 1];
static struct attribute_group cm_groups[CM_COUNTERS];
const struct attribute_group *ib_cm_counter_groups[CM_COUNTERS + 1];

static ssize_t ib_cm_show_counter(struct ib_device *device, u32 port_num,
				  struct ib_port_attribute *file, char *buf)
{
	struct cm_device *cm = ib_get_client_data(device, &ib_cm_client);
	unsigned int index = file - &cm_files[0][0];
	atomic_long_t *counters;

	if (!cm)
		return -ENODEV;
	counters = cm->ports[port_num - 1].counters[index / CM_ATTRIBUTES];
	return sysfs_emit(buf, "%ld\n", atomic_long_read(&counters[index % CM_ATTRIBUTES]));
}

void __init ib_cm_init_counter_groups(void)
{
	for (int counter = 0; counter < CM_COUNTERS; counter++) {
		for (int kind = 0; kind < CM_ATTRIBUTES; kind++) {
			struct ib_port_attribute *file = &cm_files[counter][kind];

			file->attr.name = cm_kind_names[kind];
			file->attr.mode = 0444;
			file->show = ib_cm_show_counter;
			cm_attrs[counter][kind] = &file->attr;
		}
		cm_groups[counter].name = cm_counter_names[counter];
		cm_groups[counter].attrs = cm_attrs[counter];
		ib_cm_counter_groups[counter] = &cm_groups[counter];
	}
}
