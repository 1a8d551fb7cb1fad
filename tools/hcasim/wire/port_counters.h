/* SPDX-License-Identifier: GPL-2.0 */
/* The PortCounters attribute of the performance management class. */
#ifndef HCASIM_WIRE_PORT_COUNTERS_H
#define HCASIM_WIRE_PORT_COUNTERS_H

/* Numbered as the bits of CounterSelect. */
enum port_counter {
	COUNT_LINK_DOWNED	= 2,
	COUNT_RECEIVE_ERRORS	= 3,
	COUNT_RELAY_ERRORS	= 5,
	COUNT_SEND_DISCARDS	= 6,
	COUNT_VL15_DROPPED	= 11,
	COUNT_WORDS_SENT	= 12,
	COUNT_WORDS_RECEIVED	= 13,
	COUNT_PACKETS_SENT	= 14,
	COUNT_PACKETS_RECEIVED	= 15,
	PORT_COUNTERS
};

#endif
