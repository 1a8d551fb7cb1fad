// SPDX-License-Identifier: GPL-2.0
/*
 * The RDMA CM from several threads: orders of events that have corrupted other stacks, each
 * tried with many timings, and random commands. The kernel's sanitizers are the judges.
 */

#include <pthread.h>

#include "cm.h"

#define RACES		60
#define THREADS		4
#define RANDOM_ROUNDS	4000
#define FILES		2
#define SLOTS		12

struct race {
	int fd, other;
	int id, second_id, handle;
	int result[2];
	pthread_barrier_t start;
	int (*move)(struct race *race);
};

static void *run_second(void *context)
{
	struct race *race = context;

	pthread_barrier_wait(&race->start);
	race->result[1] = race->move(race);
	return NULL;
}

static struct race new_race(uint16_t space)
{
	struct race race = { .fd = cm_open(), .other = cm_open() };

	race.id = cm_create(race.fd, space);
	race.second_id = cm_create(race.fd, space);
	return race;
}

static void run_race(struct race *race, int (*first)(struct race *), int (*second)(struct race *))
{
	pthread_t thread;

	race->move = second;
	MUST(!pthread_barrier_init(&race->start, NULL, 2));
	MUST(!pthread_create(&thread, NULL, run_second, race));
	pthread_barrier_wait(&race->start);
	for (volatile unsigned int spin = below(1 << below(16)); spin; spin--)
		;
	race->result[0] = first(race);
	MUST(!pthread_join(thread, NULL));
}

static void end_race(const struct race *race)
{
	close(race->fd);
	close(race->other);
}

static int migrate(struct race *race)
{
	return cm_migrate(race->other, race->fd, race->id);
}

static int close_file(struct race *race)
{
	return close(race->fd);
}

static int destroy(struct race *race)
{
	return cm_destroy(race->fd, race->id);
}

static int destroy_second(struct race *race)
{
	return cm_destroy(race->fd, race->second_id);
}

static int listen_anywhere(struct race *race)
{
	return cm_listen(race->fd, race->id, 1);
}

static int resolve(struct race *race)
{
	return cm_resolve(race->fd, race->id, cm_address(NULL, 1), CM_TIMEOUT_MS);
}

/* It fails at once, by an event, since the lab's Ethernet is no fabric. */
static int resolve_again_and_again(struct race *race)
{
	for (int i = 0; i < 8; i++)
		cm_resolve(race->fd, race->id, cm_address("192.0.2.99", 1), 1);
	return 0;
}

static int join(struct race *race)
{
	return cm_join(race->fd, race->id, cm_address("239.3.0.1", 0));
}

static int leave(struct race *race)
{
	return cm_leave(race->fd, race->handle);
}

CHECK(cm_one_owner)
{
	for (int i = 0; i < RACES; i++) {
		struct race race = new_race(RDMA_PS_TCP);

		MUST(!resolve(&race));
		run_race(&race, migrate, i % 2 ? close_file : destroy);
		MUST(i % 2 || (race.result[0] < 0) != (race.result[1] < 0));
		MUST((cm_destroy(race.other, race.id) >= 0) == (race.result[0] >= 0));
		end_race(&race);
	}
}

CHECK(cm_one_command_at_a_time)
{
	for (int i = 0; i < RACES; i++) {
		struct race race = new_race(RDMA_PS_TCP);

		run_race(&race, resolve, i % 2 ? resolve : listen_anywhere);
		MUST(race.result[0] + race.result[1] == -1);
		end_race(&race);

		race = new_race(RDMA_PS_TCP);
		run_race(&race, destroy, resolve_again_and_again);
		MUST(race.result[0] == 0);
		end_race(&race);
	}
}

CHECK(cm_joins_and_leaves)
{
	for (int i = 0; i < RACES; i++) {
		struct race race = new_race(RDMA_PS_UDP);

		MUST(!cm_bind(race.fd, race.id, cm_address(NULL, 0)));
		race.handle = join(&race);
		MUST(race.handle >= 0);

		/* Handles count up, so this is the one that a second join gets, and loses. */
		race.handle++;
		run_race(&race, join, leave);
		MUST(race.result[0] < 0 && race.result[1] < 0);
		race.handle--;

		run_race(&race, leave, i % 3 == 0 ? leave : i % 3 == 1 ? destroy : destroy_second);
		MUST(i % 3 || (race.result[0] < 0) != (race.result[1] < 0));
		end_race(&race);
	}
}

static int files[FILES], listening_file;
static _Atomic int ids[SLOTS], homes[SLOTS], handles[SLOTS];
static _Atomic unsigned int successes[CM(JOIN_MCAST) + 1];

static struct sockaddr_in some_address(void)
{
	static const char *const hosts[] = { NULL, NULL, NULL, NULL, "0.0.0.0", "127.0.0.1" };

	return cm_address(hosts[below(ARRAY_SIZE(hosts))], 7000 + below(2));
}

/* The first two words may be addresses, and point at a buffer. The ID goes where IDs go. */
static int send_noise(int fd, uint32_t id, uint32_t code)
{
	static _Thread_local uint64_t buffer[128];
	uint32_t words[76];

	for (size_t i = 0; i < ARRAY_SIZE(words); i++)
		words[i] = below(3) ? below(4) : below(2) ? id : (uint32_t)random();
	words[0] = id;
	if (below(2)) {
		memcpy(words, &(uint64_t) { (uintptr_t)buffer }, sizeof(uint64_t));
		words[2] = id;
	}
	/* A command that has its response elsewhere must not write over this program. */
	return cm_command(fd, code, words, below(4) ? sizeof(words) : below(sizeof(words)),
			  words[0] == id ? 0 : below(600));
}

static int take_event(int fd)
{
	struct rdma_ucm_event_resp event;

	if (cm_try_event(fd, &event))
		return -1;
	if (event.event == ADDR_RESOLVED)
		successes[CM(RESOLVE_ROUTE)] += !cm_resolve_route(fd, event.id, 1 + below(999));
	else if (event.event == ROUTE_RESOLVED)
		successes[CM(CONNECT)] += !cm_connect(fd, event.id, "x");
	else if (event.event == CONNECT_RESPONSE)
		cm_confirm(fd, event.id);
	else if (event.event == ESTABLISHED)
		successes[CM(DISCONNECT)] += !cm_disconnect(fd, event.id);
	else if (event.event == CONNECT_REQUEST && below(4))
		successes[CM(ACCEPT)] += !cm_accept(fd, event.id, "y");
	else if (event.event == CONNECT_REQUEST)
		cm_destroy(fd, event.id);
	return 0;
}

static int join_group(int fd, unsigned int slot)
{
	int handle = cm_join(fd, ids[slot], cm_address("239.4.0.1", 0));

	if (handle >= 0)
		handles[slot] = handle;
	return handle;
}

/* Left to chance, hardly any ID would get as far as a connection or a group. */
static int create_id(int fd, unsigned int slot)
{
	uint16_t space = below(3) ? RDMA_PS_TCP : RDMA_PS_UDP;
	int id = cm_create(fd, space);

	ids[slot] = id;
	if (below(2)) {
		cm_resolve(fd, id, cm_address(NULL, 7001), CM_TIMEOUT_MS);
	} else if (space == RDMA_PS_UDP && below(4) && !cm_bind(fd, id, cm_address(NULL, 0))) {
		successes[CM(BIND)]++;
		successes[CM(JOIN_MCAST)] += join_group(fd, slot) >= 0;
	}
	return id;
}

static int random_command(uint32_t code, unsigned int slot)
{
	int fd = files[homes[slot]], id = ids[slot];

	switch (below(8) ? code : CM(GET_OPTION)) {
	case CM(CREATE_ID):
		cm_destroy(fd, id);
		return create_id(fd, slot);
	case CM(BIND):
		return cm_bind(fd, id, some_address());
	case CM(LISTEN):
		return cm_listen(fd, id, below(3));
	case CM(RESOLVE_IP):
	case CM(RESOLVE_ADDR):
		return cm_resolve(fd, id, some_address(), below(50));
	case CM(JOIN_MCAST):
		return join_group(fd, slot);
	case CM(LEAVE_MCAST):
		return cm_leave(fd, handles[slot]);
	case CM(MIGRATE_ID):
		homes[slot] = (int)below(FILES);
		return cm_migrate(files[homes[slot]], fd, id);
	default:
		return send_noise(fd, id, code);
	}
}

static void *send_random_commands(void *unused)
{
	for (int i = 0; i < RANDOM_ROUNDS; i++) {
		uint32_t code = below(ARRAY_SIZE(successes));

		successes[code] += random_command(code, below(SLOTS)) >= 0;
		successes[CM(GET_EVENT)] += !take_event(files[below(FILES)]);
		take_event(listening_file);
	}
	return unused;
}

/* Prints how often each command has succeeded. */
CHECK(cm_random)
{
	pthread_t threads[THREADS];

	for (int i = 0; i < FILES; i++)
		files[i] = cm_open();
	listening_file = cm_open();
	cm_listener(listening_file, cm_address(NULL, 7001), 0);
	for (int i = 0; i < THREADS; i++)
		MUST(!pthread_create(&threads[i], NULL, send_random_commands, NULL));
	for (int i = 0; i < THREADS; i++)
		MUST(!pthread_join(threads[i], NULL));
	for (size_t code = 0; code < ARRAY_SIZE(successes); code++)
		printf("%zu %u\n", code, successes[code]);
}
