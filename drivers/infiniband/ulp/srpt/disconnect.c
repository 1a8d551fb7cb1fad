// SPDX-License-Identifier: GPL-2.0
/*
 * Telling initiators that their channels have ended: one at a time, or all at
 * once when the machine goes down, so that they fail over without a time-out.
 */

#include "srpt.h"

#include <linux/reboot.h>
#include <linux/sched/mm.h>

#define SRPT_ANSWER_TIMEOUT	HZ
#define SRPT_REBOOT_TIMEOUT	msecs_to_jiffies(1900)

static DEFINE_MUTEX(srpt_peers_mutex);	/* see srpt.h */
static LIST_HEAD(srpt_peers);		/* channels that their initiators may think open */
static DECLARE_WAIT_QUEUE_HEAD(srpt_peer_news);
static bool srpt_going_down;
static struct workqueue_struct *srpt_reboot_wq;

static void forget_peer(struct srpt_channel *ch)
{
	lockdep_assert_held(&srpt_peers_mutex);
	list_del_init(&ch->peer_node);
	wake_up_all(&srpt_peer_news);
}

static void tell_peer(struct srpt_channel *ch)
{
	int answer_due;

	lockdep_assert_held(&srpt_peers_mutex);
	if (ch->peer_told)
		return;
	ch->peer_told = true;

	answer_due = ch->transport->disconnect(ch->conn);
	if (answer_due < 0)
		srpt_step_failed(ch, "send a disconnect", answer_due);
	if (answer_due <= 0)
		forget_peer(ch);
}

static void leave_for_reboot(struct srpt_channel *ch)
{
	srpt_close_channel(ch, "the machine is going down");
	tell_peer(ch);
}

/* Follows the answer to a login. */
void srpt_peer_accepted(struct srpt_channel *ch)
{
	guard(mutex)(&srpt_peers_mutex);
	list_add_tail(&ch->peer_node, &srpt_peers);
	if (srpt_going_down)
		leave_for_reboot(ch);
}

void srpt_peer_confirmed(struct srpt_channel *ch)
{
	WRITE_ONCE(ch->peer_confirmed, true);
	wake_up_all(&srpt_peer_news);
}

/* The initiator knows that the connection is over, or never will. */
void srpt_peer_gone(struct srpt_channel *ch)
{
	guard(mutex)(&srpt_peers_mutex);
	forget_peer(ch);
}

/*
 * Until the handshake has ended a connection can only be rejected, which an
 * initiator that has done its part may not heed. So its end is given a moment.
 */
void srpt_disconnect(struct srpt_channel *ch)
{
	wait_event_timeout(srpt_peer_news,
			   READ_ONCE(ch->peer_confirmed) || list_empty(&ch->peer_node),
			   SRPT_ANSWER_TIMEOUT);
	guard(mutex)(&srpt_peers_mutex);
	tell_peer(ch);
}

/* Follows srpt_disconnect(), and gives the initiator a moment to answer. */
void srpt_destroy_connection(struct srpt_channel *ch)
{
	wait_event_timeout(srpt_peer_news, list_empty(&ch->peer_node), SRPT_ANSWER_TIMEOUT);
	srpt_peer_gone(ch);
	ch->transport->destroy(ch->conn);
}

/* Reclaim could wait for storage that has stopped, so the messages come out of the reserves. */
static void srpt_disconnect_all(struct work_struct *work)
{
	struct srpt_channel *ch, *next;
	unsigned int flags;

	guard(mutex)(&srpt_peers_mutex);
	srpt_going_down = true;
	flags = memalloc_noreclaim_save();
	list_for_each_entry_safe(ch, next, &srpt_peers, peer_node)
		leave_for_reboot(ch);
	memalloc_noreclaim_restore(flags);
}

static DECLARE_WORK(srpt_reboot_work, srpt_disconnect_all);

/* The holder of any mutex may be stuck, so a worker takes them and this only waits. */
static int srpt_reboot(struct notifier_block *block, unsigned long action, void *command)
{
	queue_work(srpt_reboot_wq, &srpt_reboot_work);
	if (!wait_event_timeout(srpt_peer_news, list_empty(&srpt_peers), SRPT_REBOOT_TIMEOUT))
		pr_warn("going down although some initiators have not confirmed their disconnect\n");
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
