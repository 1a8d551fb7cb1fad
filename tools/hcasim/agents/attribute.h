/* SPDX-License-Identifier: GPL-2.0 */
/* What the SMAs of an adapter and of a switch share.  info is a port's PortInfo, data a MAD's. */
#ifndef HCASIM_AGENTS_ATTRIBUTE_H
#define HCASIM_AGENTS_ATTRIBUTE_H

#include "wire/mad.h"
#include "wire/smp.h"

enum mad_status mad_request_status(const u8 *mad);
enum mad_status smp_table_block(u8 *mad, u8 *table, size_t size, size_t block);
void node_info_start(u8 *data, enum node_type type, unsigned int arrival_port);
void port_info_init(u8 *info, u32 mtu_code);
bool port_info_is_valid(const u8 *info, const u8 *data);
void port_info_store(u8 *info, const u8 *data);
void trap_start(u8 *mad, const u8 *info, u64 tid, enum node_type producer, u32 type, u32 number);

#endif
