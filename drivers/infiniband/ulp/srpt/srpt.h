/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The SRP target: a fabric of LIO, and a client of the InfiniBand core.
 *
 * Locks, outermost first:
 *   srpt_listener_mutex	the RDMA CM's listener
 *   srpt_mutex		the lists of adapters, targets, portal groups and
 *			channels, every setting, and the shared receive queues.
 *			A login holds it throughout, inside the connection
 *			manager's handler. So nobody waits for a channel to go,
 *			or destroys a connection, while holding it.
 *   srpt_peers_mutex	which initiators have yet to hear of their channel's end.
 *			Held only to send them that, never for LIO or a login.
 *   srpt_settings_lock	also held to change a setting or the list of targets,
 *			for readers that must not wait for a login.
 *   srpt_channel.lock	the channel's state, credits, statistics and send queue,
 *			and the state of its commands. Taken from interrupts, and
 *			never held across a call into LIO.
 */
#ifndef SRPT_H
#define SRPT_H

#undef pr_fmt
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/hashtable.h>
#include <linux/kobject.h>
#include <linux/mutex.h>
#include <linux/scatterlist.h>
#include <rdma/ib_verbs.h>
#include <target/target_core_base.h>
#include <target/target_core_fabric.h>

#include "iu.h"

/* Requests that an initiator may have outstanding on one channel */
#define SRPT_CREDITS		128
/* One more, so that a request without a credit arrives and can be dealt with */
#define SRPT_RECEIVES		(SRPT_CREDITS + 1)
/* Commands beyond the credits, for the time between a response and its completion */
#define SRPT_SPARE_COMMANDS	64
#define SRPT_COMMANDS		(SRPT_CREDITS + SRPT_SPARE_COMMANDS)
#define SRPT_TAG_HASH_BITS	7

/* Where Linux initiators put immediate data */
#define SRPT_USUAL_IMM_OFFSET	68

#define SRPT_MIN_SQ_SIZE	4
/* Commands wait for slots, and an adapter keeps no more than this in flight anyway. */
#define SRPT_USEFUL_SQ_SIZE	512
#define SRPT_DEFAULT_RDMA_SIZE	SZ_64K
#define SRPT_MAX_RDMA_READS	16
#define SRPT_RESPONSE_SIZE	(sizeof(struct srp_rsp) + TRANSPORT_SENSE_BUFFER)

/* What one call of ib_post_send() carries at most */
#define SRPT_BATCH_WRS		64
#define SRPT_BATCH_SGES		256

#define SRPT_BUFFER_ORDERS	(const_ilog2(SRPT_MAX_TRANSFER) - PAGE_SHIFT + 1)

#define SRPT_RNR_RETRY_FOREVER	7

/* An SRP port identifier */
#define SRPT_ID_SIZE		16
/* Any name of a port or an initiator, or an address, as text */
#define SRPT_NAME_SIZE		64

/* The last one starts at about 8 s. */
#define SRPT_LATENCY_BUCKETS	25
#define SRPT_NO_RESPONSE	(-1)

/* The files under attrib/ */
struct srpt_settings {
	u32 srp_max_rdma_size;
	u32 srp_max_rsp_size;
	u32 srp_sq_size;
	u32 use_srq;
};

/* The configuration of the port with this GUID, whether or not its adapter is present */
struct srpt_target {
	struct list_head node;
	__be64 guid;
	unsigned int nr_names;		/* its directories in configfs */
	struct list_head tpgs;
	struct srpt_settings settings;
	bool enabled;
};

struct srpt_tpg {
	struct se_portal_group se;
	struct list_head node;
	bool under_guid;		/* and not under the port's GID name */
};

struct srpt_port {
	struct srpt_device *sdev;
	u32 num;
	__be64 guid;
	bool is_roce;			/* and not InfiniBand */
	struct ib_mad_agent *discovery;
	atomic_t unsent_answers;	/* of that agent */
};

struct srpt_device {
	struct list_head node;
	struct ib_device *ibdev;
	struct ib_pd *pd;
	u32 lkey;
	struct srpt_srq *srq;		/* for new channels; NULL unless a port wants it */
	struct ib_cm_id *listener;	/* NULL if no port is InfiniBand */
	unsigned int nr_ports;
	struct srpt_port ports[] __counted_by(nr_ports);
};

/* The parts over which a request is scattered. Only the body is always there. */
enum srpt_part {
	SRPT_HEAD,	/* ends where immediate data starts, which block devices need aligned */
	SRPT_BODY,
	SRPT_TAIL,	/* keeps the body so small that a fragmented machine has room for it */
	SRPT_PARTS,
};

struct srpt_recv {
	struct list_head node;
	struct ib_cqe cqe;
	struct ib_recv_wr wr;
	struct ib_sge sge[SRPT_PARTS];
	void *part[SRPT_PARTS];
};

/* Receive buffers of one shape */
struct srpt_recv_pool {
	struct srpt_device *sdev;
	struct list_head buffers;
	unsigned int count;
	u32 part_size[SRPT_PARTS];
};

struct srpt_srq {
	struct ib_srq *ib;
	struct srpt_recv_pool pool;
	u32 size;
	unsigned int nr_channels;
};

enum srpt_cmd_state {
	SRPT_CMD_FREE,
	SRPT_CMD_EXECUTING,	/* LIO has it */
	SRPT_CMD_LOCATING,	/* its descriptor table is on the way from the initiator */
	SRPT_CMD_FETCHING,	/* its data is on the way from the initiator */
	SRPT_CMD_HELD,		/* a task management response that must not overtake */
	SRPT_CMD_ANSWERING,	/* its data and response are on the way to the initiator */
	SRPT_CMD_DONE,		/* waiting for LIO to let go */
};

/* How far the posting of a transfer has come */
struct srpt_cursor {
	u32 left;
	const struct srpt_descriptor *desc;
	struct scatterlist *table_page;	/* holds desc, if that is in a fetched table */
	u32 desc_offset;
	struct scatterlist *sg;
	u32 sg_offset;
};

struct srpt_buffer {
	struct list_head node;
	u8 order;
	bool is_pooled;
	bool is_stale;
	unsigned int nr_runs;
	struct scatterlist *runs;	/* its contiguous parts, as the adapter sees them */
	struct scatterlist *last;	/* of the pages that LIO was last given */
	struct scatterlist pages[];
};

struct srpt_cmd {
	struct se_cmd se;
	struct srpt_channel *ch;
	enum srpt_cmd_state state;
	struct list_head node;		/* while it is held, waiting or posted */
	struct srpt_cmd *next_free;
	struct srpt_cmd *follower;	/* came after it, in this use or an earlier one */
	struct hlist_node tag_node;	/* until the initiator may use its tag again */
	u64 tag;
	u64 serial;			/* order of arrival */
	u64 arrival;			/* by local_clock() */
	bool is_own_abort;		/* part of an ABORT TASK SET, and no request */
	bool submitted;			/* LIO counts references to it */
	bool let_go;			/* our reference went with its response */
	bool mapped;
	bool uses_spare;
	bool charged;			/* its data counts against max_data_mb */

	struct srpt_recv *recv;		/* holds the request until it is answered */
	struct srpt_transfer data;
	struct srpt_buffer *table;	/* while the data is mapped, if it has to be fetched */
	u32 moved;			/* bytes of data */
	struct scatterlist own_sg[2];	/* immediate data */
	struct srpt_buffer *buffer;	/* NULL if the data is immediate, or in LIO's pages */
	struct srpt_buffer *own_page;	/* kept from the first small transfer on */

	struct srpt_cursor cursor;
	struct srpt_cursor table_cursor;
	struct ib_cqe cqe;
	u32 sq_end;			/* sq_head after its last work request */

	struct srp_rsp *rsp;
	u64 rsp_dma;
	u32 rsp_len;
	u8 sense[TRANSPORT_SENSE_BUFFER];
};

enum srpt_channel_state {
	SRPT_CHANNEL_PREPARING,		/* it belongs to its login */
	SRPT_CHANNEL_CONNECTING,	/* nothing has been received yet */
	SRPT_CHANNEL_LIVE,
	SRPT_CHANNEL_CLOSING,		/* nothing more is posted */
};

struct srpt_stats {
	u64 answered;
	u64 aborted;
	u64 errors;
	u64 read_bytes;
	u64 written_bytes;
	u64 latency[SRPT_LATENCY_BUCKETS];	/* by the bits in the microseconds */
};

enum srp_task_mgmt_code {
	SRP_TSK_DONE = 0,
	SRP_TSK_NOT_SUPPORTED = 4,
	SRP_TSK_FAILED = 5,
};

struct srpt_channel {
	spinlock_t lock;		/* see the top of this file */
	enum srpt_channel_state state;
	struct ib_device *ibdev;
	struct ib_qp *qp;
	struct ib_cq *cq;
	u32 lkey;
	struct se_session *session;

	u32 credits;			/* held by the initiator */
	u32 credits_owed;		/* of commands aborted without a response */
	int spare;			/* of SRPT_SPARE_COMMANDS */
	u64 next_serial;
	struct srpt_cmd *commands;
	struct srpt_cmd *free;
	struct srpt_cmd *newest;
	struct list_head held;
	struct list_head waiting;	/* for room in the send queue, or for a follower */
	unsigned int nr_gathered;	/* of those that wait for a follower */
	struct list_head posted;
	unsigned int nr_own_aborts;
	atomic64_t data_held;
	struct list_head pool[SRPT_BUFFER_ORDERS];
	struct srpt_stats stats;

	u32 sq_size;
	u32 sq_head;			/* work requests posted, free-running */
	u32 sq_tail;			/* and known to be finished */
	u32 max_sge;
	struct ib_cqe unsignalled_cqe;
	struct ib_cqe marker_cqe;	/* frees slots in the middle of a transfer */
	u32 marker_end;
	bool marker_posted;
	u32 unsignalled;		/* responses since the last signalled request */
	u32 unsignalled_bytes;
	struct timer_list watchdog;	/* runs only while there is something to watch */
	bool is_watched;
	u32 watched_head;		/* sq_head and sq_tail at its last look */
	u32 watched_tail;

	struct srpt_srq *srq;
	struct srpt_recv_pool own_pool;
	u32 imm_offset;
	u32 max_iu_len;
	u32 max_rsp_len;

	struct list_head node;
	struct srpt_port *port;
	struct kobject kobj;
	u32 id;
	time64_t login_time;
	u8 initiator_id[SRPT_ID_SIZE];
	char peer_address[SRPT_NAME_SIZE];
	const struct srpt_transport *transport;
	void *conn;
	struct list_head peer_node;
	bool peer_confirmed;
	bool peer_told;
	const char *close_reason;
	bool failed;			/* the reason is a fault */
	struct work_struct release_work;
	struct ib_cqe drain_cqe;
	struct completion drained;
	struct completion last_wqe;

	DECLARE_HASHTABLE(tags, SRPT_TAG_HASH_BITS);
	struct ib_rdma_wr batch_wrs[SRPT_BATCH_WRS];
	struct ib_sge batch_sges[SRPT_BATCH_SGES];
};

/* What the target tells the initiator's connection manager */
struct srpt_acceptance {
	struct srp_login_rsp rsp;
	u32 receive_psn;
	u8 rdma_reads;
};

/**
 * struct srpt_transport - a connection manager, as the target sees it
 * @name: one word for targetcli
 * @qp_attr: fills in what the connection knows for a move to attr->qp_state. It
 *	keeps attr->rq_psn, unless it has a choice of its own.
 * @accept: answers a login. From here on, whatever it returns, the connection
 *	belongs to the channel and reports its end with srpt_peer_gone().
 * @reject: refuses a login
 * @heard_from_peer: the first request has arrived, perhaps before the handshake's end
 * @disconnect: tells the peer; returns 1 if an answer is due, 0 if none is, or an error
 * @destroy: frees the connection, and waits for its callbacks
 */
struct srpt_transport {
	const char *name;
	int (*qp_attr)(void *conn, struct ib_qp_attr *attr, int *mask);
	int (*accept)(struct srpt_channel *ch, const struct srpt_acceptance *terms);
	void (*reject)(void *conn, const struct srp_login_rej *rej);
	void (*heard_from_peer)(void *conn);
	int (*disconnect)(void *conn);
	void (*destroy)(void *conn);
};

struct srpt_login {
	const struct srpt_transport *transport;
	void *conn;
	struct ib_device *ibdev;
	u32 port_num;
	struct srpt_port *port;		/* srpt_login() looks it up */
	struct srp_login_req req;
	union ib_gid peer_gid;
	u8 peer_rdma_reads;
	char peer_address[SRPT_NAME_SIZE];
	char name_under_guid[SRPT_NAME_SIZE];	/* of its ACL, under a port's GUID name */
};

/* main.c */
extern struct mutex srpt_mutex;
extern unsigned int srpt_max_req_size;
extern unsigned int srpt_srq_size;
extern bool srpt_use_srq;
extern u64 srpt_service_guid;

/* quota.c */
extern unsigned int srpt_max_channels;
extern unsigned int srpt_max_initiator_channels;
void srpt_quota_init(void);
bool srpt_charge_data(struct srpt_cmd *cmd);
void srpt_uncharge_data(struct srpt_cmd *cmd);
bool srpt_charge_pool(u32 bytes);
void srpt_uncharge_pool(u32 bytes);

/* buffer.c */
void srpt_init_pool(struct srpt_channel *ch);
void srpt_take_buffer(struct srpt_cmd *cmd);
void srpt_lend_buffer(struct srpt_cmd *cmd);
void __srpt_sync_buffer(struct srpt_channel *ch, struct srpt_buffer *buffer, u32 len,
			bool for_device);
struct srpt_buffer *srpt_get_buffer(struct srpt_channel *ch, u32 len);
void srpt_put_buffer(struct srpt_channel *ch, struct srpt_buffer *buffer);
void srpt_add_to_pool(struct srpt_channel *ch, struct srpt_buffer *buffer);
bool srpt_age_pool(struct srpt_channel *ch, struct list_head *unused);
void srpt_free_buffers(struct srpt_channel *ch, struct list_head *buffers);
void srpt_empty_pool(struct srpt_channel *ch);

/* device.c */
extern struct ib_client srpt_client;
struct srpt_port *srpt_find_port(__be64 guid);
struct srpt_port *srpt_port_of(struct ib_device *ibdev, u32 num);
void srpt_refuse_port(const char *name, const char *cause);
void srpt_drop_srq(struct srpt_device *sdev);
int srpt_update_srq(struct srpt_device *sdev);

/* discovery.c */
int srpt_start_discovery(struct srpt_port *port);
void srpt_stop_discovery(struct srpt_port *port);

/* transport_ib.c */
int srpt_ib_listen(struct srpt_device *sdev);
void srpt_ib_stop_listening(struct srpt_device *sdev);

/* transport_rdma.c */
#ifdef SRPT_RDMA_CM
#define SRPT_HAS_RDMA_CM	true
extern struct configfs_attribute *srpt_discovery_attrs[];
const char *srpt_objection_to_port(struct ib_device *ibdev, u32 num);
int srpt_set_rdma_cm_port(u16 port);
#else
#define SRPT_HAS_RDMA_CM	false
#define srpt_discovery_attrs	NULL
static inline const char *srpt_objection_to_port(struct ib_device *ibdev, u32 num)
{
	return rdma_protocol_ib(ibdev, num) ? NULL : "is not InfiniBand";
}

static inline int srpt_set_rdma_cm_port(u16 port)
{
	return 0;
}
#endif

/* login.c */
int srpt_login(struct srpt_login *login);

/* names.c */
void srpt_spell_guid(char name[SRPT_NAME_SIZE], const void *guid);
void srpt_spell_id(char name[SRPT_NAME_SIZE], const void *id);
int srpt_parse_port_name(const char *name, union ib_gid *gid, bool *by_guid);
int srpt_check_acl_name(const char *name, bool under_guid);

/* acl.c */
extern struct configfs_attribute *srpt_acl_attrs[];
extern struct configfs_attribute *srpt_acl_auth_attrs[];
struct se_session *srpt_open_session(struct srpt_channel *ch, const struct srpt_login *login,
				     struct srpt_target *target);
bool srpt_find_acl_named_by_gid(const struct srpt_login *login, struct srpt_target *target,
				union ib_gid *gid);

/* sysfs.c */
extern const struct kobj_type srpt_channel_ktype;
int srpt_sysfs_init(void);
void srpt_sysfs_exit(void);
int srpt_show_channel(struct srpt_channel *ch);
void srpt_account(const struct srpt_cmd *cmd, int status, u64 now);

/* channel.c */
extern struct list_head srpt_channels;
int srpt_channels_init(void);
void srpt_channels_exit(void);
struct srpt_channel *srpt_alloc_channel(const struct srpt_login *login);
int srpt_create_queues(struct srpt_channel *ch, const struct srpt_settings *settings,
		       const char **step);
void srpt_free_channel(struct srpt_channel *ch);
void srpt_publish_channel(struct srpt_channel *ch);
void srpt_set_channel_state(struct srpt_channel *ch, enum srpt_channel_state state);
unsigned int srpt_count_channels(void);
unsigned int srpt_count_open_channels(__be64 port_guid, const u8 *initiator_id);
void srpt_step_failed(const struct srpt_channel *ch, const char *step, int err);
void srpt_fail_channel_locked(struct srpt_channel *ch, const char *reason);
void srpt_fail_channel(struct srpt_channel *ch, const char *reason);
void srpt_close_channel(struct srpt_channel *ch, const char *reason);
bool srpt_close_channels(__be64 port_guid, const u8 *initiator_id, const char *reason);
void srpt_close_session(struct se_session *session);
void srpt_wait_for_closed_channels(void);

/* disconnect.c */
int srpt_disconnect_init(void);
void srpt_disconnect_exit(void);
void srpt_peer_accepted(struct srpt_channel *ch);
void srpt_peer_confirmed(struct srpt_channel *ch);
void srpt_peer_gone(struct srpt_channel *ch);
void srpt_disconnect(struct srpt_channel *ch);
void srpt_destroy_connection(struct srpt_channel *ch);

/* recv.c */
struct srpt_srq *srpt_create_srq(struct srpt_device *sdev);
void srpt_destroy_srq_if_unused(struct srpt_srq *srq);
int srpt_post_receives(struct srpt_channel *ch);
unsigned int srpt_list_immediate_data(const struct srpt_recv *recv, u32 len,
				      struct scatterlist *sg);
void srpt_repost_chain(struct srpt_channel *ch, const struct ib_recv_wr *first);
void srpt_repost(struct srpt_channel *ch, struct srpt_recv *recv);
void srpt_release_receives(struct srpt_channel *ch);

/* command.c */
extern const u8 srpt_next_states[];
int srpt_alloc_commands(struct srpt_channel *ch);
void srpt_free_commands(struct srpt_channel *ch);
void srpt_handle_request(struct srpt_channel *ch, struct srpt_recv *recv, const struct srpt_iu *iu);
__cold void srpt_warn_of_state(const struct srpt_cmd *cmd, enum srpt_cmd_state state);
struct srpt_cmd *srpt_find_command(struct srpt_channel *ch, u64 tag);
void srpt_fetch_ended(struct srpt_cmd *cmd, bool ok);
void srpt_table_fetch_ended(struct srpt_cmd *cmd, bool ok);
void srpt_forget_request(struct srpt_cmd *cmd);
void srpt_retire(struct srpt_cmd *cmd);
void srpt_give_up(struct srpt_cmd *cmd);
int srpt_write_pending(struct se_cmd *se);
int srpt_queue_data_in(struct se_cmd *se);
int srpt_check_stop_free(struct se_cmd *se);
void srpt_release_cmd(struct se_cmd *se);

/* table.c */
bool srpt_prepare_table(struct srpt_cmd *cmd);
const char *srpt_adopt_table(struct srpt_cmd *cmd);
void srpt_free_table(struct srpt_cmd *cmd);

/* task.c */
void srpt_submit_task_mgmt(struct srpt_cmd *cmd, struct srp_tsk_mgmt *request);
bool srpt_would_overtake(const struct srpt_cmd *tmf);
void srpt_release_own_abort(struct srpt_cmd *abort);
void srpt_queue_tm_rsp(struct se_cmd *se);

/* response.c */
void srpt_send_what_is_ready(struct srpt_channel *ch);
void srpt_refuse_command(struct srpt_cmd *cmd);
void srpt_answer_busy(struct srpt_cmd *cmd);
void srpt_answer_task_mgmt(struct srpt_cmd *cmd, enum srp_task_mgmt_code code);
int srpt_queue_status(struct se_cmd *se);
void srpt_aborted_task(struct se_cmd *se);

/* send.c */
void srpt_init_send_queue(struct srpt_channel *ch, u32 slots);
void srpt_command_completed(struct ib_cq *cq, struct ib_wc *wc);
void srpt_post_waiting(struct srpt_channel *ch);
void srpt_watch(struct srpt_channel *ch);
void srpt_abandon_sends(struct srpt_channel *ch);

/* configfs.c */
extern const struct target_core_fabric_ops srpt_fabric_ops;
struct srpt_target *srpt_find_target(__be64 guid);
struct srpt_settings srpt_port_settings(__be64 guid);
int srpt_parse_setting(const char *name, const char *text, u32 min, u32 max, u32 *value);

static inline struct srpt_cmd *to_srpt_cmd(struct se_cmd *se)
{
	return container_of(se, struct srpt_cmd, se);
}

static inline void srpt_set_state(struct srpt_cmd *cmd, enum srpt_cmd_state state)
{
	lockdep_assert_held(&cmd->ch->lock);
	if (unlikely(!(srpt_next_states[cmd->state] & BIT(state))))
		srpt_warn_of_state(cmd, state);
	cmd->state = state;
}

/* srpt_post_waiting() must follow. */
static inline void srpt_enqueue(struct srpt_cmd *cmd, enum srpt_cmd_state state)
{
	srpt_set_state(cmd, state);
	list_add_tail(&cmd->node, &cmd->ch->waiting);
}

/* False on most machines. A software device has no DMA at all. */
static inline bool srpt_needs_sync(const struct srpt_channel *ch)
{
	const struct device *dev = ch->ibdev->dma_device;

	return unlikely(dev && dma_dev_need_sync(dev));
}

/* Hands the first @len bytes to the adapter, or takes them back. */
static inline void srpt_sync_buffer(struct srpt_channel *ch, struct srpt_buffer *buffer, u32 len,
				    bool for_device)
{
	if (srpt_needs_sync(ch))
		__srpt_sync_buffer(ch, buffer, len, for_device);
}

/* The memory that a command may need besides its own buffer */
static inline u32 srpt_footprint(const struct srpt_cmd *cmd)
{
	return (cmd->buffer ? 0 : cmd->data.len) + cmd->data.table_len;
}

static inline const char *srpt_dev_name(const struct srpt_device *sdev)
{
	return dev_name(&sdev->ibdev->dev);
}

/* Starts a line with the channel's adapter and port. */
#define srpt_log(print, ch, fmt, ...) do {						\
	const struct srpt_port *__port = (ch)->port;					\
											\
	print("%s port %u: " fmt, srpt_dev_name(__port->sdev), __port->num, __VA_ARGS__);	\
} while (0)

#endif
