// SPDX-License-Identifier: GPL-2.0
/*
 * The boundary with LIO: all that a command or a reset asks and assumes of it.
 *
 * LIO trusts its fabric, and its backends trust LIO. So a command is checked here
 * after LIO has parsed it, and is submitted only with a buffer that is complete.
 *
 * - LIO takes the direction from the fabric, and protects a read-only LUN only
 *   from commands that have data out. We take the direction from the CDB.
 * - Parsing can raise a length. LIO is told that the length is unknown, the buffer
 *   is sized for its answer, and the residual is counted from what has moved.
 * - Backends want a page to each entry of a scatterlist, all full but the last.
 * - LIO waits for a write's data without a bound. It gets none that lacks its data.
 * - LIO's count of running tasks leaks with an abort or a copy, and an ORDERED task
 *   then waits for ever. It sees none; lun_queue.c keeps the order.
 * - An abort in LIO sleeps in a worker until the backend is done. Only LUN RESET
 *   goes there; task.c does the rest.
 *
 * A command has one reference, which is LIO's from srpt_lio_submit() on.
 */

#include "srpt.h"

#include <scsi/scsi_proto.h>
#include <target/target_core_backend.h>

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

/* The only parameter list of EXTENDED COPY that LIO takes */
#define COPY_HEADER_LEN		16
#define COPY_CSCD_LEN		32
#define COPY_MAX_CSCDS		2
#define COPY_SEGMENT_LEN	28
#define NAA_LEN			16

static struct srpt_cmd *to_srpt_cmd(struct se_cmd *se)
{
	return container_of(se, struct srpt_cmd, se);
}

static bool is_passthrough(const struct se_device *dev)
{
	return dev->transport_flags & TRANSPORT_FLAG_PASSTHROUGH;
}

static bool is_disk(struct se_device *dev)
{
	u32 type;

	if (likely(!is_passthrough(dev)))
		return true;
	type = dev->transport->get_device_type(dev);
	return type == TYPE_DISK || type == TYPE_ZBC || type == TYPE_MOD || type == TYPE_RBC;
}

/* LIO keeps it in a file or in memory, and only some commands update it. */
static bool has_emulated_protection(const struct se_device *dev)
{
	return dev->dev_attrib.pi_prot_type && !dev->dev_attrib.hw_pi_prot_type;
}

/* The caller holds the RCU read lock, or the ACL's lun_entry_mutex. */
static struct se_dev_entry *find_mapping(struct se_node_acl *acl, u64 lun)
{
	struct se_dev_entry *mapping;

	hlist_for_each_entry_rcu(mapping, &acl->lun_entry_hlist, link,
				 lockdep_is_held(&acl->lun_entry_mutex))
		if (mapping->mapped_lun == lun)
			return mapping;
	return NULL;
}

/* Ends a command that has not been submitted, without an answer. May sleep. */
void srpt_lio_discard(struct srpt_cmd *cmd)
{
	transport_generic_free_cmd(&cmd->se, 0);
}

/* Answers a command that has not been submitted. Returns false. */
static bool fail(struct srpt_cmd *cmd, sense_reason_t reason)
{
	if (reason == TCM_OUT_OF_RESOURCES) {
		srpt_turn_away(cmd, "memory is short");
	} else {
		transport_send_check_condition_and_sense(&cmd->se, reason, 0);
		srpt_lio_discard(cmd);
	}
	return false;
}

static bool refuse(struct srpt_cmd *cmd, sense_reason_t reason, const char *cause)
{
	srpt_log_refusal(cmd, cause);
	return fail(cmd, reason);
}

/* An unmapped LUN 0 leads to a stand-in, which reads as zeros. */
static bool find_lun(struct srpt_cmd *cmd)
{
	struct se_cmd *se = &cmd->se;
	sense_reason_t reason = transport_lookup_cmd_lun(se);
	u8 operation = se->t_task_cdb[0];

	if (likely(!reason && se->se_lun != se->se_sess->se_tpg->tpg_virt_lun0))
		return true;
	if (!reason &&
	    (operation == INQUIRY || operation == REPORT_LUNS || operation == REQUEST_SENSE))
		return true;
	if (reason == TCM_NON_EXISTENT_LUN || (reason && target_lun_is_rdonly(se)))
		return fail(cmd, reason);
	return refuse(cmd, TCM_NON_EXISTENT_LUN, "LUN 0 is not mapped");
}

static bool set_direction(struct srpt_cmd *cmd)
{
	unsigned int traits = cmd->cdb.traits;
	struct se_cmd *se = &cmd->se;

	if (traits & SRPT_CDB_DATA_IN)
		se->data_direction = DMA_FROM_DEVICE;
	else if (traits & SRPT_CDB_DATA_OUT)
		se->data_direction = DMA_TO_DEVICE;
	else if (traits & SRPT_CDB_NO_DATA)
		se->data_direction = DMA_NONE;

	if (likely(se->data_direction == cmd->data.dir) || se->data_direction == DMA_NONE ||
	    cmd->data.dir == DMA_NONE)
		return true;
	return refuse(cmd, TCM_INVALID_FIELD_IN_COMMAND_IU,
		      "its data goes the wrong way for its CDB");
}

/* LIO leaves the protection information stale after a WRITE(6). */
static void widen_write_6(struct srpt_cmd *cmd)
{
	u8 *bytes = cmd->se.t_task_cdb;

	bytes[9] = bytes[5];
	bytes[0] = WRITE_10;
	bytes[1] = 0;
	put_unaligned_be32(cmd->cdb.extent.lba, bytes + 2);
	put_unaligned_be16(cmd->cdb.extent.blocks, bytes + 7);
}

static bool parse(struct srpt_cmd *cmd)
{
	struct se_cmd *se = &cmd->se;
	sense_reason_t reason;

	if (unlikely(cmd->cdb.traits & SRPT_CDB_PROTECT))
		return refuse(cmd, TCM_INVALID_CDB_FIELD,
			      "it asks for protection information, which SRP does not carry");
	if (unlikely(se->t_task_cdb[0] == WRITE_6) && has_emulated_protection(se->se_dev))
		widen_write_6(cmd);
	reason = target_cmd_parse_cdb(se);
	return likely(!reason) || fail(cmd, reason);
}

/* The lookup has seen to commands with data out, but not to a read-only backstore. */
static bool check_access(struct srpt_cmd *cmd)
{
	struct se_cmd *se = &cmd->se;

	if (cmd->cdb.traits & SRPT_CDB_NO_WRITE && se->data_direction != DMA_TO_DEVICE)
		return true;
	if (likely(!se->se_lun->lun_access_ro &&
		   (cmd->data.dir == DMA_TO_DEVICE || !target_lun_is_rdonly(se))))
		return true;
	return refuse(cmd, TCM_WRITE_PROTECTED, "it could change a read-only LUN");
}

/* These two fail a longer transfer as if the disk were broken. */
static bool exceeds_backend(const struct se_device *dev, u64 len)
{
	const struct se_dev_attrib *attrib = &dev->dev_attrib;

	return unlikely(len > (u64)attrib->hw_max_sectors * attrib->hw_block_size) &&
	       (!strcmp(dev->transport->name, "fileio") || !strcmp(dev->transport->name, "pscsi"));
}

/* LIO's own product of blocks and size can wrap, and a passthrough backend forms none. */
static bool size_blocks(struct srpt_cmd *cmd)
{
	struct se_cmd *se = &cmd->se;
	u64 blocks = cmd->cdb.traits & SRPT_CDB_SAME ? 1 : cmd->cdb.extent.blocks;
	u64 len = blocks * se->se_dev->dev_attrib.block_size;

	if (unlikely(se->t_task_cdb[0] == COMPARE_AND_WRITE))
		len *= 2;
	if (unlikely(len > SRPT_MAX_TRANSFER))
		return refuse(cmd, TCM_INVALID_CDB_FIELD, "it transfers more than 64 MiB");
	if (exceeds_backend(se->se_dev, len))
		return refuse(cmd, TCM_INVALID_CDB_FIELD,
			      "it exceeds the backstore's maximum transfer length");
	if (unlikely(se->data_direction == DMA_TO_DEVICE && len != cmd->data.len))
		return refuse(cmd, TCM_INVALID_FIELD_IN_COMMAND_IU,
			      "its data is not as long as its CDB says");
	se->data_length = len;
	cmd->buffer_len = len;
	return true;
}

/* Settles how much the backend moves, and how much buffer it needs for that. */
static bool set_length(struct srpt_cmd *cmd)
{
	struct se_cmd *se = &cmd->se;
	u32 overrun = 0;

	if (unlikely(se->data_direction == DMA_NONE)) {
		se->data_length = 0;
	} else if (likely(cmd->cdb.traits & (SRPT_CDB_BLOCKS | SRPT_CDB_SAME))) {
		return size_blocks(cmd);
	} else if (se->data_direction == DMA_FROM_DEVICE) {
		/* LIO answers this for a passthrough backend, and skips its allocation length. */
		if (se->t_task_cdb[0] == REPORT_LUNS)
			se->data_length = get_unaligned_be32(se->t_task_cdb + 6);
		se->data_length = min(se->data_length, max_t(u32, cmd->data.len, SRPT_REPORT_ROOM));
		/* pscsi takes a buffer of no length for a bug. */
		if (se->data_length || !is_passthrough(se->se_dev))
			overrun = SRPT_REPORT_OVERRUN;
	} else {
		/* A passthrough backend would send the buffer, whatever the CDB says. */
		if (cmd->cdb.traits & SRPT_CDB_DATA_OUT)
			se->data_length = srpt_parameter_list_length(se->t_task_cdb,
								     se->data_length);
		if (se->data_length > cmd->data.len)
			return refuse(cmd, TCM_INVALID_FIELD_IN_COMMAND_IU,
				      "its data is not as long as its CDB says");
	}
	cmd->buffer_len = se->data_length + overrun;
	return true;
}

/* After a failed read LIO would warn, and does no more than this. */
static sense_reason_t compare_read_ended(struct se_cmd *se, bool success, int *is_final)
{
	if (success)
		return to_srpt_cmd(se)->lio_compare(se, success, is_final);
	up(&se->se_dev->caw_sem);
	return TCM_NO_SENSE;
}

/* The callback releases a semaphore, so it is set only now that this will be taken. */
static sense_reason_t start_compare_and_write(struct se_cmd *se)
{
	se->transport_complete_callback = compare_read_ended;
	return to_srpt_cmd(se)->lio_execute(se);
}

static void restore_mapping_reference(struct se_device *dev)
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
		mapping = find_mapping(acl, lun);
		if (mapping && !kref_read(&mapping->pr_kref)) {
			kref_init(&mapping->pr_kref);
			reinit_completion(&mapping->pr_comp);
		}
	}
	target_put_nacl(acl);
}

/* If this has to register the new holder, LIO drops the reference that its mapping owns. */
static sense_reason_t register_and_move(struct se_cmd *se)
{
	struct se_device *dev = se->se_dev;
	struct se_lun *lun = se->se_lun;
	sense_reason_t reason;

	/* The command is answered before the call returns. */
	kref_get(&se->cmd_kref);
	percpu_ref_get(&lun->lun_ref);
	reason = to_srpt_cmd(se)->lio_execute(se);
	if (!reason)
		restore_mapping_reference(dev);
	percpu_ref_put(&lun->lun_ref);
	target_put_sess_cmd(se);
	return reason;
}

/*
 * For a read-only mapping, pscsi would set the WP bit from an interrupt, with calls
 * that sleep. So it is kept from finding the mapping, and finish_mode_sense() does it.
 */
static sense_reason_t start_mode_sense(struct se_cmd *se)
{
	se->orig_fe_lun = NO_LUN;
	return to_srpt_cmd(se)->lio_execute(se);
}

static void finish_mode_sense(struct srpt_cmd *cmd)
{
	struct se_cmd *se = &cmd->se;
	unsigned int at = se->t_task_cdb[0] == MODE_SENSE ? 2 : 3;

	se->orig_fe_lun = cmd->lun;
	if (se->scsi_status == SAM_STAT_GOOD && at < se->data_length && target_lun_is_rdonly(se))
		((u8 *)sg_virt(se->t_data_sg))[at] |= MODE_HEADER_WP;
}

static void intercept(struct srpt_cmd *cmd, sense_reason_t (*execute)(struct se_cmd *se))
{
	cmd->lio_execute = cmd->se.execute_cmd;
	cmd->se.execute_cmd = execute;
}

/* The faults of single commands in LIO's emulation */
static bool guard_emulation(struct srpt_cmd *cmd)
{
	static const char unprotected[] = "LIO would not update its protection information";
	struct se_cmd *se = &cmd->se;
	u8 *bytes = se->t_task_cdb;

	if (bytes[0] == PERSISTENT_RESERVE_OUT) {
		/* A reset would wait for it, holding the mutex that it needs. */
		if ((bytes[1] & SERVICE_ACTION) == PREEMPT_AND_ABORT)
			se->transport_state |= CMD_T_FABRIC_STOP;
		if ((bytes[1] & SERVICE_ACTION) == REGISTER_AND_MOVE)
			intercept(cmd, register_and_move);
	}
	if (is_passthrough(se->se_dev)) {
		if (bytes[0] == MODE_SENSE || bytes[0] == MODE_SENSE_10)
			intercept(cmd, start_mode_sense);
		return true;
	}

	switch (bytes[0]) {
	case COMPARE_AND_WRITE:
		if (has_emulated_protection(se->se_dev))
			return refuse(cmd, TCM_UNSUPPORTED_SCSI_OPCODE, unprotected);
		cmd->lio_compare = se->transport_complete_callback;
		se->transport_complete_callback = NULL;
		intercept(cmd, start_compare_and_write);
		return true;
	case SYNCHRONIZE_CACHE:
	case SYNCHRONIZE_CACHE_16:
		/* fileio would go on using the command and the file after its answer. */
		bytes[1] &= ~SYNCHRONIZE_IMMED;
		return true;
	case VERIFY:
	case VERIFY_16:
		return se->data_direction == DMA_NONE ||
		       refuse(cmd, TCM_INVALID_CDB_FIELD, "LIO would not compare its data");
	default:
		return !(cmd->cdb.traits & SRPT_CDB_SAME && se->prot_op) ||
		       refuse(cmd, TCM_UNSUPPORTED_SCSI_OPCODE, unprotected);
	}
}

static int task_attribute(const struct srp_cmd *request)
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
 * Has LIO parse a command, and checks it. Never waits for a backstore. Returns
 * false if that has ended the command.
 */
bool srpt_lio_prepare(struct srpt_cmd *cmd, struct srp_cmd *request)
{
	struct se_cmd *se = &cmd->se;
	sense_reason_t reason;

	if (unlikely(target_init_cmd(se, cmd->ch->session, cmd->sense, cmd->lun, cmd->data.len,
				     task_attribute(request), cmd->data.dir,
				     TARGET_SCF_UNKNOWN_SIZE))) {
		/* The session has stopped, so no response will leave. */
		srpt_command_done(cmd, SAM_STAT_BUSY, 0, 0);
		return false;
	}
	cmd->in_lio = true;

	reason = target_cmd_init_cdb(se, (u8 *)request + offsetof(struct srp_cmd, cdb), SRPT_GFP);
	if (unlikely(reason))
		return fail(cmd, reason);
	if (!find_lun(cmd))
		return false;
	static_assert(TCM_MAX_COMMAND_SIZE >= 32);
	srpt_decode_cdb(se->t_task_cdb, is_disk(se->se_dev), &cmd->cdb);
	if (!set_direction(cmd) || !parse(cmd) || !check_access(cmd) || !set_length(cmd))
		return false;

	cmd->task_attribute = se->sam_task_attr;
	if (unlikely(se->sam_task_attr == TCM_ORDERED_TAG))
		se->sam_task_attr = TCM_SIMPLE_TAG;
	return likely(cmd->cdb.traits & SRPT_CDB_BLOCKS && !se->transport_complete_callback) ||
	       guard_emulation(cmd);
}

/* Whether LIO answers from memory, so that the command need not wait for the disk */
bool srpt_lio_answers_at_once(const struct srpt_cmd *cmd)
{
	return unlikely(cmd->cdb.traits & SRPT_CDB_REPORT) &&
	       (!is_passthrough(cmd->se.se_dev) || cmd->se.t_task_cdb[0] == REPORT_LUNS);
}

bool srpt_lio_is_ramdisk(const struct se_device *dev)
{
	return !strcmp(dev->transport->name, "rd_mcp");
}

/* For a ramdisk: whether it will only copy, and neither allocate nor take a semaphore */
bool srpt_lio_only_copies(const struct srpt_cmd *cmd)
{
	return cmd->cdb.traits & SRPT_CDB_BLOCKS && !cmd->se.prot_op &&
	       !(cmd->se.se_cmd_flags & SCF_COMPARE_AND_WRITE);
}

void srpt_lio_set_buffer(struct srpt_cmd *cmd, struct scatterlist *pages, unsigned int count)
{
	cmd->se.t_data_sg = pages;
	cmd->se.t_data_nents = count;
	cmd->se.se_cmd_flags |= SCF_PASSTHROUGH_SG_TO_MEM_NOALLOC;
}

/* LIO's NAA designator is a 6, the company ID, and the hexadecimal digits of the serial. */
static bool has_designator(const struct se_device *dev, const u8 *designator)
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
static struct se_lun *find_destination(struct se_node_acl *acl, const u8 *designator,
				       bool *is_read_only)
{
	struct se_dev_entry *mapping;

	guard(rcu)();
	hlist_for_each_entry_rcu(mapping, &acl->lun_entry_hlist, link) {
		struct se_lun *lun = mapping->se_lun;
		struct se_device *dev = rcu_dereference(lun->lun_se_dev);

		if (dev && dev->dev_attrib.emulate_3pc && has_designator(dev, designator)) {
			*is_read_only = mapping->lun_access_ro || lun->lun_access_ro;
			return percpu_ref_tryget_live(&lun->lun_ref) ? lun : NULL;
		}
	}
	return NULL;
}

/* LIO does not ask whether the destination is writable. It refuses a list that this skips. */
static bool check_copy(struct srpt_cmd *cmd)
{
	u8 list[COPY_HEADER_LEN + COPY_MAX_CSCDS * COPY_CSCD_LEN + COPY_SEGMENT_LEN] = {};
	const u8 *segment, *designator;
	struct se_cmd *se = &cmd->se;
	struct srpt_lun_queue *queue;
	unsigned int cscds, index;
	struct se_lun *lun;
	bool is_read_only;

	sg_copy_to_buffer(se->t_data_sg, se->t_data_nents, list, sizeof(list));
	cscds = get_unaligned_be16(list + 2) / COPY_CSCD_LEN;
	if (cscds > COPY_MAX_CSCDS)
		return true;
	segment = list + COPY_HEADER_LEN + cscds * COPY_CSCD_LEN;
	index = get_unaligned_be16(segment + 6);
	if (index >= cscds)
		return true;

	designator = list + COPY_HEADER_LEN + index * COPY_CSCD_LEN + 8;
	cmd->cdb.extent.lba = get_unaligned_be64(segment + 20);
	cmd->cdb.extent.blocks = get_unaligned_be16(segment + 10);
	if (has_designator(se->se_dev, designator))
		return true;

	lun = find_destination(se->se_sess->se_node_acl, designator, &is_read_only);
	if (!lun)
		return refuse(cmd, TCM_COPY_TARGET_DEVICE_NOT_REACHABLE,
			      "its destination is not mapped");
	queue = srpt_get_lun_queue(cmd->ch, rcu_dereference_raw(lun->lun_se_dev));
	percpu_ref_put(&lun->lun_ref);
	if (is_read_only)
		return refuse(cmd, TCM_WRITE_PROTECTED, "it could change a read-only LUN");
	if (!queue)
		return fail(cmd, TCM_OUT_OF_RESOURCES);
	return srpt_redirect(cmd, queue);
}

/* For a command whose data has arrived. Returns false if that has ended the command. */
bool srpt_lio_check_data(struct srpt_cmd *cmd)
{
	return likely(cmd->se.t_task_cdb[0] != EXTENDED_COPY) || !cmd->se.data_length ||
	       is_passthrough(cmd->se.se_dev) || check_copy(cmd);
}

/* For a descriptor table that has arrived and is wrong */
void srpt_lio_refuse_table(struct srpt_cmd *cmd, const char *cause)
{
	refuse(cmd, TCM_INVALID_FIELD_IN_COMMAND_IU, cause);
}

/* Sleeps for as long as the backend does, unless it answers at once or only copies. */
void srpt_lio_submit(struct srpt_cmd *cmd)
{
	target_submit(&cmd->se);
}

/* Whether only the scheduler stands between a submitted command and its outcome */
bool srpt_lio_is_about_to_answer(const struct srpt_cmd *cmd)
{
	/* Acquire: the flags were set while LIO parsed the command, perhaps on another CPU. */
	return smp_load_acquire(&cmd->se.transport_state) & CMD_T_COMPLETE &&
	       !(READ_ONCE(cmd->se.se_cmd_flags) & SCF_COMPARE_AND_WRITE);
}

/* Keeps a reset from waiting for a submitted command whose outcome no longer matters. */
void srpt_lio_disregard(struct srpt_cmd *cmd)
{
	scoped_guard(spinlock_irqsave, &cmd->se.t_state_lock)
		cmd->se.transport_state |= CMD_T_FABRIC_STOP;
}

/* The TAS bit of the control mode page, for a command that has not been answered */
bool srpt_lio_reports_aborts(const struct srpt_cmd *cmd)
{
	return cmd->se.se_dev->dev_attrib.emulate_tas;
}

int srpt_write_pending(struct se_cmd *se)
{
	target_execute_cmd(se);
	return 0;
}

static u32 sense_length(const struct se_cmd *se)
{
	return se->se_cmd_flags & (SCF_TRANSPORT_TASK_SENSE | SCF_EMULATED_TASK_SENSE) ?
	       se->scsi_sense_length : 0;
}

int srpt_queue_data_in(struct se_cmd *se)
{
	struct srpt_cmd *cmd = to_srpt_cmd(se);

	if (unlikely(se->orig_fe_lun != cmd->lun))
		finish_mode_sense(cmd);
	srpt_command_done(cmd, se->scsi_status, sense_length(se),
			  min(se->data_length, cmd->buffer_len));
	return 0;
}

/* LIO has aborted a command, and left it counted. Another fabric's ORDERED task would hang. */
void srpt_aborted_task(struct se_cmd *se)
{
	struct se_device *dev = se->se_dev;

	if (se->se_cmd_flags & SCF_TASK_ATTR_SET && atomic_dec_and_test(&dev->non_ordered) &&
	    atomic_read(&dev->delayed_cmd_count))
		schedule_work(&dev->delayed_cmd_work);
	se->se_cmd_flags &= ~SCF_TASK_ATTR_SET;
	srpt_command_preempted(to_srpt_cmd(se));
}

int srpt_queue_status(struct se_cmd *se)
{
	struct srpt_cmd *cmd = to_srpt_cmd(se);

	if (unlikely(se->scsi_status == SAM_STAT_TASK_ABORTED &&
		     se->transport_state & CMD_T_ABORTED)) {
		srpt_aborted_task(se);
	} else if (unlikely(se->t_state == TRANSPORT_NEW_CMD)) {
		/* Only an allocation fails a new command, and LIO calls that NOT READY. */
		pr_notice_ratelimited("ib.%16phN must repeat a command for LUN %llu: %s\n",
				      cmd->ch->initiator_id, cmd->lun, "memory is short");
		srpt_command_done(cmd, SAM_STAT_BUSY, 0, 0);
	} else {
		srpt_command_done(cmd, se->scsi_status, sense_length(se), 0);
	}
	return 0;
}

int srpt_check_stop_free(struct se_cmd *se)
{
	return target_put_sess_cmd(se);
}

void srpt_release_cmd(struct se_cmd *se)
{
	srpt_command_released(to_srpt_cmd(se));
}

/* The channel's queue for a LUN. NULL if that is not mapped, or if memory is short. */
struct srpt_lun_queue *srpt_lio_find_queue(struct srpt_channel *ch, u64 number)
{
	struct srpt_lun_queue *queue;
	struct se_dev_entry *mapping;
	struct se_lun *lun = NULL;

	scoped_guard(rcu) {
		mapping = find_mapping(ch->session->se_node_acl, number);
		if (!mapping || !percpu_ref_tryget_live(&mapping->se_lun->lun_ref))
			return ERR_PTR(-ENODEV);
		lun = mapping->se_lun;
	}
	queue = srpt_get_lun_queue(ch, rcu_dereference_raw(lun->lun_se_dev));
	percpu_ref_put(&lun->lun_ref);
	return queue ?: ERR_PTR(-ENOMEM);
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
char *srpt_lio_name_backstore(struct se_device *dev)
{
	const char *name = config_item_name(&dev->dev_group.cg_item);

	/* The stand-in for LUN 0 has no directory. */
	if (dev->se_hba->hba_flags & HBA_FLAGS_INTERNAL_USE)
		return kstrdup("virtual", GFP_KERNEL);
	return kasprintf(GFP_KERNEL, "%s/%s", config_item_name(&dev->se_hba->hba_group.cg_item),
			 name);
}

/* Returns whether srpt_reset_done() will follow, which it can before this returns. */
bool srpt_lio_reset(struct srpt_cmd *tmf)
{
	tmf->in_lio = true;
	if (!target_submit_tmr(&tmf->se, tmf->ch->session, tmf->sense, tmf->lun, NULL,
			       TMR_LUN_RESET, SRPT_GFP, 0, 0))
		return true;
	tmf->in_lio = false;
	return false;
}

void srpt_queue_tm_rsp(struct se_cmd *se)
{
	srpt_reset_done(to_srpt_cmd(se), se->se_tmr_req->response == TMR_FUNCTION_COMPLETE);
}

/*
 * Takes no more commands. LIO would end the session's SPC-2 reservations only with
 * the session itself, which one stuck disk can keep for ever.
 */
void srpt_lio_stop_session(struct se_session *session)
{
	struct se_dev_entry *mapping;

	target_stop_session(session);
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

/* LIO has released every command, so this waits only for its last instructions. */
void srpt_lio_remove_session(struct se_session *session)
{
	if (atomic_read(&session->cmd_cnt->stopped))
		target_wait_for_sess_cmds(session);
	target_remove_session(session);
}
