// SPDX-License-Identifier: GPL-2.0
/* What every chip says of itself in the same way. */
#include <string.h>

#include "query.h"
#include "state.h"

enum {
	ADAPTER_VENDOR		= WORD(0x00),
	ADAPTER_DEVICE		= WORD(0x04),
	ADAPTER_REVISION	= WORD(0x08),
	ADAPTER_INTA_PIN	= FIELD(0x10, 31, 24),
	ADAPTER_BOARD_ID	= 0xf0,
};

void put_all(u8 *out, const u32 (*fields)[2], size_t count)
{
	for (size_t i = 0; i < count; i++)
		put(out, fields[i][0], fields[i][1]);
}

void describe_firmware(const struct hcasim *hca, u8 *out)
{
	put(out, FW_MAJOR, hca->chip->firmware[0]);
	put(out, FW_MINOR, hca->chip->firmware[1]);
	put(out, FW_SUBMINOR, hca->chip->firmware[2]);
	put(out, FW_ERROR_BUFFER_WORDS, ERROR_BUFFER_WORDS);
}

enum status cmd_query_adapter(struct hcasim *hca, struct command *cmd)
{
	const char *board_id = hca->chip->board_id;

	if (is_tavor(hca)) {
		put(cmd->out, ADAPTER_VENDOR, HCASIM_VENDOR_ID);
		put(cmd->out, ADAPTER_DEVICE, hca->chip->device_id);
		put(cmd->out, ADAPTER_REVISION, hca->chip->node_revision);
	}
	put(cmd->out, ADAPTER_INTA_PIN, INTA_PIN);
	/* Flash holds the text with the bytes of each word reversed. */
	for (size_t i = 0; i < strlen(board_id); i++)
		cmd->out[ADAPTER_BOARD_ID + (i ^ 3)] = board_id[i];
	return STATUS_OK;
}
