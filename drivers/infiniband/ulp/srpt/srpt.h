/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The SRP target: a fabric of LIO, and a client of the InfiniBand core.
 *
 * Locks, outermost first. None is held while a backstore is waited for.
 *   srpt_listener_mutex	the RDMA CM's listener
 *   srpt_device.mutex	an adapter's shared receive queues. The only one that is
 *			held across a firmware command.
 *   srpt_mutex		the lists of adapters, targets, portal groups and channels
 *   srpt_peers_mutex	which initiators have yet to hear of their channel's end
 *   srpt_backstores_mutex	the list of backstores
 *   srpt_backstore.mutex	its LUN queues, nexuses and task management functions
 *   srpt_settings_lock	a setting, and a change to the list of targets
 *   srpt_channel.lock	the channel's state, credits, statistics, send queue and
 *			LUN queues, and the state of its commands. Taken from
 *			interrupts, and never held across a call into LIO.
 *   srpt_backstore.lock	its late writes
 *   srpt_recv_pool.lock	its list of buffers
 */
#ifndef SRPT_H
#define SRPT_H

#undef pr_fmt
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/hashtable.h>
#include <linux/kobject.h>
#include <linux/llist.h>
#include <linux/mutex.h>
#include <linux/scatterlist.h>
#include <rdma/ib_verbs.h>
#include <target/target_core_base.h>
#include <target/target_core_fabric.h>

#include "cdb.h"
#include "iu.h"

/* For completion handlers. Writing back, to make room, could wait for a stuck disk. */
#define SRPT_GFP		(GFP_NOIO | __GFP_RETRY_MAYFAIL | __GFP_NOWARN)

/* Requests that an initiator may have outstanding on one channel */
#define SRPT_CREDITS		128
/* One more, so that a request without a credit arrives and can be dealt with */
#define SRPT_RECEIVES		(SRPT_CREDITS + 1)
/* Commands beyond the credits, for the time between a response and its completion */
#define SRPT_SPARE_COMMANDS	64
#define SRPT_COMMANDS		(SRPT_CREDITS + SRPT_SPARE_COMMANDS)
#define SRPT_TAG_HASH_BITS	7
#define SRPT_QUEUE_HASH_BITS	4

/* Where Linux initiators put immediate data */
#define SRPT_USUAL_IMM_OFFSET	68

#define SRPT_MIN_SQ_SIZE	4
/* Commands wait for slots, and an adapter keeps no more than this in flight anyway. */
#define SRPT_USEFUL_SQ_SIZE	512
#define SRPT_DEFAULT_RDMA_SIZE	SZ_64K
#define SRPT_MAX_RDMA_READS	16
#define FIXED_SENSE_LEN		18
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

#define SRPT_STALLED_CAUSE	"the backstore is stalled, and holds most of the channel's credits"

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
};

struct srpt_tpg {
	struct se_portal_group se;
	struct list_head node;
	bool under_guid;		/* and not under the port's GID name */
	bool enabled;
};

struct srpt_acl {
	struct se_node_acl se;		/* LIO allocates this, and wants its own part first */
	atomic64_t data_held;
};

struct srpt_port {
	struct srpt_device *sdev;
	u32 num;
	__be64 guid;
	bool is_used;
	bool is_roce;			/* and not InfiniBand */
	struct ib_mad_agent *discovery;	/* NULL unless it runs */
	atomic_t unsent_answers;	/* of that agent */
	struct delayed_work discovery_work;
	unsigned long discovery_delay;
};

struct srpt_device {
	struct list_head node;
	struct ib_device *ibdev;
	atomic_t users;			/* channels, and changes of use_srq */
	struct workqueue_struct *release_wq;
	struct ib_pd *pd;
	u32 lkey;
	struct mutex mutex;		/* see the top of this file */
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
	struct srpt_recv_pool *pool;	/* NULL once it is unmapped, and its command's own */
	struct list_head node;
	struct ib_cqe cqe;
	struct ib_recv_wr wr;
	struct ib_sge sge[SRPT_PARTS];
	void *part[SRPT_PARTS];
	struct scatterlist pages[];	/* of its immediate data */
};

/* Receive buffers of one shape */
struct srpt_recv_pool {
	struct srpt_device *sdev;
	spinlock_t lock;		/* see the top of this file */
	struct list_head buffers;
	unsigned int count;
	u32 part_size[SRPT_PARTS];
};

struct srpt_srq {
	struct ib_srq *ib;
	struct srpt_recv_pool pool;
	u32 size;
	atomic_t nr_posted;
	unsigned int nr_channels;
};

/* One of LIO's devices */
struct srpt_backstore {
	struct list_head node;
	struct kref ref;
	u32 index;			/* LIO's */
	char *name;
	struct workqueue_struct *wq;	/* for its LUN queues */
	atomic64_t data_held;

	struct mutex mutex;		/* see the top of this file */
	struct list_head queues;
	struct list_head nexuses;
	struct list_head task_mgmt;
	u64 tmf_serial;
	bool is_resetting;
	bool is_stuck;
	struct work_struct work;
	struct delayed_work watch;

	spinlock_t lock;		/* see the top of this file */
	struct list_head late_writes;
};

/* An I_T_L nexus: what one ACL has in one backstore, over all its channels */
struct srpt_nexus {
	struct list_head node;
	struct srpt_acl *acl;
	unsigned int nr_queues;
	atomic64_t data_held;
	atomic_t nr_abandoned;
};

enum srpt_pace {
	SRPT_MOVING,
	SRPT_SUSPECT,	/* nothing has started or ended since the credits were last looked at */
	SRPT_STALLED,
};

struct srpt_lun_queue {
	struct hlist_node node;
	u32 index;			/* of its backstore */
	struct srpt_channel *ch;
	struct srpt_backstore *backstore;
	struct srpt_nexus *nexus;
	struct list_head backstore_node;
	struct work_struct work;

	struct list_head commands;	/* that have yet to run, in order */
	unsigned int nr_running;
	bool is_ramdisk;
	bool runs_ordered;
	bool is_blocked;		/* its next command is ready, but may not start */
	enum srpt_pace pace;
};

enum srpt_cmd_state {
	SRPT_CMD_FREE,
	SRPT_CMD_PREPARING,	/* a completion handler has it */
	SRPT_CMD_LOCATING,	/* its descriptor table is on the way from the initiator */
	SRPT_CMD_FETCHING,	/* its data is on the way from the initiator */
	SRPT_CMD_QUEUED,	/* ready for its backstore */
	SRPT_CMD_EXECUTING,	/* submitted to LIO */
	SRPT_CMD_HELD,		/* a task management function that has yet to be answered */
	SRPT_CMD_ANSWERING,	/* its data and response are on the way to the initiator */
	SRPT_CMD_DONE,		/* waiting for LIO to let go */
};

enum srpt_abort {
	SRPT_NOT_ABORTED,
	SRPT_ABORT_SILENTLY,
	SRPT_ABORT_WITH_STATUS,
};

struct srpt_task_mgmt {
	u8 function;
	bool has_task;		/* its own channel has a command with that tag */
	u64 task;
	u64 serial;		/* among those of its backstore */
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
	unsigned int nr_pages;
	bool is_pooled;
	bool is_mapped;
	bool is_stale;
	unsigned int nr_runs;
	struct scatterlist *runs;	/* its contiguous parts, as the adapter sees them */
	struct scatterlist *last;	/* of the pages that LIO was last given */
	struct scatterlist pages[];
};

struct srpt_cmd {
	struct_group(use,	/* cleared for each request */
		struct se_cmd se;
		u8 sense[TRANSPORT_SENSE_BUFFER];
		struct srpt_transfer data;
		struct srpt_cdb cdb;
		struct srpt_task_mgmt tmf;
		struct srpt_cursor cursor;
		struct srpt_lun_queue *queue;
		struct srpt_lun_queue *destination;	/* whose backstore has its extent */
		u64 tmf_serial;		/* of the first function that covers it, or 0 */
		u32 buffer_len;
		u32 in_transfer;	/* bytes of the buffer that are the adapter's */
		u32 moved;		/* bytes of data */
		u32 charge;		/* against max_data_mb */
		int task_attribute;
		enum srpt_abort abort;
		bool in_lio;		/* LIO has yet to let go of it */
		bool is_accepted;	/* it has passed the checks, and can be aborted */
		bool is_running;	/* in its backstore */
		bool was_seen_running;
		bool is_abandoned;	/* aborted while it was running */
		bool uses_spare;
	);

	struct srpt_channel *ch;
	enum srpt_cmd_state state;
	struct list_head channel_node;
	struct list_head node;		/* while it is held, waiting or posted */
	struct list_head queue_node;	/* in its LUN queue, or among the late writes */
	struct llist_node discard_node;
	struct srpt_cmd *next_free;
	struct srpt_cmd *follower;	/* came after it, in this use or an earlier one */
	struct hlist_node tag_node;	/* until the initiator may use its tag again */
	u64 tag;
	u64 lun;
	u64 serial;			/* order of arrival */
	u64 arrival;			/* by local_clock() */

	/* LIO's own, where lio.c has stepped in */
	sense_reason_t (*lio_execute)(struct se_cmd *se);
	sense_reason_t (*lio_compare)(struct se_cmd *se, bool success, int *is_final);

	struct srpt_recv *recv;		/* holds the request until it is answered */
	struct srpt_buffer *buffer;	/* NULL if there is no data, or it stays in the request */
	struct srpt_buffer *own_page;	/* kept from the first small transfer on */
	struct srpt_buffer *table;	/* if that has to be fetched */
	struct srpt_cursor table_cursor;
	struct ib_cqe cqe;
	u32 sq_end;			/* sq_head after its last work request */

	u32 rsp_len;
	struct srp_rsp *rsp;		/* in rsp_room */
	u64 rsp_dma;
	u8 rsp_room[SRPT_RESPONSE_SIZE] __aligned(MAX(ARCH_DMA_MINALIGN, L1_CACHE_BYTES));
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
	struct list_head commands;
	unsigned int nr_commands;
	unsigned int nr_lingering;	/* in state DONE */
	struct srpt_cmd *free;
	struct srpt_cmd *newest;
	struct list_head waiting;	/* for room in the send queue, or for a follower */
	unsigned int nr_gathered;	/* of those that wait for a follower */
	struct list_head posted;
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
	bool wants_marker;
	u32 unsignalled;		/* responses since the last signalled request */
	u32 unsignalled_bytes;
	struct timer_list watchdog;	/* runs only while there is something to watch */
	bool is_watched;
	u32 watched_head;		/* sq_head and sq_tail at its last look */
	u32 watched_tail;

	DECLARE_HASHTABLE(queues, SRPT_QUEUE_HASH_BITS);
	unsigned int nr_queues;
	struct timer_list credit_timer;

	/* What has to be done outside the lock */
	struct delayed_work upkeep;
	struct llist_head discarded;
	struct list_head unused_buffers;
	struct hlist_head retired_queues;

	struct srpt_srq *srq;
	struct srpt_recv_pool own_pool;
	u32 imm_offset;
	u32 max_iu_len;
	u32 max_rsp_len;

	struct list_head node;
	struct srpt_port *port;		/* like ibdev, only until it is released */
	struct srpt_tpg *tpg;
	struct srpt_target *target;
	struct kobject kobj;
	u64 birth;			/* order of creation */
	u32 id;
	time64_t login_time;
	u8 initiator_id[SRPT_ID_SIZE];
	u16 partition;
	char peer_address[SRPT_NAME_SIZE];
	const struct srpt_transport *transport;
	void *conn;
	struct list_head peer_node;
	bool peer_confirmed;
	bool peer_told;
	const char *close_reason;
	bool failed;			/* the reason is a fault */
	struct completion login_done;
	struct work_struct release_work;
	bool has_left_adapter;
	struct completion released;
	struct ib_cqe drain_cqe;
	struct completion drained;
	struct completion last_wqe;

	DECLARE_HASHTABLE(tags, SRPT_TAG_HASH_BITS);
	struct ib_rdma_wr batch_wrs[SRPT_BATCH_WRS];
	struct ib_sge batch_sges[SRPT_BATCH_SGES];
};

/* The channels that match every member that is set */
struct srpt_selector {
	const struct srpt_device *sdev;
	const struct srpt_target *target;
	const struct srpt_tpg *tpg;
	const struct srpt_port *port;
	const u8 *initiator_id;
	const u16 *partition;
	const struct srpt_channel *except;
};

struct srpt_census {
	unsigned int open;
	unsigned int closing;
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
	__be16 pkey;
	u8 peer_rdma_reads;
	char peer_address[SRPT_NAME_SIZE];
	char name_under_guid[SRPT_NAME_SIZE];	/* of its ACL, under a port's GUID name */
	char own_address[SRPT_NAME_SIZE];	/* the IP address that it called, if any */
};

/* main.c */
extern struct mutex srpt_mutex;
extern struct workqueue_struct *srpt_wq;
extern unsigned int srpt_max_req_size;
extern unsigned int srpt_srq_size;
extern bool srpt_use_srq;
extern u64 srpt_service_guid;

/* quota.c */
extern unsigned int srpt_max_channels;
extern unsigned int srpt_max_initiator_channels;
void srpt_quota_init(void);
const char *srpt_charge_data(struct srpt_cmd *cmd, u32 bytes);
void srpt_uncharge_data(struct srpt_cmd *cmd);
bool srpt_charge_pool(u32 bytes);
void srpt_uncharge_pool(u32 bytes);

/* buffer.c */
void srpt_init_pool(struct srpt_channel *ch);
bool srpt_take_buffer(struct srpt_cmd *cmd);
void __srpt_sync_buffer(struct srpt_channel *ch, struct srpt_buffer *buffer, u32 len,
			bool for_device);
struct srpt_buffer *srpt_get_buffer(struct srpt_channel *ch, u32 len);
void srpt_put_buffer(struct srpt_channel *ch, struct srpt_buffer *buffer);
void srpt_unmap_buffer(struct srpt_channel *ch, struct srpt_buffer *buffer);
void srpt_free_buffer(struct srpt_channel *ch, struct srpt_buffer *buffer);
bool srpt_age_pool(struct srpt_channel *ch);
void srpt_free_unused_buffers(struct srpt_channel *ch);

/* device.c */
extern struct ib_client srpt_client;
struct srpt_port *srpt_find_port(__be64 guid);
struct srpt_port *srpt_port_of(struct ib_device *ibdev, u32 num);
void srpt_get_device(struct srpt_device *sdev);
void srpt_put_device(struct srpt_device *sdev);
void srpt_refuse_port(const char *name, const char *cause);
void srpt_drop_srq(struct srpt_device *sdev);
int srpt_update_srq(__be64 guid);

/* discovery.c */
void srpt_start_discovery(struct srpt_port *port);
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
bool srpt_is_own_address(const char *name);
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

static inline bool srpt_is_own_address(const char *name)
{
	return false;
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
int srpt_open_session(struct srpt_channel *ch, const struct srpt_login *login);
struct srpt_tpg *srpt_find_acl(struct srpt_target *target, bool under_guid, const char *name);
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
void srpt_channels_exit(void);
struct srpt_channel *srpt_alloc_channel(const struct srpt_login *login, struct srpt_target *target);
int srpt_create_queues(struct srpt_channel *ch, const struct srpt_settings *settings,
		       const char **step);
bool srpt_publish_channel(struct srpt_channel *ch);
void srpt_unlist_channel(struct srpt_channel *ch);
void srpt_set_channel_state(struct srpt_channel *ch, enum srpt_channel_state state);
struct srpt_census srpt_count_channels(const struct srpt_selector *which);
void srpt_step_failed(const struct srpt_channel *ch, const char *step, int err);
void srpt_fail_channel_locked(struct srpt_channel *ch, const char *reason);
void srpt_fail_channel(struct srpt_channel *ch, const char *reason);
void srpt_close_channel(struct srpt_channel *ch, const char *reason);
void srpt_peer_disconnected(struct srpt_channel *ch, const char *if_idle);
bool srpt_close_channels(const struct srpt_selector *which, const char *reason);
void srpt_close_session(struct se_session *session);
void srpt_wait_for_closed_channels(const struct srpt_selector *which);

/* release.c */
void srpt_init_release(struct srpt_channel *ch);
void srpt_request_upkeep(struct srpt_channel *ch);
void srpt_release_refused_channel(struct srpt_channel *ch);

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
void srpt_init_receives(struct srpt_channel *ch);
unsigned int srpt_list_immediate_data(struct srpt_recv *recv, u32 len);
void srpt_copy_immediate_data(const struct srpt_recv *recv, struct scatterlist *to, u32 len);
void srpt_repost_chain(struct srpt_channel *ch, struct ib_recv_wr *first);
void srpt_repost(struct srpt_channel *ch, struct srpt_recv *recv);
void srpt_disown_receive(struct srpt_recv *recv);
void srpt_release_receives(struct srpt_channel *ch);

/* command_pool.c */
int srpt_commands_init(void);
void srpt_commands_exit(void);
int srpt_alloc_commands(struct srpt_channel *ch, gfp_t gfp);
void srpt_retire(struct srpt_cmd *cmd);
void srpt_drop(struct srpt_cmd *cmd);
void srpt_discard(struct srpt_cmd *cmd);
void srpt_command_released(struct srpt_cmd *cmd);
void srpt_unmap_commands(struct srpt_channel *ch);
bool srpt_free_commands(struct srpt_channel *ch);

/* command.c */
extern const u16 srpt_next_states[];
void srpt_handle_request(struct srpt_channel *ch, struct srpt_recv *recv, const struct srpt_iu *iu);
__cold void srpt_warn_of_state(const struct srpt_cmd *cmd, enum srpt_cmd_state state);
struct srpt_cmd *srpt_find_command(struct srpt_channel *ch, u64 tag);
void srpt_fetch_ended(struct srpt_cmd *cmd, enum srpt_cmd_state was);
__cold void srpt_log_refusal(const struct srpt_cmd *cmd, const char *cause);
__cold void srpt_turn_away_locked(struct srpt_cmd *cmd, const char *cause);
__cold void srpt_turn_away(struct srpt_cmd *cmd, const char *cause);
bool srpt_redirect(struct srpt_cmd *cmd, struct srpt_lun_queue *destination);

/* table.c */
bool srpt_prepare_table(struct srpt_cmd *cmd);
const char *srpt_adopt_table(struct srpt_cmd *cmd);

/* lun_queue.c */
void srpt_init_lun_queues(struct srpt_channel *ch);
struct srpt_lun_queue *srpt_get_lun_queue(struct srpt_channel *ch, struct se_device *dev);
void srpt_enter_lun_queue(struct srpt_cmd *cmd);
void srpt_leave_lun_queue(struct srpt_cmd *cmd);
bool srpt_start_in_handler(struct srpt_cmd *cmd);
void srpt_stop_running(struct srpt_cmd *cmd);
void srpt_resume_lun_queue(struct srpt_lun_queue *queue);
bool srpt_hoards_credits(const struct srpt_lun_queue *queue);
void srpt_retire_lun_queues(struct srpt_channel *ch);
void srpt_free_lun_queues(struct hlist_head *queues);

/* backstore.c */
bool srpt_join_backstore(struct srpt_lun_queue *queue, struct se_device *dev, struct srpt_acl *acl);
void srpt_leave_backstore(struct srpt_lun_queue *queue);
void srpt_watch_backstore(struct srpt_backstore *backstore);
void srpt_add_late_write(struct srpt_cmd *cmd);
void srpt_remove_late_write(struct srpt_cmd *cmd);
bool __srpt_meets_late_write(struct srpt_backstore *backstore, const struct srpt_extent *extent);

/* lio.c */
bool srpt_lio_prepare(struct srpt_cmd *cmd, struct srp_cmd *request);
bool srpt_lio_answers_at_once(const struct srpt_cmd *cmd);
bool srpt_lio_is_ramdisk(const struct se_device *dev);
bool srpt_lio_only_copies(const struct srpt_cmd *cmd);
void srpt_lio_set_buffer(struct srpt_cmd *cmd, struct scatterlist *pages, unsigned int count);
bool srpt_lio_check_data(struct srpt_cmd *cmd);
void srpt_lio_refuse_table(struct srpt_cmd *cmd, const char *cause);
void srpt_lio_discard(struct srpt_cmd *cmd);
void srpt_lio_submit(struct srpt_cmd *cmd);
bool srpt_lio_is_about_to_answer(const struct srpt_cmd *cmd);
void srpt_lio_disregard(struct srpt_cmd *cmd);
bool srpt_lio_reports_aborts(const struct srpt_cmd *cmd);
bool srpt_lio_reset(struct srpt_cmd *tmf);
struct srpt_lun_queue *srpt_lio_find_queue(struct srpt_channel *ch, u64 number);
unsigned int srpt_lio_count_luns(struct se_session *session);
char *srpt_lio_name_backstore(struct se_device *dev);
void srpt_lio_stop_session(struct se_session *session);
void srpt_lio_remove_session(struct se_session *session);
int srpt_write_pending(struct se_cmd *se);
int srpt_queue_data_in(struct se_cmd *se);
int srpt_queue_status(struct se_cmd *se);
void srpt_queue_tm_rsp(struct se_cmd *se);
void srpt_aborted_task(struct se_cmd *se);
int srpt_check_stop_free(struct se_cmd *se);
void srpt_release_cmd(struct se_cmd *se);

/* abort.c */
void srpt_abort(struct srpt_cmd *cmd, enum srpt_abort how);
void srpt_abort_all(struct srpt_channel *ch);
void srpt_end_aborted(struct srpt_cmd *cmd);
void srpt_abandoned_ended(struct srpt_cmd *cmd);
void srpt_command_preempted(struct srpt_cmd *cmd);

/* task.c */
void srpt_start_task_mgmt(struct srpt_cmd *tmf, const struct srp_tsk_mgmt *request);
void srpt_advance_task_mgmt(struct srpt_backstore *backstore);
void srpt_reset_done(struct srpt_cmd *tmf, bool ok);

/* response.c */
void srpt_respond(struct srpt_cmd *cmd, u8 status, const u8 *sense, u32 sense_len, u32 produced);
void srpt_conclude(struct srpt_cmd *cmd, u8 status, u32 sense_len, u32 produced);
void srpt_command_done(struct srpt_cmd *cmd, u8 status, u32 sense_len, u32 produced);
void srpt_refuse_unit(struct srpt_cmd *cmd);
void srpt_answer_task_mgmt(struct srpt_cmd *tmf, enum srp_task_mgmt_code code);

/* send.c */
void srpt_init_send_queue(struct srpt_channel *ch);
void srpt_command_completed(struct ib_cq *cq, struct ib_wc *wc);
void srpt_post_waiting(struct srpt_channel *ch);
void srpt_ask_for_completion(struct srpt_channel *ch);
void srpt_watch(struct srpt_channel *ch);
void srpt_abandon_sends(struct srpt_channel *ch);

/* configfs.c */
extern const struct target_core_fabric_ops srpt_fabric_ops;
struct srpt_target *srpt_find_target(__be64 guid);
struct srpt_settings srpt_port_settings(__be64 guid);
int srpt_parse_setting(const char *name, const char *text, u32 min, u32 max, u32 *value);

static inline struct srpt_acl *to_srpt_acl(struct se_node_acl *se)
{
	return container_of(se, struct srpt_acl, se);
}

static inline void srpt_set_state(struct srpt_cmd *cmd, enum srpt_cmd_state state)
{
	lockdep_assert_held(&cmd->ch->lock);
	if (unlikely(!(srpt_next_states[cmd->state] & BIT(state))))
		srpt_warn_of_state(cmd, state);
	cmd->state = state;
	if (unlikely(cmd->tmf_serial))
		queue_work(srpt_wq, &cmd->queue->backstore->work);
}

/* On this CPU, where it follows the completion handler without a wake-up */
static inline void srpt_run_lun_queue(struct srpt_lun_queue *queue)
{
	if (!work_pending(&queue->work))
		queue_work(queue->backstore->wq, &queue->work);
}

static inline bool srpt_meets_late_write(struct srpt_backstore *backstore,
					 const struct srpt_extent *extent)
{
	return unlikely(!list_empty(&backstore->late_writes)) &&
	       __srpt_meets_late_write(backstore, extent);
}

static inline bool srpt_lacks_commands(const struct srpt_channel *ch)
{
	return READ_ONCE(ch->nr_commands) - READ_ONCE(ch->nr_lingering) < SRPT_COMMANDS;
}

/* Whether the command has no buffer that was allocated for it alone */
static inline bool srpt_uses_only_pool(const struct srpt_cmd *cmd)
{
	return (!cmd->buffer || cmd->buffer == cmd->own_page || cmd->buffer->is_pooled) &&
	       (!cmd->table || cmd->table->is_pooled);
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

/* Gives the adapter the first @len bytes of the buffer, and points the cursor at them. */
static inline void srpt_start_transfer(struct srpt_cmd *cmd, u32 len)
{
	srpt_sync_buffer(cmd->ch, cmd->buffer, len, true);
	cmd->in_transfer = len;
	cmd->cursor.left = len;
	cmd->cursor.sg = cmd->buffer->runs;
}

static inline void srpt_end_transfer(struct srpt_cmd *cmd)
{
	if (cmd->in_transfer)
		srpt_sync_buffer(cmd->ch, cmd->buffer, cmd->in_transfer, false);
	cmd->in_transfer = 0;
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
