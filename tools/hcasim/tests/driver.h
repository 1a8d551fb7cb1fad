/* SPDX-License-Identifier: GPL-2.0 */
/* The test driver: commands, bring-up, events and MADs. */
#ifndef HCASIM_TESTS_DRIVER_H
#define HCASIM_TESTS_DRIVER_H

#include "host.h"

void write_register(struct card *card, u32 offset, u32 value);
void doorbell(struct card *card, u32 offset, u32 first, u32 second);
u32 read_register(struct card *card, u32 offset);
u8 *inbox(struct card *card);
void post_command(struct card *card, u32 control, u32 modifier, u64 in_param);
u8 command(struct card *card, u32 opcode, u32 modifier);
u8 command_with(struct card *card, u32 opcode, u32 opcode_modifier, u32 modifier, u64 in_param);
void start_firmware(struct card *card);
u8 *describe_hca(struct card *card);
u8 *describe_region(struct card *card, u32 index, u64 start, u64 length);
u32 region_index(const struct card *card, u32 key);
u32 create_eq(struct card *card, u32 eqn, u32 interrupt);
void init_card(struct card *card);
const u8 *next_event(struct card *card);
bool took_event(struct card *card, u32 type, u32 number);
u8 *describe_smp(struct card *card, u32 method, u32 attribute);
const u8 *run_mad(struct card *card);
u32 set_port(struct card *card, u32 state);
u32 port_state(struct card *card);
void open_port(struct card *card);
void activate_both(void);

#endif
