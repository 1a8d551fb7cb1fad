/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What the files of the core share.
 *
 * Locks, outermost first:
 *   ib_device.clients_mutex	held while a client attaches or detaches
 *   ib_device.handlers_rwsem	the event handlers; read-held while they run
 *   ib_registry_mutex		the lists of devices and clients
 *   ib_directory_rwsem		what netlink can find, and the names of devices
 *   ib_device.events_lock, ib_device.objects_lock, ib_core_port.lock
 *				innermost, and taken from interrupts
 *
 * All adapters share the registry and the directory, so neither lock is held
 * across a call to a client, or one that may wait for firmware.
 * Readers in debugfs take no mutex, so that they can show who is stuck.
 */
#ifndef IB_CORE_H
#define IB_CORE_H

#include <linux/seqlock.h>
#include <rdma/ib_verbs.h>

#define ib_err(device, ...)	dev_err(&(device)->dev, __VA_ARGS__)
#define ib_warn(device, ...)	dev_warn_ratelimited(&(device)->dev, __VA_ARGS__)
#define ib_notice(device, ...)	dev_notice_ratelimited(&(device)->dev, __VA_ARGS__)

/* When to repeat what a living adapter has refused, if no caller can be told */
#define IB_RETRY_DELAY	HZ
/* For a client that cannot attach, the delay doubles up to this. */
#define IB_MAX_ATTACH_PAUSE	(64 * HZ)

struct ib_core_port {
	struct ib_device *device;
	u32 num;
	struct ib_port_immutable tables;
	unsigned long pending_events;

	seqlock_t lock;			/* attr and gids */
	struct ib_port_attr attr;
	union ib_gid *gids;
	u16 *pkeys;

	struct kobject *dir;
	struct mad_port *mad;
};

enum ib_attach_state {
	IB_ATTACHING,
	IB_ATTACHED,
	IB_DECLINED,
	IB_ATTACH_FAILED,
	IB_DETACHING,
};

/*
 * What became of a client on a device. It is in ib_device.attachments from just
 * before add() until either of the two is unregistered.
 */
struct ib_attachment {
	const struct ib_client *client;
	void *data;
	/* Written under the lock of the xarray */
	enum ib_attach_state state;
	int err;		/* of the last add() that has returned */
};

static inline struct ib_core_port *ib_port(struct ib_device *device, u32 num)
{
	return rdma_is_port_valid(device, num) ? &device->ports[num - 1] : NULL;
}

static inline struct ib_core_port *ib_ports_end(struct ib_device *device)
{
	return device->ports + device->phys_port_cnt;
}

/* Destroying something that is in use is a bug of the caller's, but must do no harm. */
static inline bool ib_in_use(struct ib_device *device, const char *what, const atomic_t *usecnt)
{
	int users = atomic_read(usecnt);

	if (users)
		ib_err(device, "refused to destroy a %s that has %d users\n", what, users);
	return users;
}

/* main.c */
extern struct workqueue_struct *ib_completion_wq;
extern struct workqueue_struct *ib_unbound_wq;

/* client.c */
void ib_init_attachments(struct ib_device *device);
int ib_attach_clients(struct ib_device *device);
void ib_detach_clients(struct ib_device *device);
const char *ib_attach_state_name(enum ib_attach_state state);

/* object.c */
void ib_init_objects(struct ib_device *device);
void ib_add_object(struct ib_device *device, struct ib_object *object, enum ib_object_kind kind,
		   const char *owner);
void ib_remove_object(struct ib_device *device, struct ib_object *object);
void ib_walk_objects(struct ib_device *device,
		     void (*visit)(const struct ib_object *object, void *context),
		     void (*pause)(void *context), void *context);

/* debugfs.c */
void ib_init_debugfs(void);
void ib_exit_debugfs(void);
int ib_add_to_debugfs(struct ib_device *device);
void ib_rename_in_debugfs(struct ib_device *device);
void ib_remove_from_debugfs(struct ib_device *device);

/* port.c */
int ib_create_ports(struct ib_device *device);
void ib_destroy_ports(struct ib_device *device);
int ib_refresh_port(struct ib_core_port *port, bool gids, bool pkeys);

/* event.c */
void ib_init_events(struct ib_device *device);
int ib_open_events(struct ib_device *device);
void ib_close_events(struct ib_device *device);
void ib_reread_port(struct ib_core_port *port);

/* sysfs.c */
extern const struct attribute_group ib_device_group;
int ib_add_port_dirs(struct ib_device *device);
void ib_remove_port_dirs(struct ib_device *device);

/* counters.c; a counter is named by its first bit in the PortCounters attribute, and its width */
#define IB_COUNTER(byte, bit, width)	((8 * (byte) + (bit)) << 8 | (width))
int ib_read_counter(struct ib_core_port *port, int which, u32 *value);

/* directory.c */
extern struct rw_semaphore ib_directory_rwsem;
int ib_list_device(struct ib_device *device);
void ib_unlist_device(struct ib_device *device);
struct ib_device *ib_get_listed(unsigned long first, unsigned long last);
void ib_put_listed(struct ib_device *device);
bool ib_name_is_taken(const char *name);
int ib_rename_device(struct ib_device *device, const char *name);

/* user/netlink.c */
int ib_init_netlink(void);
void ib_exit_netlink(void);

/* device.c */
extern const struct class ib_class;

/* qp.c */
bool ib_try_get_qp(struct ib_qp *qp);
void ib_put_qp(struct ib_qp *qp);

/* cq.c */
struct ib_cq *ib_alloc_cq_on(struct ib_device *device, void *context, int nr_cqe, int comp_vector,
			     struct workqueue_struct *wq, const char *owner);
void ib_catch_up_cq(struct ib_cq *cq);

/* mad/port.c */
int ib_open_mad_ports(struct ib_device *device);
void ib_close_mad_ports(struct ib_device *device);

#endif
