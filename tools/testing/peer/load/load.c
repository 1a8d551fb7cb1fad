// SPDX-License-Identifier: GPL-2.0
/*
 * A load generator for the host's end of a cable. It borrows channels that the
 * scripted peer has opened, and repeats one request on the first USED in turn.
 * On the others it only acknowledges the target's probes of an idle channel.
 *
 *   load CABLE LID TARGET_LID MTU DEPTH BURSTS COMMANDS USED [QPN TARGET_QPN PSN TARGET_PSN]...
 *
 * It keeps DEPTH commands outstanding. With BURSTS it waits for all before it sends more.
 * The request comes on standard input. It prints each channel's two PSNs, then
 * the nanoseconds of the run, then those of each command.
 */
#include <err.h>
#include <errno.h>
#include <inttypes.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/queue.h>
#include <sys/socket.h>
#include <time.h>

#include "wire/frame.h"
#include "wire/packet.h"

#define PATIENCE_MS	60000
#define MAX_REQUEST	16384

enum { CABLE = 1, LID, TARGET_LID, MTU, DEPTH, BURSTS, COMMANDS, USED, CHANNELS };
enum { SRP_RSP = 0xc1, SRP_TAG = 8, SRP_STATUS = 19, SRP_RSP_SIZE = 36 };

struct channel {
	u32 qpn, target_qpn, psn, target_psn, messages;
};

struct frame {
	STAILQ_ENTRY(frame) link;
	size_t length;
	u8 bytes[HCASIM_MAX_FRAME];
};

static STAILQ_HEAD(, frame) unsent = STAILQ_HEAD_INITIALIZER(unsent);
static u32 settings[CHANNELS];
static struct channel *channels;
static u32 channel_count, started, finished;
static u64 *times;		/* of a command's start, and then its length */
static u8 request[MAX_REQUEST];
static u32 request_length;

static void *allocate(size_t count, size_t size)
{
	void *memory = calloc(count, size);

	if (!memory)
		err(1, "cannot allocate memory");
	return memory;
}

static u64 now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec * 1000000000ULL + time.tv_nsec;
}

static void queue(const struct channel *channel, struct packet packet)
{
	struct frame *frame = allocate(1, sizeof(*frame));

	packet.slid = settings[LID];
	packet.dlid = settings[TARGET_LID];
	packet.pkey = 0xffff;
	packet.dest_qp = channel->target_qpn;
	packet.syndrome = AETH_ACK;
	packet.msn = channel->messages & PSN_MASK;
	frame->length = packet_build(&packet, frame->bytes);
	STAILQ_INSERT_TAIL(&unsent, frame, link);
}

static void flush(void)
{
	while (!STAILQ_EMPTY(&unsent)) {
		struct frame *frame = STAILQ_FIRST(&unsent);

		if (send((int)settings[CABLE], frame->bytes, frame->length, MSG_DONTWAIT) < 0) {
			if (errno != EAGAIN)
				err(1, "cannot send on the cable");
			return;
		}
		STAILQ_REMOVE_HEAD(&unsent, link);
		free(frame);
	}
}

/* Without data it sends zeros.  Returns the PSN that follows. */
static u32 queue_message(const struct channel *channel, unsigned int kind, u32 psn, const u8 *data,
			 u32 length)
{
	static const u8 zeros[MAX_MTU];
	u32 done = 0;

	do {
		u32 part = min(length - done, settings[MTU]);
		bool last = done + part == length;

		queue(channel, (struct packet) {
			.opcode = packet_rc_opcode(kind | (done ? 0 : IS_FIRST) | (last ? IS_LAST : 0)),
			.psn = psn,
			.ack_request = last && kind == IS_SEND,
			.payload = data ? data + done : zeros,
			.length = part,
		});
		psn = psn_add(psn, 1);
		done += part;
	} while (done < length);
	return psn;
}

static void start_command(void)
{
	struct channel *channel = &channels[started % settings[USED]];

	put64(request, SRP_TAG, started);
	times[started++] = now();
	channel->psn = queue_message(channel, IS_SEND, channel->psn, request, request_length);
}

static void start_commands(void)
{
	while (started < min(finished + settings[DEPTH], settings[COMMANDS]))
		start_command();
}

static void finish_command(const struct packet *packet)
{
	u64 tag;

	if (packet->length < SRP_RSP_SIZE || packet->payload[0] != SRP_RSP)
		errx(1, "the target sent something other than a response");
	tag = get64(packet->payload, SRP_TAG);
	if (tag >= started || packet->payload[SRP_STATUS])
		errx(1, "command %" PRIu64 " ended with status %#x", tag, packet->payload[SRP_STATUS]);
	times[tag] = now() - times[tag];
	finished++;
	if (!settings[BURSTS] || finished == started)
		start_commands();
}

/* The cable loses nothing, so there is nothing to repeat. */
static void serve(struct channel *channel, const struct packet *packet)
{
	unsigned int traits = packet_traits(packet->opcode);

	if (traits & IS_ACK) {
		if (packet->syndrome > AETH_ACK)
			errx(1, "the target sent NAK %#x", packet->syndrome);
		return;
	}
	if (packet->psn != channel->target_psn)
		errx(1, "the target sent PSN %u in place of %u", packet->psn, channel->target_psn);

	channel->messages += !!(traits & (IS_LAST | IS_READ));
	if (traits & IS_READ) {
		channel->target_psn = queue_message(channel, IS_READ_DATA, packet->psn, NULL,
						    packet->dma_length);
		return;
	}
	channel->target_psn = psn_add(packet->psn, 1);
	if (packet->ack_request)
		queue(channel, (struct packet) { .opcode = RC_ACKNOWLEDGE, .psn = packet->psn });
	if (traits & IS_SEND)
		finish_command(packet);
}

static bool receive(void)
{
	u8 frame[HCASIM_MAX_FRAME];
	ssize_t length = recv((int)settings[CABLE], frame, sizeof(frame), MSG_DONTWAIT);
	struct packet packet;

	if (length < 0 && errno == EAGAIN)
		return false;
	if (length <= 1 || !packet_parse(&packet, frame, length))
		errx(1, "the link has gone down");
	for (u32 i = 0; i < channel_count; i++)
		if (channels[i].qpn == packet.dest_qp)
			serve(&channels[i], &packet);
	return true;
}

static void run(void)
{
	start_commands();
	for (flush(); finished < settings[COMMANDS] || !STAILQ_EMPTY(&unsent); flush()) {
		struct pollfd cable = {
			(int)settings[CABLE], STAILQ_EMPTY(&unsent) ? POLLIN : POLLIN | POLLOUT, 0
		};

		if (!receive() && !poll(&cable, 1, PATIENCE_MS))
			errx(1, "the target has been silent for %d s", PATIENCE_MS / 1000);
	}
}

static u32 number(const char *text)
{
	char *end;
	unsigned long value = strtoul(text, &end, 10);

	if (end == text || *end || value > UINT32_MAX)
		errx(2, "%s is not a number", text);
	return value;
}

int main(int argc, char **argv)
{
	u64 start;

	if (argc <= CHANNELS || (argc - CHANNELS) % 4)
		errx(2, "usage: load CABLE LID LID MTU DEPTH BURSTS COMMANDS USED [QPN QPN PSN PSN]...");
	for (int i = CABLE; i < CHANNELS; i++)
		settings[i] = number(argv[i]);
	if (!settings[MTU] || settings[MTU] > MAX_MTU)
		errx(2, "the MTU must be from 1 to %d", MAX_MTU);
	channels = allocate(argc, sizeof(*channels));
	for (char **at = argv + CHANNELS; *at; at += 4)
		channels[channel_count++] = (struct channel) {
			number(at[0]), number(at[1]), number(at[2]) & PSN_MASK, number(at[3]), 0
		};
	if (!settings[USED] || settings[USED] > channel_count)
		errx(2, "from 1 to %u channels can be used", channel_count);
	times = allocate(settings[COMMANDS], sizeof(*times));
	request_length = fread(request, 1, sizeof(request), stdin);

	start = now();
	run();
	start = now() - start;

	for (u32 i = 0; i < channel_count; i++)
		printf("%u %u\n", channels[i].psn, channels[i].target_psn);
	printf("%" PRIu64 "\n", start);
	for (u32 i = 0; i < finished; i++)
		printf("%" PRIu64 "\n", times[i]);
	return 0;
}
