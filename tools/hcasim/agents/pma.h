/* SPDX-License-Identifier: GPL-2.0 */
/* The performance management agent, of an adapter or of a switch. */
#ifndef HCASIM_AGENTS_PMA_H
#define HCASIM_AGENTS_PMA_H

#include "wire/mad.h"

unsigned int pma_selected_port(const u8 *mad);
/* The counters are those of the selected port, or NULL if there is no such port. */
enum mad_status pma_answer(u64 *counters, u8 *mad);

#endif
