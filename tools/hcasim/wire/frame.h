/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A cable carries frames: whole packets from LRH to VCRC, and single bytes by
 * which each end says whether it wants the link up.
 */
#ifndef HCASIM_WIRE_FRAME_H
#define HCASIM_WIRE_FRAME_H

#define HCASIM_MAX_FRAME	(4096 + 128)
#define HCASIM_LINK_DOWN	0
#define HCASIM_LINK_UP		1

#endif
