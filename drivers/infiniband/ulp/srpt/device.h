/* SPDX-License-Identifier: GPL-2.0 */
/* The adapters that the target is attached to, and their ports */
#ifndef SRPT_DEVICE_H
#define SRPT_DEVICE_H

#include "cq.h"
#include "turn.h"

struct srpt_port {
	struct srpt_device *sdev;
	u32 num;
	__be64 guid;
	bool is_used;
	bool is_roce;			/* and not InfiniBand */

	/* Device management */
	struct ib_mad_agent *dm_agent;	/* NULL until it is registered */
	atomic_t dm_nr_sends;		/* responses that have not completed */
	struct delayed_work dm_retry_work;
	unsigned long dm_retry_delay;
};

struct srpt_device {
	struct list_head node;
	struct ib_device *ibdev;
	atomic_t users;			/* sessions, and changes of use_srq */
	struct workqueue_struct *release_wq;
	struct srpt_throttle throttle;
	struct srpt_cq_pool cqs;
	struct ib_pd *pd;
	u32 lkey;
	struct mutex mutex;		/* see common.h */
	struct srpt_srq *srq;		/* for new channels; NULL unless a port has use_srq */
	struct ib_cm_id *listener;	/* NULL if no port is InfiniBand */
	unsigned int nr_ports;
	struct srpt_port ports[] __counted_by(nr_ports);
};

static inline const char *srpt_dev_name(const struct srpt_device *sdev)
{
	return dev_name(&sdev->ibdev->dev);
}

void srpt_list_device(struct srpt_device *sdev);
void srpt_get_device(struct srpt_device *sdev);
void srpt_put_device(struct srpt_device *sdev);
int srpt_device_error(struct ib_device *ibdev, const char *step, int err);

int srpt_read_port_guid(struct srpt_port *port);
struct srpt_port *srpt_find_port(__be64 guid);
struct srpt_port *srpt_port_of(struct ib_device *ibdev, u32 num);
void srpt_log_bad_port_name(const char *name, const char *cause);

#endif
