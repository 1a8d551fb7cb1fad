// SPDX-License-Identifier: GPL-2.0
/* Cables over Unix sockets, and their capture. */
#include <errno.h>
#include <stdio.h>
#include <sys/socket.h>
#include <time.h>
#include <unistd.h>

#include "cable.h"
#include "field.h"

/* Wireshark reads InfiniBand only inside ERF records. */
#define PCAP_MAGIC	0xa1b2c3d4
#define LINKTYPE_ERF	197

enum {
	ERF_TYPE		= FIELD(0x08, 31, 24),
	ERF_VARIABLE_LENGTH	= FLAG(0x08, 18),
	ERF_INTERFACE		= FIELD(0x08, 17, 16),
	ERF_RECORD_LENGTH	= FIELD(0x08, 15, 0),
	ERF_WIRE_LENGTH		= FIELD(0x0c, 15, 0),
	ERF_SIZE		= 16,
	ERF_INFINIBAND		= 21,
};

enum direction { SENT, RECEIVED };

bool hcasim_cable_capture(struct hcasim_cable *cable, const char *path)
{
	const struct {
		u32 magic;
		u16 major, minor;
		u32 zone, accuracy, snap_length, link_type;
	} header = { PCAP_MAGIC, 2, 4, 0, 0, UINT16_MAX, LINKTYPE_ERF };

	cable->capture = fopen(path, "wbe");
	return cable->capture && fwrite(&header, sizeof(header), 1, cable->capture) == 1 &&
	       !fflush(cable->capture);
}

static void capture_frame(struct hcasim_cable *cable, enum direction direction, const void *frame,
			  size_t length)
{
	u8 erf[ERF_SIZE] = {};
	struct timespec now;
	u32 record[4];
	u64 stamp;

	if (!cable->capture || length == 1)
		return;

	clock_gettime(CLOCK_REALTIME, &now);
	record[0] = now.tv_sec;
	record[1] = now.tv_nsec / 1000;
	record[2] = ERF_SIZE + length;
	record[3] = ERF_SIZE + length;

	/* Seconds and their binary fraction, little-endian. */
	stamp = (u64)now.tv_sec << 32 | ((u64)now.tv_nsec << 32) / 1000000000;
	put64(erf, 0, __builtin_bswap64(stamp));
	put(erf, ERF_TYPE, ERF_INFINIBAND);
	put(erf, ERF_VARIABLE_LENGTH, 1);
	put(erf, ERF_INTERFACE, direction);
	put(erf, ERF_RECORD_LENGTH, ERF_SIZE + length);
	put(erf, ERF_WIRE_LENGTH, length);

	fwrite(record, sizeof(record), 1, cable->capture);
	fwrite(erf, sizeof(erf), 1, cable->capture);
	fwrite(frame, length, 1, cable->capture);
	if (fflush(cable->capture)) {
		perror("hcasim: the capture ends here");
		fclose(cable->capture);
		cable->capture = NULL;
	}
}

void hcasim_cable_close(struct hcasim_cable *cable)
{
	if (cable->socket >= 0)
		close(cable->socket);
	if (cable->capture)
		fclose(cable->capture);
	*cable = (struct hcasim_cable) { .socket = -1 };
}

static bool would_block(void)
{
	return errno == EAGAIN || errno == EINTR;
}

/* A frame for an end that has gone is lost, as on a cut cable. */
bool hcasim_cable_send(struct hcasim_cable *cable, const void *frame, size_t length)
{
	cable->full = send(cable->socket, frame, length, MSG_DONTWAIT | MSG_NOSIGNAL) < 0 &&
		      would_block();
	if (!cable->full)
		capture_frame(cable, SENT, frame, length);
	return !cable->full;
}

size_t hcasim_cable_receive(struct hcasim_cable *cable, uint8_t frame[HCASIM_MAX_FRAME])
{
	ssize_t length;

	if (cable->cut)
		return 0;
	length = recv(cable->socket, frame, HCASIM_MAX_FRAME, MSG_DONTWAIT);
	if (length < 0 && would_block())
		return 0;
	if (length <= 0) {
		cable->cut = true;
		frame[0] = HCASIM_LINK_DOWN;
		return 1;
	}
	capture_frame(cable, RECEIVED, frame, length);
	return length;
}
