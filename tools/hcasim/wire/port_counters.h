/* SPDX-License-Identifier: GPL-2.0 */
/* The PortCounters attribute of the performance management class. */
#ifndef HCASIM_WIRE_PORT_COUNTERS_H
#define HCASIM_WIRE_PORT_COUNTERS_H

/* Numbered as the bits of CounterSelect. */
enum port_counter {
	LINK_DOWNED_COUNTER		= 2,
	PORT_RCV_ERRORS			= 3,
	PORT_RCV_SWITCH_RELAY_ERRORS	= 5,
	PORT_XMIT_DISCARDS		= 6,
	PORT_XMIT_CONSTRAINT_ERRORS	= 7,
	PORT_RCV_CONSTRAINT_ERRORS	= 8,
	VL15_DROPPED			= 11,
	PORT_XMIT_DATA			= 12,
	PORT_RCV_DATA			= 13,
	PORT_XMIT_PKTS			= 14,
	PORT_RCV_PKTS			= 15,
	PORT_COUNTERS
};

#endif
