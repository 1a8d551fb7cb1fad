// SPDX-License-Identifier: GPL-2.0
/*
 * The boundary with LIO: all that a command, a reset or a session asks and assumes of it.
 *
 * LIO trusts its fabric, and its backends trust LIO. So a command is checked here
 * after LIO has parsed it, and is submitted only with a buffer that is complete.
 *
 * - LIO takes the direction from the fabric, and protects a read-only LUN only
 *   from commands that have data out. We take the direction from the CDB.
 * - Parsing can raise a length. LIO is told that the length is unknown, the buffer
 *   is sized for its answer, and the residual is counted from the bytes transferred.
 * - Backends want a page to each entry of a scatterlist, all full but the last. Three
 *   take longer entries, but only for plain reads and writes.
 * - LIO waits for a write's data without a bound. It gets none that lacks its data.
 * - LIO's count of running tasks leaks with an abort or a copy, and an ORDERED task
 *   then waits for ever. It sees none; lun_queue.c keeps the order.
 * - An abort in LIO sleeps in a worker until the backend is done. Only LUN RESET
 *   goes there; task_mgmt.c does the rest.
 * - With direct completion, LIO reports a status and releases the command in the
 *   backend's context: inside srpt_lio_submit(), or in the disk's interrupt.
 *
 * A command has one reference, which is LIO's from srpt_lio_submit() on. No check
 * ends a command: it returns the sense reason, and request.c acts on it.
 */

#include <linux/hex.h>
#include <scsi/scsi_proto.h>
#include <target/target_core_backend.h>

#include "lio.h"

#define SRP_TASK_ATTRIBUTE	GENMASK(2, 0)

#define SERVICE_ACTION		GENMASK(4, 0)
#define PREEMPT_AND_ABORT	0x05
#define REGISTER_AND_MOVE	0x07
#define SYNCHRONIZE_IMMED	BIT(1)
#define MODE_HEADER_WP		BIT(7)
#define NO_LUN			U64_MAX	/* SAM's "logical unit not specified" */

/* Room for parameter data beyond the initiator's buffer, so that an overflow is counted */
#define SRPT_REPORT_ROOM	SZ_64K
/* READ FULL STATUS and REPORT REFERRALS write a little past the length. */
#define SRPT_REPORT_OVERRUN	64

/* The only parameter list of EXTENDED COPY (SPC) that LIO takes */
#define COPY_HEADER_LEN		16
#define COPY_CSCD_LEN		32
#define COPY_MAX_CSCDS		2
#define COPY_SEGMENT_LEN	28
#define NAA_LEN			16

static bool srpt_is_passthrough(const struct se_device *dev)
{
	return dev->transport_flags & TRANSPORT_FLAG_PASSTHROUGH;
}

static bool srpt_is_disk(struct se_device *dev)
{
	u32 type;

	if (likely(!srpt_is_passthrough(dev)))
		return true;
	type = dev->transport->get_device_type(dev);
	return type == TYPE_DISK || type == TYPE_ZBC || type == TYPE_MOD || type == TYPE_RBC;
}

/* LIO keeps protection information in a file or in memory, and only some commands update it. */
static bool srpt_has_emulated_pi(const struct se_device *dev)
{
	return dev->dev_attrib.pi_prot_type && !dev->dev_attrib.hw_pi_prot_type;
}

/* The caller holds the RCU read lock, or the ACL's lun_entry_mutex. */
static struct se_dev_entry *srpt_find_mapping(struct se_node_acl *acl, u64 lun)
{
	struct se_dev_entry *mapping;

	hlist_for_each_entry_rcu(mapping, &acl->lun_entry_hlist, link,
				 lockdep_is_held(&acl->lun_entry_mutex))
		if (mapping->mapped_lun == lun)
			return mapping;
	return NULL;
}

/* Puts the reference to a command that has not been submitted. May sleep. */
void srpt_lio_put_command(struct srpt_cmd *cmd)
{
	transport_generic_free_cmd(&cmd->se, 0);
}

/* Ends a command that has not been submitted, through srpt_queue_status(). */
void srpt_lio_send_sense(struct srpt_cmd *cmd, sense_reason_t reason)
{
	transport_send_check_condition_and_sense(&cmd->se, reason, 0);
	srpt_lio_put_command(cmd);
}

static __cold sense_reason_t srpt_reject_cdb(struct srpt_cmd *cmd, sense_reason_t reason,
					     const char *cause)
{
	srpt_log_rejected_command(cmd, cause);
	return reason;
}

/* An unmapped LUN 0 leads to LIO's virtual LUN 0, which reads as zeros. */
static sense_reason_t srpt_lookup_lun(struct srpt_cmd *cmd)
{
	struct se_cmd *se = &cmd->se;
	sense_reason_t reason = transport_lookup_cmd_lun(se);
	u8 operation = se->t_task_cdb[0];

	if (likely(!reason && se->se_lun != se->se_sess->se_tpg->tpg_virt_lun0))
		return TCM_NO_SENSE;
	if (!reason &&
	    (operation == INQUIRY || operation == REPORT_LUNS || operation == REQUEST_SENSE))
		return TCM_NO_SENSE;
	if (reason == TCM_NON_EXISTENT_LUN || (reason && target_lun_is_rdonly(se)))
		return reason;
	return srpt_reject_cdb(cmd, TCM_NON_EXISTENT_LUN, "LUN 0 is not mapped");
}

static sense_reason_t srpt_set_direction(struct srpt_cmd *cmd)
{
	unsigned int flags = cmd->cdb.flags;
	struct se_cmd *se = &cmd->se;

	if (flags & SRPT_CDB_DATA_IN)
		se->data_direction = DMA_FROM_DEVICE;
	else if (flags & SRPT_CDB_DATA_OUT)
		se->data_direction = DMA_TO_DEVICE;
	else if (flags & SRPT_CDB_NO_DATA)
		se->data_direction = DMA_NONE;

	if (likely(se->data_direction == cmd->data.dir) || se->data_direction == DMA_NONE ||
	    cmd->data.dir == DMA_NONE)
		return TCM_NO_SENSE;
	return srpt_reject_cdb(cmd, TCM_INVALID_FIELD_IN_COMMAND_IU,
			       "its data goes the wrong way for its CDB");
}

/* LIO leaves the protection information stale after a WRITE(6). */
static void srpt_convert_write_6(struct srpt_cmd *cmd)
{
	u8 *bytes = cmd->se.t_task_cdb;

	bytes[9] = bytes[5];
	bytes[0] = WRITE_10;
	bytes[1] = 0;
	put_unaligned_be32(cmd->cdb.extent.lba, bytes + 2);
	put_unaligned_be16(cmd->cdb.extent.blocks, bytes + 7);
}

static sense_reason_t srpt_parse_cdb(struct srpt_cmd *cmd)
{
	struct se_cmd *se = &cmd->se;

	if (unlikely(cmd->cdb.flags & SRPT_CDB_PROTECT))
		return srpt_reject_cdb(cmd, TCM_INVALID_CDB_FIELD,
				       "it asks for protection information, which SRP does not carry");
	if (unlikely(se->t_task_cdb[0] == WRITE_6) && srpt_has_emulated_pi(se->se_dev))
		srpt_convert_write_6(cmd);
	return target_cmd_parse_cdb(se);
}

/* LIO's lookup protects a read-only mapping from data-out only, and no read-only backstore. */
static sense_reason_t srpt_check_access(struct srpt_cmd *cmd)
{
	struct se_cmd *se = &cmd->se;

	if (cmd->cdb.flags & SRPT_CDB_NO_WRITE && se->data_direction != DMA_TO_DEVICE)
		return TCM_NO_SENSE;
	if (likely(!se->se_lun->lun_access_ro &&
		   (cmd->data.dir == DMA_TO_DEVICE || !target_lun_is_rdonly(se))))
		return TCM_NO_SENSE;
	return srpt_reject_cdb(cmd, TCM_WRITE_PROTECTED, "it could change a read-only LUN");
}

/* These two backends fail a longer transfer as if the disk were broken. */
static bool srpt_exceeds_backend(const struct se_device *dev, u64 len)
{
	const struct se_dev_attrib *attrib = &dev->dev_attrib;

	return unlikely(len > (u64)attrib->hw_max_sectors * attrib->hw_block_size) &&
	       (!strcmp(dev->transport->name, "fileio") || !strcmp(dev->transport->name, "pscsi"));
}

/* LIO's own product of blocks and size can wrap, and a passthrough backend forms none. */
static sense_reason_t srpt_set_block_length(struct srpt_cmd *cmd)
{
	struct se_cmd *se = &cmd->se;
	u64 blocks = cmd->cdb.flags & SRPT_CDB_SAME ? 1 : cmd->cdb.extent.blocks;
	u64 len = blocks * se->se_dev->dev_attrib.block_size;

	if (unlikely(se->t_task_cdb[0] == COMPARE_AND_WRITE))
		len *= 2;
	if (unlikely(len > SRPT_MAX_TRANSFER))
		return srpt_reject_cdb(cmd, TCM_INVALID_CDB_FIELD, "it transfers more than 64 MiB");
	if (srpt_exceeds_backend(se->se_dev, len))
		return srpt_reject_cdb(cmd, TCM_INVALID_CDB_FIELD,
				       "it exceeds the backstore's maximum transfer length");
	if (unlikely(se->data_direction == DMA_TO_DEVICE && len != cmd->data.len))
		return srpt_reject_cdb(cmd, TCM_INVALID_FIELD_IN_COMMAND_IU,
				       "its data is not as long as its CDB says");
	/* LIO would make an empty scatterlist for protection information, and write before it. */
	if (unlikely(!len)) {
		se->prot_op = TARGET_PROT_NORMAL;
		se->prot_type = TARGET_DIF_TYPE0_PROT;
	}
	se->data_length = len;
	cmd->buffer_len = len;
	return TCM_NO_SENSE;
}

/* Settles how much the backend moves, and how much buffer it needs for that. */
static sense_reason_t srpt_set_length(struct srpt_cmd *cmd)
{
	struct se_cmd *se = &cmd->se;
	u32 overrun = 0;

	if (unlikely(se->data_direction == DMA_NONE)) {
		se->data_length = 0;
	} else if (likely(cmd->cdb.flags & (SRPT_CDB_BLOCKS | SRPT_CDB_SAME))) {
		return srpt_set_block_length(cmd);
	} else if (se->data_direction == DMA_FROM_DEVICE) {
		/* LIO answers this for a passthrough backend, and skips its allocation length. */
		if (se->t_task_cdb[0] == REPORT_LUNS)
			se->data_length = get_unaligned_be32(se->t_task_cdb + 6);
		se->data_length = min(se->data_length, max_t(u32, cmd->data.len, SRPT_REPORT_ROOM));
		/* pscsi takes a buffer of no length for a bug. */
		if (se->data_length || !srpt_is_passthrough(se->se_dev))
			overrun = SRPT_REPORT_OVERRUN;
	} else {
		/* A passthrough backend would send the buffer, whatever the CDB says. */
		if (cmd->cdb.flags & SRPT_CDB_DATA_OUT)
			se->data_length = srpt_parameter_list_length(se->t_task_cdb,
								     se->data_length);
		if (se->data_length > cmd->data.len)
			return srpt_reject_cdb(cmd, TCM_INVALID_FIELD_IN_COMMAND_IU,
					       "its data is not as long as its CDB says");
	}
	cmd->buffer_len = se->data_length + overrun;
	return TCM_NO_SENSE;
}

/* After a failed read, LIO's callback would only release the semaphore, and warn. */
static sense_reason_t srpt_compare_read_done(struct se_cmd *se, bool success, int *is_final)
{
	if (success)
		return to_srpt_cmd(se)->lio_compare(se, success, is_final);
	up(&se->se_dev->caw_sem);
	return TCM_NO_SENSE;
}

/* The callback releases a semaphore, so it is set only when that is about to be taken. */
static sense_reason_t srpt_start_compare_and_write(struct se_cmd *se)
{
	se->transport_complete_callback = srpt_compare_read_done;
	return to_srpt_cmd(se)->lio_execute(se);
}

static void srpt_restore_mapping_ref(struct se_device *dev)
{
	struct se_node_acl *acl = NULL;
	struct se_dev_entry *mapping;
	u64 lun;

	scoped_guard(spinlock, &dev->dev_reservation_lock) {
		const struct t10_pr_registration *holder = dev->dev_pr_res_holder;

		if (!holder || !kref_get_unless_zero(&holder->pr_reg_nacl->acl_kref))
			return;
		acl = holder->pr_reg_nacl;
		lun = holder->pr_res_mapped_lun;
	}

	scoped_guard(mutex, &acl->lun_entry_mutex) {
		mapping = srpt_find_mapping(acl, lun);
		if (mapping && !kref_read(&mapping->pr_kref)) {
			kref_init(&mapping->pr_kref);
			reinit_completion(&mapping->pr_comp);
		}
	}
	target_put_nacl(acl);
}

/* If this has to register the new holder, LIO drops the reference that its mapping owns. */
static sense_reason_t srpt_register_and_move(struct se_cmd *se)
{
	struct se_device *dev = se->se_dev;
	struct se_lun *lun = se->se_lun;
	sense_reason_t reason;

	/* The command is answered before the call returns. */
	kref_get(&se->cmd_kref);
	percpu_ref_get(&lun->lun_ref);
	reason = to_srpt_cmd(se)->lio_execute(se);
	if (!reason)
		srpt_restore_mapping_ref(dev);
	percpu_ref_put(&lun->lun_ref);
	target_put_sess_cmd(se);
	return reason;
}

/*
 * For a read-only mapping, pscsi would set the WP bit from an interrupt, with calls
 * that sleep. So it is kept from finding the mapping, and we set the bit afterwards.
 */
static sense_reason_t srpt_start_mode_sense(struct se_cmd *se)
{
	se->orig_fe_lun = NO_LUN;
	return to_srpt_cmd(se)->lio_execute(se);
}

void __srpt_lio_finish_mode_sense(struct srpt_cmd *cmd)
{
	struct se_cmd *se = &cmd->se;
	unsigned int at = se->t_task_cdb[0] == MODE_SENSE ? 2 : 3;

	se->orig_fe_lun = cmd->lun;
	if (se->scsi_status == SAM_STAT_GOOD && at < se->data_length && target_lun_is_rdonly(se))
		((u8 *)sg_virt(se->t_data_sg))[at] |= MODE_HEADER_WP;
}

/* LIO completes a command that has a callback in a worker, and so not in an interrupt. */
static sense_reason_t srpt_complete_in_worker(struct se_cmd *se, bool success, int *is_final)
{
	*is_final = true;
	return TCM_NO_SENSE;
}

static void srpt_wrap_execute(struct srpt_cmd *cmd, sense_reason_t (*execute)(struct se_cmd *se))
{
	cmd->lio_execute = cmd->se.execute_cmd;
	cmd->se.execute_cmd = execute;
}

/* Works around LIO's faults in single commands. */
static noinline sense_reason_t srpt_apply_workarounds(struct srpt_cmd *cmd)
{
	static const char unprotected[] = "LIO would not update its protection information";
	struct se_cmd *se = &cmd->se;
	u8 *bytes = se->t_task_cdb;

	if (bytes[0] == PERSISTENT_RESERVE_OUT) {
		/* A reset would wait for it, holding the mutex that it needs. */
		if ((bytes[1] & SERVICE_ACTION) == PREEMPT_AND_ABORT)
			se->transport_state |= CMD_T_FABRIC_STOP;
		if ((bytes[1] & SERVICE_ACTION) == REGISTER_AND_MOVE)
			srpt_wrap_execute(cmd, srpt_register_and_move);
	}
	if (bytes[0] == RESERVE_6 || bytes[0] == RESERVE_10)
		WRITE_ONCE(cmd->ch->has_reserved, true);
	if (srpt_is_passthrough(se->se_dev)) {
		if (bytes[0] == MODE_SENSE || bytes[0] == MODE_SENSE_10)
			srpt_wrap_execute(cmd, srpt_start_mode_sense);
		return TCM_NO_SENSE;
	}

	switch (bytes[0]) {
	case COMPARE_AND_WRITE:
		if (srpt_has_emulated_pi(se->se_dev))
			return srpt_reject_cdb(cmd, TCM_UNSUPPORTED_SCSI_OPCODE, unprotected);
		cmd->lio_compare = se->transport_complete_callback;
		se->transport_complete_callback = NULL;
		srpt_wrap_execute(cmd, srpt_start_compare_and_write);
		return TCM_NO_SENSE;
	case SYNCHRONIZE_CACHE:
	case SYNCHRONIZE_CACHE_16:
		/* fileio would go on using the command and the file after its answer. */
		bytes[1] &= ~SYNCHRONIZE_IMMED;
		return TCM_NO_SENSE;
	case VERIFY:
	case VERIFY_16:
		if (se->data_direction == DMA_NONE)
			return TCM_NO_SENSE;
		return srpt_reject_cdb(cmd, TCM_INVALID_CDB_FIELD,
				       "LIO would not compare its data");
	default:
		if (cmd->cdb.flags & SRPT_CDB_SAME && se->prot_op)
			return srpt_reject_cdb(cmd, TCM_UNSUPPORTED_SCSI_OPCODE, unprotected);
		/* Completing this read verifies the checksum of every block. */
		if (se->prot_op == TARGET_PROT_DIN_STRIP)
			se->transport_complete_callback = srpt_complete_in_worker;
		return TCM_NO_SENSE;
	}
}

static int srpt_task_attribute(const struct srp_cmd *request)
{
	switch (request->task_attr & SRP_TASK_ATTRIBUTE) {
	case 0:
		return TCM_SIMPLE_TAG;
	case 1:
		return TCM_HEAD_TAG;
	case 4:
		return TCM_ACA_TAG;
	default:
		return TCM_ORDERED_TAG;
	}
}

/*
 * Has LIO parse a command, and checks it. Never waits for a backstore. If it fails
 * with cmd->in_lio still clear, the session has stopped.
 */
sense_reason_t srpt_lio_prepare(struct srpt_cmd *cmd, struct srp_cmd *request)
{
	struct se_cmd *se = &cmd->se;
	sense_reason_t reason;

	if (unlikely(target_init_cmd(se, cmd->ch->se_sess, cmd->sense, cmd->lun, cmd->data.len,
				     srpt_task_attribute(request), cmd->data.dir,
				     TARGET_SCF_UNKNOWN_SIZE)))
		return TCM_LUN_BUSY;
	cmd->in_lio = true;

	reason = target_cmd_init_cdb(se, (u8 *)request + offsetof(struct srp_cmd, cdb), SRPT_GFP);
	if (unlikely(reason))
		return reason;
	reason = srpt_lookup_lun(cmd);
	if (unlikely(reason))
		return reason;
	static_assert(TCM_MAX_COMMAND_SIZE >= 32);
	srpt_decode_cdb(se->t_task_cdb, srpt_is_disk(se->se_dev), &cmd->cdb);
	reason = srpt_set_direction(cmd) ?: srpt_parse_cdb(cmd) ?:
		 srpt_check_access(cmd) ?: srpt_set_length(cmd);
	if (unlikely(reason))
		return reason;

	cmd->task_attribute = se->sam_task_attr;
	if (unlikely(se->sam_task_attr == TCM_ORDERED_TAG))
		se->sam_task_attr = TCM_SIMPLE_TAG;
	if (unlikely(!(cmd->cdb.flags & SRPT_CDB_BLOCKS) || se->prot_op ||
		     se->se_cmd_flags & SCF_COMPARE_AND_WRITE))
		return srpt_apply_workarounds(cmd);
	cmd->is_plain_io = true;
	return TCM_NO_SENSE;
}

/* Whether LIO answers from memory, so that the command need not wait for the disk */
bool srpt_lio_answers_at_once(const struct srpt_cmd *cmd)
{
	return unlikely(cmd->cdb.flags & SRPT_CDB_REPORT) &&
	       (!srpt_is_passthrough(cmd->se.se_dev) || cmd->se.t_task_cdb[0] == REPORT_LUNS);
}

bool srpt_lio_is_ramdisk(const struct se_device *dev)
{
	return !strcmp(dev->transport->name, "rd_mcp");
}

/* Whether the scatterlist of a plain read or write may have entries of several pages */
bool srpt_lio_takes_segments(const struct se_device *dev)
{
	return srpt_lio_is_ramdisk(dev) || !strcmp(dev->transport->name, "iblock") ||
	       !strcmp(dev->transport->name, "fileio");
}

/* LIO's NAA designator is a 6, the company ID, and the hexadecimal digits of the serial. */
static bool srpt_has_designator(const struct se_device *dev, const u8 *designator)
{
	unsigned int digits = 7;
	u8 naa[NAA_LEN] = {};

	put_unaligned_be32(6U << 28 | (dev->t10_wwn.company_id & GENMASK(23, 0)) << 4, naa);
	for (const char *at = dev->t10_wwn.unit_serial; *at && digits < 2 * NAA_LEN; at++) {
		if (hex_to_bin(*at) < 0)
			continue;
		naa[digits / 2] |= hex_to_bin(*at) << (digits % 2 ? 0 : 4);
		digits++;
	}
	return !memcmp(naa, designator, NAA_LEN);
}

/* The mapping that LIO would copy to. Returns its LUN with a reference, or NULL. */
static struct se_lun *srpt_find_destination(struct se_node_acl *acl, const u8 *designator,
					    bool *is_read_only)
{
	struct se_dev_entry *mapping;

	guard(rcu)();
	hlist_for_each_entry_rcu(mapping, &acl->lun_entry_hlist, link) {
		struct se_lun *lun = mapping->se_lun;
		struct se_device *dev = rcu_dereference(lun->lun_se_dev);

		if (dev && dev->dev_attrib.emulate_3pc && srpt_has_designator(dev, designator)) {
			*is_read_only = mapping->lun_access_ro || lun->lun_access_ro;
			return percpu_ref_tryget_live(&lun->lun_ref) ? lun : NULL;
		}
	}
	return NULL;
}

/* Whether this is an EXTENDED COPY that LIO carries out itself */
bool srpt_lio_is_copy(const struct srpt_cmd *cmd)
{
	return unlikely(cmd->se.t_task_cdb[0] == EXTENDED_COPY) && cmd->se.data_length &&
	       !srpt_is_passthrough(cmd->se.se_dev);
}

/*
 * LIO does not check that a copy's destination is writable. This sets cmd->cdb.extent from
 * the parameter list, and returns the destination with a reference, or -ENODEV. NULL
 * means the command's own backstore, or a list that LIO will reject.
 */
struct se_lun *srpt_lio_get_copy_destination(struct srpt_cmd *cmd, bool *is_read_only)
{
	u8 list[COPY_HEADER_LEN + COPY_MAX_CSCDS * COPY_CSCD_LEN + COPY_SEGMENT_LEN] = {};
	const u8 *segment, *designator;
	struct se_cmd *se = &cmd->se;
	unsigned int cscds, index;

	sg_copy_to_buffer(se->t_data_sg, se->t_data_nents, list, sizeof(list));
	cscds = get_unaligned_be16(list + 2) / COPY_CSCD_LEN;
	if (cscds > COPY_MAX_CSCDS)
		return NULL;
	segment = list + COPY_HEADER_LEN + cscds * COPY_CSCD_LEN;
	index = get_unaligned_be16(segment + 6);
	if (index >= cscds)
		return NULL;

	designator = list + COPY_HEADER_LEN + index * COPY_CSCD_LEN + 8;
	cmd->cdb.extent.lba = get_unaligned_be64(segment + 20);
	cmd->cdb.extent.blocks = get_unaligned_be16(segment + 10);
	if (srpt_has_designator(se->se_dev, designator))
		return NULL;

	return srpt_find_destination(se->se_sess->se_node_acl, designator, is_read_only) ?:
	       ERR_PTR(-ENODEV);
}

/* Whether the backend has completed a command, so that LIO reports its status without more I/O */
bool srpt_lio_status_is_imminent(const struct srpt_cmd *cmd)
{
	/* Acquire: the flags were set while LIO parsed the command, perhaps on another CPU. */
	return smp_load_acquire(&cmd->se.transport_state) & CMD_T_COMPLETE &&
	       !(READ_ONCE(cmd->se.se_cmd_flags) & SCF_COMPARE_AND_WRITE);
}

/* Keeps a reset from waiting for a submitted command whose outcome no longer matters. */
void srpt_lio_hide_from_reset(struct srpt_cmd *cmd)
{
	scoped_guard(spinlock_irqsave, &cmd->se.t_state_lock)
		cmd->se.transport_state |= CMD_T_FABRIC_STOP;
}

/* The TAS bit of the control mode page, for a command that has not been answered */
bool srpt_lio_has_tas(const struct srpt_cmd *cmd)
{
	return cmd->se.se_dev->dev_attrib.emulate_tas;
}

int srpt_write_pending(struct se_cmd *se)
{
	target_execute_cmd(se);
	return 0;
}

/* Behind another fabric's ORDERED task, LIO runs commands one at a time. */
static void srpt_end_ordered_sync(struct se_device *dev)
{
	unsigned long flags;

	spin_lock_irqsave(&dev->delayed_cmd_lock, flags);
	dev->ordered_sync_in_progress = false;
	if (list_empty(&dev->delayed_cmd_list))
		target_revive_non_ordered(dev);
	else
		schedule_work(&dev->delayed_cmd_work);
	spin_unlock_irqrestore(&dev->delayed_cmd_lock, flags);
}

/* LIO leaves a command that it aborts counted, and another fabric's ORDERED task would hang. */
void srpt_lio_finish_aborted(struct srpt_cmd *cmd)
{
	struct se_cmd *se = &cmd->se;

	if (!(se->se_cmd_flags & SCF_TASK_ATTR_SET))
		return;
	se->se_cmd_flags &= ~SCF_TASK_ATTR_SET;
	if (se->se_cmd_flags & SCF_TASK_ORDERED_SYNC)
		srpt_end_ordered_sync(se->se_dev);
	else
		target_put_non_ordered(se);
}

int srpt_check_stop_free(struct se_cmd *se)
{
	return target_put_sess_cmd(se);
}

/* Returns the LUN with a reference, or NULL if @number is not mapped. */
struct se_lun *srpt_lio_get_lun(struct se_session *session, u64 number)
{
	struct se_dev_entry *mapping;

	guard(rcu)();
	mapping = srpt_find_mapping(session->se_node_acl, number);
	if (!mapping || !percpu_ref_tryget_live(&mapping->se_lun->lun_ref))
		return NULL;
	return mapping->se_lun;
}

/* The caller's reference to @lun keeps the device. */
struct se_device *srpt_lio_lun_device(struct se_lun *lun)
{
	return rcu_dereference_raw(lun->lun_se_dev);
}

void srpt_lio_put_lun(struct se_lun *lun)
{
	percpu_ref_put(&lun->lun_ref);
}

unsigned int srpt_lio_count_luns(struct se_session *session)
{
	struct se_dev_entry *mapping;
	unsigned int count = 0;

	guard(rcu)();
	hlist_for_each_entry_rcu(mapping, &session->se_node_acl->lun_entry_hlist, link)
		count++;
	return count;
}

/* As its path under target/core in configfs */
char *srpt_lio_backstore_name(struct se_device *dev)
{
	const char *name = config_item_name(&dev->dev_group.cg_item);

	/* The virtual LUN 0 has no directory. */
	if (dev->se_hba->hba_flags & HBA_FLAGS_INTERNAL_USE)
		return kstrdup("virtual", GFP_KERNEL);
	return kasprintf(GFP_KERNEL, "%s/%s", config_item_name(&dev->se_hba->hba_group.cg_item),
			 name);
}

/* Returns whether srpt_queue_tm_rsp() will follow, which it can before this returns. */
bool srpt_lio_submit_reset(struct srpt_cmd *tmf)
{
	tmf->in_lio = true;
	if (!target_submit_tmr(&tmf->se, tmf->ch->se_sess, tmf->sense, tmf->lun, NULL,
			       TMR_LUN_RESET, SRPT_GFP, 0, 0))
		return true;
	tmf->in_lio = false;
	return false;
}

bool srpt_lio_reset_succeeded(const struct srpt_cmd *tmf)
{
	return tmf->se.se_tmr_req->response == TMR_FUNCTION_COMPLETE;
}

/* Returns -EACCES if the portal group has no such ACL. */
struct se_session *srpt_lio_open_session(struct se_portal_group *tpg, const char *acl_name,
					 void *fabric_data)
{
	struct se_session *session;

	session = target_setup_session(tpg, 0, 0, TARGET_PROT_NORMAL, acl_name, fabric_data, NULL);
	if (IS_ERR(session) || target_tpg_has_node_acl(tpg, acl_name))
		return session;

	/* The ACL is being removed, and LIO may have missed this session when it closed them. */
	target_remove_session(session);
	return ERR_PTR(-EACCES);
}

/* Takes no more commands. */
void srpt_lio_stop_session(struct se_session *session)
{
	target_stop_session(session);
}

/* LIO ends SPC-2 reservations only with their session, which a stuck disk can keep for ever. */
void srpt_lio_end_reservations(struct se_session *session)
{
	struct se_dev_entry *mapping;

	guard(rcu)();
	hlist_for_each_entry_rcu(mapping, &session->se_node_acl->lun_entry_hlist, link) {
		struct se_device *dev = rcu_dereference(mapping->se_lun->lun_se_dev);

		if (!dev)
			continue;
		spin_lock(&dev->dev_reservation_lock);
		if (dev->reservation_holder == session) {
			dev->reservation_holder = NULL;
			dev->dev_reservation_flags &= ~(DRF_SPC2_RESERVATIONS |
							DRF_SPC2_RESERVATIONS_WITH_ISID);
		}
		spin_unlock(&dev->dev_reservation_lock);
	}
}

/* LIO has released every command, so this waits only for its last put to return. */
void srpt_lio_remove_session(struct se_session *session)
{
	if (atomic_read(&session->cmd_cnt->stopped)) {
		target_wait_for_sess_cmds(session);
		/*
		 * That can return between the last put and its wake_up() on the counter,
		 * which is about to be freed. The put holds the RCU read lock.
		 */
		synchronize_rcu();
	}
	target_remove_session(session);
}
