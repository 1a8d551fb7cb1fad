// SPDX-License-Identifier: GPL-2.0
/* The simulated host: memory, interrupts, a clock and a very short cable. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "host.h"

struct card alice, bob;
u64 max_rounds = UINT64_MAX;
static u64 clock_now;

void check_equal(u64 actual, u64 expected, const char *text, const char *file, int line)
{
	if (actual == expected)
		return;
	fprintf(stderr, "%s:%d: %s is %#" PRIx64 ", not %#" PRIx64 "\n%s\n%s\n", file, line, text,
		actual, expected, alice.violation, bob.violation);
	abort();
}

static struct card *to_card(void *opaque)
{
	return opaque;
}

static bool in_memory(u64 address, size_t length)
{
	return address < MEMORY_SIZE && length <= MEMORY_SIZE - address;
}

static bool dma_read(void *opaque, u64 address, void *data, size_t length)
{
	if (in_memory(address, length))
		memcpy(data, to_card(opaque)->memory + address, length);
	return in_memory(address, length);
}

static bool dma_write(void *opaque, u64 address, const void *data, size_t length)
{
	if (in_memory(address, length))
		memcpy(to_card(opaque)->memory + address, data, length);
	return in_memory(address, length);
}

static bool is_bus_master(void *opaque)
{
	return to_card(opaque)->bus_master;
}

static u64 bar_address(void *opaque, enum hcasim_bar bar)
{
	if (bar == HCASIM_BAR_DDR)
		return DDR;
	return bar == HCASIM_BAR_CONTROL ? 0xfe000000 : 0xfd000000;
}

static void reset_config_space(void *opaque)
{
	to_card(opaque)->config_resets++;
}

static void set_intx(void *opaque, bool level)
{
	to_card(opaque)->intx = level;
}

static bool send_message(void *opaque, unsigned int vector)
{
	to_card(opaque)->messages[vector]++;
	return true;
}

static bool sends_messages(void *opaque)
{
	return !to_card(opaque)->uses_intx;
}

static bool transmit(void *opaque, unsigned int port, const void *frame, size_t length)
{
	struct card *card = opaque;

	if (port != 1)
		return true;
	if (card->wire_frames == WIRE_FRAMES)
		return false;
	if (length > 1) {
		bool lost = card->drop & 1;

		card->drop >>= 1;
		if (lost)
			return true;
	}
	memcpy(card->wire[card->wire_frames].bytes, frame, length);
	card->wire[card->wire_frames++].length = length;
	return true;
}

static void wake(void *opaque)
{
	to_card(opaque)->awake = true;
}

static u64 now(void *opaque)
{
	return clock_now;
}

static void log_line(void *opaque, const char *line)
{
	struct card *card = opaque;
	size_t used = strlen(card->log);

	if (strstr(line, "note: ") != line)
		snprintf(card->log + used, sizeof(card->log) - used, "%s\n", line);
	if (strstr(line, "violation: ") == line && !card->violation[0])
		snprintf(card->violation, sizeof(card->violation), "%s", line);
}

static bool report_pci_error(void *opaque, enum hcasim_pci_error severity)
{
	struct card *card = opaque;

	card->pci_errors[severity] += card->aer_enabled;
	return card->aer_enabled;
}

static const struct hcasim_host host = {
	dma_read, dma_write, is_bus_master, bar_address, reset_config_space, set_intx,
	send_message, transmit, wake, now, log_line, report_pci_error, sends_messages,
};

static void plug_in(struct card *card, const struct hcasim_chip *chip, u16 lid)
{
	*card = (struct card) {
		.memory = mmap(NULL, MEMORY_SIZE, PROT_READ | PROT_WRITE,
			       MAP_PRIVATE | MAP_ANONYMOUS, -1, 0),
		.heap = HEAP,
		.lid = lid,
		.tavor = chip->has_ddr,
		.bus_master = true,
		.deadline = HCASIM_NEVER,
	};
	CHECK(card->memory != MAP_FAILED);
	/* Little of it is touched, and clearing huge pages would slow the fuzzer. */
	madvise(card->memory, MEMORY_SIZE, MADV_NOHUGEPAGE);
	card->hca = hcasim_create(chip, 0x0002c90200000000 + 0x10UL * lid, &host, card);
}

static void unplug(struct card *card)
{
	CHECK(!card->violation[0]);
	hcasim_destroy(card->hca);
	munmap(card->memory, MEMORY_SIZE);
}

static void plug_in_both(const struct hcasim_chip *chip)
{
	clock_now = 0;
	plug_in(&alice, chip, 1);
	plug_in(&bob, chip, 2);
}

void rig_start(void)
{
	plug_in_both(hcasim_find_chip("sinai"));
}

void rig_use(const struct hcasim_chip *chip)
{
	rig_finish();
	plug_in_both(chip);
}

void rig_finish(void)
{
	unplug(&alice);
	unplug(&bob);
}

/* Calls the model only when it has asked for it, so that a lost wake-up shows. */
static bool serve(struct card *card, struct card *peer)
{
	if (card->frozen || (!card->awake && !peer->wire_frames && card->deadline > clock_now))
		return false;

	for (unsigned int i = 0; i < peer->wire_frames; i++)
		hcasim_receive(card->hca, 1, peer->wire[i].bytes, peer->wire[i].length);
	peer->awake |= peer->wire_frames == WIRE_FRAMES;
	peer->wire_frames = 0;
	card->awake = false;
	card->deadline = hcasim_run(card->hca);
	return true;
}

void settle(void)
{
	bool busy = true;

	for (u64 round = 0; busy && round < max_rounds; round++) {
		busy = serve(&alice, &bob);
		busy |= serve(&bob, &alice);
	}
}

static u64 next_deadline(const struct card *card)
{
	return card->frozen ? HCASIM_NEVER : card->deadline;
}

void pass_time(u64 nanoseconds)
{
	u64 end = clock_now + nanoseconds;

	settle();
	while (clock_now < end) {
		clock_now = min(end, min(next_deadline(&alice), next_deadline(&bob)));
		settle();
	}
}

/* Timers that fall due meanwhile run late. */
void skip_time(u64 nanoseconds)
{
	clock_now += nanoseconds;
	settle();
}

u64 counter(const struct card *card, const char *name)
{
	char text[1024], key[64];
	const char *found;

	hcasim_format_counters(card->hca, text, sizeof(text));
	snprintf(key, sizeof(key), "\"%s\": ", name);
	found = strstr(text, key);
	CHECK(found);
	return found ? strtoull(found + strlen(key), NULL, 10) : 0;
}

bool took_violation(struct card *card, const char *words)
{
	if (!strstr(card->violation, words))
		return false;
	card->violation[0] = '\0';
	return true;
}

bool took_log(struct card *card, const char *lines)
{
	bool same = !strcmp(card->log, lines);

	card->log[0] = '\0';
	return same;
}

void inject(struct card *card, const char *fault)
{
	CHECK(!hcasim_inject_fault(card->hca, fault));
	settle();
}

u32 allocate(struct card *card, u32 size)
{
	u32 address = card->heap;

	card->heap += (size + 4095) & ~4095U;
	CHECK(card->heap <= MEMORY_SIZE);
	return address;
}

u32 patterned(struct card *card, u32 size)
{
	u32 address = allocate(card, size);

	for (u32 i = 0; i < size; i++)
		card->memory[address + i] = 1 + (address + i + card->lid) % 251;
	return address;
}

bool same_bytes(const struct card *a, u32 at_a, const struct card *b, u32 at_b, u32 size)
{
	return !memcmp(a->memory + at_a, b->memory + at_b, size);
}
