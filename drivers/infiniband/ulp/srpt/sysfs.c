// SPDX-License-Identifier: GPL-2.0
/* A directory for each channel under /sys/kernel/ib_srpt, and the statistics in it */

#include "srpt.h"

#include <linux/slab.h>
#include <scsi/scsi_proto.h>

#include "trace.h"

static struct kobject *srpt_sysfs_root;

static const char * const srpt_state_names[] = {
	[SRPT_CHANNEL_PREPARING] = "preparing",
	[SRPT_CHANNEL_CONNECTING] = "connecting",
	[SRPT_CHANNEL_LIVE] = "live",
	[SRPT_CHANNEL_CLOSING] = "closing",
};

/* @status is that of the response, or SRPT_NO_RESPONSE. @now is by local_clock(). */
void srpt_account(const struct srpt_cmd *cmd, int status, u64 now)
{
	/* The command may have moved to a CPU whose clock is a little behind. */
	u64 microseconds = div_u64(max_t(s64, now - cmd->arrival, 0), NSEC_PER_USEC);
	struct srpt_stats *stats = &cmd->ch->stats;

	lockdep_assert_held(&cmd->ch->lock);
	trace_srpt_command_end(cmd, status, microseconds);
	if (status == SRPT_NO_RESPONSE) {
		stats->aborted++;
		return;
	}

	stats->answered++;
	stats->errors += status != SAM_STAT_GOOD;
	if (cmd->data.dir == DMA_TO_DEVICE)
		stats->written_bytes += cmd->moved;
	else
		stats->read_bytes += cmd->moved;
	stats->latency[min(fls64(microseconds), SRPT_LATENCY_BUCKETS - 1)]++;
}

static struct srpt_channel *to_channel(struct kobject *kobj)
{
	return container_of(kobj, struct srpt_channel, kobj);
}

/* The arguments may use "ch", whose lock is held. */
#define SRPT_CHANNEL_FILE(name, format, ...)							\
static ssize_t name##_show(struct kobject *kobj, struct kobj_attribute *attr, char *page)	\
{												\
	struct srpt_channel *ch = to_channel(kobj);						\
	ssize_t len;										\
												\
	spin_lock_irq(&ch->lock);								\
	len = sysfs_emit(page, format "\n", __VA_ARGS__);					\
	spin_unlock_irq(&ch->lock);								\
	return len;										\
}												\
static struct kobj_attribute name##_attr = __ATTR_RO(name)

SRPT_CHANNEL_FILE(initiator, "ib.%16phN", ch->initiator_id);
SRPT_CHANNEL_FILE(address, "%s", ch->peer_address);
SRPT_CHANNEL_FILE(port, "%s/%u", srpt_dev_name(ch->port->sdev), ch->port->num);
SRPT_CHANNEL_FILE(state, "%s", srpt_state_names[ch->state]);
SRPT_CHANNEL_FILE(age, "%lld", ktime_get_seconds() - ch->login_time);
SRPT_CHANNEL_FILE(credits, "%u", ch->credits);
SRPT_CHANNEL_FILE(outstanding, "%llu", ch->next_serial - ch->stats.answered - ch->stats.aborted);
SRPT_CHANNEL_FILE(answered, "%llu", ch->stats.answered);
SRPT_CHANNEL_FILE(aborted, "%llu", ch->stats.aborted);
SRPT_CHANNEL_FILE(errors, "%llu", ch->stats.errors);
SRPT_CHANNEL_FILE(read_bytes, "%llu", ch->stats.read_bytes);
SRPT_CHANNEL_FILE(written_bytes, "%llu", ch->stats.written_bytes);

static ssize_t latency_us_show(struct kobject *kobj, struct kobj_attribute *attr, char *page)
{
	struct srpt_channel *ch = to_channel(kobj);
	struct srpt_stats stats;
	int len = 0;

	spin_lock_irq(&ch->lock);
	stats = ch->stats;
	spin_unlock_irq(&ch->lock);

	for (int i = 0; i < SRPT_LATENCY_BUCKETS; i++)
		len += sysfs_emit_at(page, len, "%lu %llu\n", BIT(i) / 2, stats.latency[i]);
	return len;
}

static ssize_t close_store(struct kobject *kobj, struct kobj_attribute *attr, const char *text,
			   size_t len)
{
	bool close;

	if (kstrtobool(text, &close) || !close) {
		pr_err("a channel's \"close\" takes only 1\n");
		return -EINVAL;
	}
	srpt_close_channel(to_channel(kobj), "the administrator closed it");
	return len;
}

static struct kobj_attribute latency_us_attr = __ATTR_RO(latency_us);
static struct kobj_attribute close_attr = __ATTR_WO(close);

static struct attribute *srpt_channel_attrs[] = {
	&initiator_attr.attr,
	&address_attr.attr,
	&port_attr.attr,
	&state_attr.attr,
	&age_attr.attr,
	&credits_attr.attr,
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

static void srpt_channel_kobj_release(struct kobject *kobj)
{
	kvfree(to_channel(kobj));
}

/* The last kobject_put() frees the channel's own memory. */
const struct kobj_type srpt_channel_ktype = {
	.release = srpt_channel_kobj_release,
	.sysfs_ops = &kobj_sysfs_ops,
	.default_groups = srpt_channel_groups,
};

int srpt_show_channel(struct srpt_channel *ch)
{
	return kobject_add(&ch->kobj, srpt_sysfs_root, "%u", ch->id);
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
