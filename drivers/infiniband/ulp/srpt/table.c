// SPDX-License-Identifier: GPL-2.0
/* A descriptor table that is not, or not wholly, inside its command, and has to be fetched */

#include "srpt.h"

/* Points the table's cursor at the initiator's copy. Returns whether there was memory. */
bool srpt_prepare_table(struct srpt_cmd *cmd)
{
	u32 len = cmd->data.table_len;

	cmd->table = srpt_get_buffer(cmd->ch, len);
	if (!cmd->table)
		return false;
	srpt_sync_buffer(cmd->ch, cmd->table, len, true);
	cmd->table_cursor = (struct srpt_cursor){
		.left = len,
		.desc = cmd->data.desc,
		.sg = cmd->table->runs,
	};
	return true;
}

/* Directs the command's data to the table that has arrived, or says what is wrong with it. */
const char *srpt_adopt_table(struct srpt_cmd *cmd)
{
	struct scatterlist *run = cmd->table->runs;
	u64 sum = 0;

	srpt_sync_buffer(cmd->ch, cmd->table, cmd->data.table_len, false);
	cmd->cursor.desc = sg_virt(run);
	cmd->cursor.table_page = cmd->table->pages;

	for (u32 left = cmd->data.table_len, len; left; left -= len, run++) {
		len = min(left, run->length);
		sum += srpt_add_descriptors(sg_virt(run), len / sizeof(struct srpt_descriptor));
	}
	return srpt_check_sum(sum, cmd->data.len);
}
