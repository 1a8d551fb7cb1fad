/* SPDX-License-Identifier: GPL-2.0 */
/* A channel's statistics, under the names that sysfs shows */
#ifndef SRPT_STATS_H
#define SRPT_STATS_H

#include <linux/bitops.h>
#include <linux/dma-direction.h>
#include <linux/minmax.h>
#include <scsi/scsi_proto.h>

/* The last one starts at about 8 s. */
#define SRPT_LATENCY_BUCKETS	25

/* In place of the status of a command that ends without a response */
#define SRPT_NO_RESPONSE	(-1)

struct srpt_stats {
	u64 answered;
	u64 aborted;
	u64 errors;
	u64 read_bytes;
	u64 written_bytes;
	u64 latency[SRPT_LATENCY_BUCKETS];	/* indexed by fls64() of the microseconds */
};

static inline void srpt_stats_add(struct srpt_stats *stats, int status,
				  enum dma_data_direction dir, u32 bytes, u64 microseconds)
{
	if (status == SRPT_NO_RESPONSE) {
		stats->aborted++;
		return;
	}

	stats->answered++;
	stats->errors += status != SAM_STAT_GOOD;
	if (dir == DMA_TO_DEVICE)
		stats->written_bytes += bytes;
	else
		stats->read_bytes += bytes;
	stats->latency[min(fls64(microseconds), SRPT_LATENCY_BUCKETS - 1)]++;
}

#endif
