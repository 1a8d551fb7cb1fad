// SPDX-License-Identifier: GPL-2.0
/*
 * Sending initiators a DREQ when their channels end: one at a time, or all at
 * once when the machine goes down, so that they fail over without a time-out.
 */

#include <linux/reboot.h>
#include <linux/sched/mm.h>
#include <linux/wait_bit.h>

#include "disconnect.h"

#define SRPT_CM_TIMEOUT		HZ
#define SRPT_REBOOT_TIMEOUT	msecs_to_jiffies(1900)

static DEFINE_MUTEX(srpt_connections_mutex);	/* see common.h */
static LIST_HEAD(srpt_connections);		/* that their initiators may take for open */
static DECLARE_WAIT_QUEUE_HEAD(srpt_reboot_wait);
static bool srpt_going_down;
static struct workqueue_struct *srpt_reboot_wq;

/* Wakes its own release alone, since thousands can be waiting. */
static void srpt_connection_changed(struct srpt_connection *conn)
{
	/* Orders the change before the look for waiters. Pairs with prepare_to_wait_event(). */
	smp_mb();
	wake_up_var(conn);
}

static void srpt_unlist_connection(struct srpt_connection *conn)
{
	lockdep_assert_held(&srpt_connections_mutex);
	list_del_init(&conn->node);
	srpt_connection_changed(conn);
	wake_up(&srpt_reboot_wait);
}

static void srpt_send_disconnect(struct srpt_channel *ch)
{
	struct srpt_connection *conn = &ch->conn;
	int drep_due;

	lockdep_assert_held(&srpt_connections_mutex);
	if (conn->disconnect_sent)
		return;
	conn->disconnect_sent = true;

	drep_due = conn->transport->disconnect(conn->cm_id);
	if (drep_due < 0)
		srpt_channel_error(ch, "disconnect", drep_due);
	if (drep_due <= 0)
		srpt_unlist_connection(conn);
}

static void srpt_disconnect_for_reboot(struct srpt_channel *ch)
{
	srpt_close_channel(ch, "the machine is going down");
	srpt_send_disconnect(ch);
}

/* The REP has been sent. */
void srpt_connection_accepted(struct srpt_channel *ch)
{
	guard(mutex)(&srpt_connections_mutex);
	list_add_tail(&ch->conn.node, &srpt_connections);
	if (srpt_going_down)
		srpt_disconnect_for_reboot(ch);
}

/* The RTU, or COMM_EST, has arrived. */
void srpt_connection_established(struct srpt_connection *conn)
{
	WRITE_ONCE(conn->is_established, true);
	srpt_connection_changed(conn);
}

/* A DREQ, DREP or REJ has arrived, or the connection manager has timed out. */
void srpt_connection_ended(struct srpt_connection *conn)
{
	guard(mutex)(&srpt_connections_mutex);
	srpt_unlist_connection(conn);
}

/*
 * Before the RTU a connection can only be ended with a REJ, which an initiator that
 * has sent its RTU may ignore. So this first waits a moment for the RTU.
 */
void srpt_disconnect(struct srpt_channel *ch)
{
	wait_var_event_timeout(&ch->conn,
			       READ_ONCE(ch->conn.is_established) || list_empty(&ch->conn.node),
			       SRPT_CM_TIMEOUT);
	guard(mutex)(&srpt_connections_mutex);
	srpt_send_disconnect(ch);
}

/* Follows srpt_disconnect(), and first waits a moment for the DREP. */
void srpt_destroy_connection(struct srpt_connection *conn)
{
	wait_var_event_timeout(conn, list_empty(&conn->node), SRPT_CM_TIMEOUT);
	srpt_connection_ended(conn);
	conn->transport->destroy(conn->cm_id);
}

/* Reclaim could wait for storage that has stopped, so the MADs come out of the reserves. */
static void srpt_disconnect_all(struct work_struct *work)
{
	struct srpt_channel *ch, *next;
	unsigned int flags;

	guard(mutex)(&srpt_connections_mutex);
	srpt_going_down = true;
	flags = memalloc_noreclaim_save();
	list_for_each_entry_safe(ch, next, &srpt_connections, conn.node)
		srpt_disconnect_for_reboot(ch);
	memalloc_noreclaim_restore(flags);
}

static DECLARE_WORK(srpt_reboot_work, srpt_disconnect_all);

/* The holder of any mutex may be stuck, so a worker takes them and this only waits. */
static int srpt_reboot(struct notifier_block *block, unsigned long action, void *command)
{
	queue_work(srpt_reboot_wq, &srpt_reboot_work);
	if (!wait_event_timeout(srpt_reboot_wait, list_empty(&srpt_connections),
				SRPT_REBOOT_TIMEOUT))
		pr_warn("going down although some initiators have sent no DREP\n");
	return NOTIFY_DONE;
}

static struct notifier_block srpt_reboot_notifier = { .notifier_call = srpt_reboot };

int srpt_disconnect_init(void)
{
	/* Its rescuer runs the work when there is no memory for a new thread. */
	srpt_reboot_wq = alloc_ordered_workqueue("srpt_reboot", WQ_MEM_RECLAIM | WQ_HIGHPRI);
	if (!srpt_reboot_wq)
		return -ENOMEM;
	register_reboot_notifier(&srpt_reboot_notifier);
	return 0;
}

void srpt_disconnect_exit(void)
{
	unregister_reboot_notifier(&srpt_reboot_notifier);
	destroy_workqueue(srpt_reboot_wq);
}
