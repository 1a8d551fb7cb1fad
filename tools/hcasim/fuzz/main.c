// SPDX-License-Identifier: GPL-2.0
/*
 * The entry points for libFuzzer, on the unit tests' rig.  An input chooses how
 * far both adapters are brought up, and is then read as a list of actions on them.
 */
#include "tests/connectx_driver.h"

#include "actions.h"
#include "connectx.h"
#include "scene.h"

int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const u8 *data, size_t size);

/* A transfer may rightly be very long, so an action does not wait for its end. */
#define ROUNDS_PER_ACTION 16

int LLVMFuzzerInitialize(int *argc, char ***argv)
{
	collect_examples();
	cx_collect_examples();
	max_rounds = ROUNDS_PER_ACTION;
	return 0;
}

/* Lets whatever was held up go ahead. */
static void end_faults(struct card *card)
{
	CHECK(!hcasim_inject_fault(card->hca, "clear"));
	card->bus_master = true;
	card->frozen = false;
}

static void reset(struct card *card)
{
	hcasim_reset(card->hca);
	card->violation[0] = '\0';
	EQUAL(counter(card, "live_objects") + counter(card, "mapped_pages"), 0);
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	static const enum scene scenes[] = {
		CONNECTED, CONNECTED, CONNECTED, CONNECTED, CONNECTED, INITIALIZED, FIRMWARE_RUNS, COLD
	};
	struct input input = { data, data + size };

	rig_start();
	if (size % 8 == 7)
		rig_use(hcasim_find_chip("tavor"));
	if (size % 4 == 2)
		cx_play(&input);
	else
		set_scene(CHOOSE(&input, scenes));
	while (input.next < input.end)
		act(&input);
	end_faults(&alice);
	end_faults(&bob);
	skip_time(1000 * MS);

	/* Whatever has happened, a reset gives an adapter that works. */
	reset(&alice);
	reset(&bob);
	if (alice.toggles)
		cx_init_card(&alice, false);
	else
		init_card(&alice);
	rig_finish();
	return 0;
}
