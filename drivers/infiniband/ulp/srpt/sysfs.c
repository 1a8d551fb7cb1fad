// SPDX-License-Identifier: GPL-2.0
/* A directory for each channel under /sys/kernel/ib_srpt, and the statistics in it */

#include <linux/slab.h>

#include "sysfs.h"

static struct kobject *srpt_sysfs_root;

static const char * const srpt_state_names[] = {
	[SRPT_CHANNEL_PREPARING] = "preparing",
	[SRPT_CHANNEL_CONNECTING] = "connecting",
	[SRPT_CHANNEL_LIVE] = "live",
	[SRPT_CHANNEL_CLOSING] = "closing",
};

static struct srpt_session *srpt_kobj_session(struct kobject *kobj)
{
	return container_of(kobj, struct srpt_session, kobj);
}

/* The arguments may use "ch", whose lock is held. */
#define SRPT_CHANNEL_FILE(name, format, ...)							\
static ssize_t srpt_##name##_show(struct kobject *kobj, struct kobj_attribute *attr, char *page) \
{												\
	struct srpt_channel *ch = &srpt_kobj_session(kobj)->ch;					\
	ssize_t len;										\
												\
	spin_lock_irq(&ch->lock);								\
	len = sysfs_emit(page, format "\n", __VA_ARGS__);					\
	spin_unlock_irq(&ch->lock);								\
	return len;										\
}												\
static struct kobj_attribute name##_attr = __ATTR(name, 0444, srpt_##name##_show, NULL)

SRPT_CHANNEL_FILE(initiator, "ib.%16phN", ch->initiator_id);
SRPT_CHANNEL_FILE(address, "%s", ch->conn.peer_address);
SRPT_CHANNEL_FILE(port, "%s/%u", srpt_dev_name(ch->port->sdev), ch->port->num);
SRPT_CHANNEL_FILE(state, "%s", srpt_state_names[ch->state]);
SRPT_CHANNEL_FILE(age, "%lld", ktime_get_seconds() - to_srpt_session(ch)->login_time);
SRPT_CHANNEL_FILE(credits, "%u", ch->credits.req_lim);
SRPT_CHANNEL_FILE(recv_buffers, "%u", READ_ONCE(ch->rq.pool.count));
SRPT_CHANNEL_FILE(outstanding, "%llu", ch->next_serial - ch->stats.answered - ch->stats.aborted);
SRPT_CHANNEL_FILE(answered, "%llu", ch->stats.answered);
SRPT_CHANNEL_FILE(aborted, "%llu", ch->stats.aborted);
SRPT_CHANNEL_FILE(errors, "%llu", ch->stats.errors);
SRPT_CHANNEL_FILE(read_bytes, "%llu", ch->stats.read_bytes);
SRPT_CHANNEL_FILE(written_bytes, "%llu", ch->stats.written_bytes);

static ssize_t srpt_latency_us_show(struct kobject *kobj, struct kobj_attribute *attr, char *page)
{
	struct srpt_channel *ch = &srpt_kobj_session(kobj)->ch;
	struct srpt_stats stats;
	int len = 0;

	spin_lock_irq(&ch->lock);
	stats = ch->stats;
	spin_unlock_irq(&ch->lock);

	for (int i = 0; i < SRPT_LATENCY_BUCKETS; i++)
		len += sysfs_emit_at(page, len, "%lu %llu\n", BIT(i) / 2, stats.latency[i]);
	return len;
}

static ssize_t srpt_close_store(struct kobject *kobj, struct kobj_attribute *attr, const char *text,
				size_t len)
{
	bool close;

	if (kstrtobool(text, &close) || !close) {
		pr_err("a channel's \"close\" takes only 1\n");
		return -EINVAL;
	}
	srpt_close_channel(&srpt_kobj_session(kobj)->ch, "the administrator closed it");
	return len;
}

static struct kobj_attribute latency_us_attr = __ATTR(latency_us, 0444, srpt_latency_us_show, NULL);
static struct kobj_attribute close_attr = __ATTR(close, 0200, NULL, srpt_close_store);

static struct attribute *srpt_channel_attrs[] = {
	&initiator_attr.attr,
	&address_attr.attr,
	&port_attr.attr,
	&state_attr.attr,
	&age_attr.attr,
	&credits_attr.attr,
	&recv_buffers_attr.attr,
	&outstanding_attr.attr,
	&answered_attr.attr,
	&aborted_attr.attr,
	&errors_attr.attr,
	&read_bytes_attr.attr,
	&written_bytes_attr.attr,
	&latency_us_attr.attr,
	&close_attr.attr,
	NULL,
};
ATTRIBUTE_GROUPS(srpt_channel);

static void srpt_session_kobj_release(struct kobject *kobj)
{
	kvfree(srpt_kobj_session(kobj));
}

/* The last kobject_put() frees the session, and the channel in it. */
static const struct kobj_type srpt_session_ktype = {
	.release = srpt_session_kobj_release,
	.sysfs_ops = &kobj_sysfs_ops,
	.default_groups = srpt_channel_groups,
};

void srpt_sysfs_init_session(struct srpt_session *sess)
{
	kobject_init(&sess->kobj, &srpt_session_ktype);
}

int srpt_sysfs_add_session(struct srpt_session *sess)
{
	return kobject_add(&sess->kobj, srpt_sysfs_root, "%u", sess->ch.id);
}

int srpt_sysfs_init(void)
{
	srpt_sysfs_root = kobject_create_and_add(KBUILD_MODNAME, kernel_kobj);
	return srpt_sysfs_root ? 0 : -ENOMEM;
}

void srpt_sysfs_exit(void)
{
	kobject_put(srpt_sysfs_root);
}
