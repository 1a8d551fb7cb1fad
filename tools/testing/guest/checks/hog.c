// SPDX-License-Identifier: GPL-2.0
/*
 * As the user nobody, takes all that it can of the resource that $HOG names.
 * It prints how many it got and its process ID, and holds them until it is killed.
 */
#include <sys/resource.h>

#include "checks.h"

#define NOBODY		65534
#define LARGE_REGION	(256 * PAGE)
#define GROUP_LID	0xc000
#define GROUPS_TRIED	1000

static struct rig rig;
static void *memory;

static bool take_pd(void)
{
	return ibv_alloc_pd(rig.context);
}

static bool take_cq(void)
{
	return ibv_create_cq(rig.context, 1, NULL, NULL, 0);
}

static struct ibv_qp *new_qp(void)
{
	return ibv_create_qp(rig.pd, &(struct ibv_qp_init_attr) {
		.send_cq = rig.cq, .recv_cq = rig.cq, .cap = { 1, 1, 1, 1, 0 },
		.qp_type = IBV_QPT_UD,
	});
}

static bool take_qp(void)
{
	return new_qp();
}

static bool take_srq(void)
{
	return ibv_create_srq(rig.pd, &(struct ibv_srq_init_attr) { .attr = { 1, 1, 0 } });
}

static bool take_region(void)
{
	return ibv_reg_mr(rig.pd, memory, PAGE, 0);
}

/* Large regions first, so that the table of regions does not fill before this one */
static bool take_segments(void)
{
	static size_t size = LARGE_REGION;

	for (; size >= PAGE; size /= 16)
		if (ibv_reg_mr(rig.pd, memory, size, 0))
			return true;
	return false;
}

static bool join(struct ibv_qp *qp, unsigned int number)
{
	union ibv_gid gid = { .raw = { 0xff, 0x12, [14] = number >> 8, [15] = number } };

	MUST(qp);
	errno = ibv_attach_mcast(qp, &gid, GROUP_LID);
	return !errno;
}

static bool take_member(void)
{
	return join(new_qp(), 0);
}

/* After one group is refused, another may still find its bucket free. */
static bool take_group(void)
{
	static unsigned int tried;
	static struct ibv_qp *qp;

	qp = qp ? qp : new_qp();
	while (tried < GROUPS_TRIED)
		if (join(qp, tried++))
			return true;
	return false;
}

static void take_all(bool (*take)(void))
{
	unsigned int count = 0;

	memory = mmap(NULL, LARGE_REGION, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	MUST(memory != MAP_FAILED);
	open_rig(&rig);
	while (take())
		count++;
	MUST(errno == ENOMEM);
	printf("%u\n", count);
}

CHECK(hog)
{
	static const struct {
		const char *name;
		bool (*take)(void);
	} kinds[] = {
		{ "pd", take_pd }, { "cq", take_cq }, { "qp", take_qp }, { "srq", take_srq },
		{ "region", take_region }, { "segments", take_segments },
		{ "member", take_member }, { "group", take_group },
	};
	const char *name = getenv("HOG");
	size_t kind = 0;

	MUST(name);
	while (strcmp(name, kinds[kind].name) != 0)
		MUST(++kind < ARRAY_SIZE(kinds));

	/* The limit is for each process, and a user can start many. */
	MUST(!setrlimit(RLIMIT_MEMLOCK, &(struct rlimit) { RLIM_INFINITY, RLIM_INFINITY }));
	MUST(!setuid(NOBODY));
	take_all(kinds[kind].take);
	printf("%d\n", getpid());
	fclose(stdout);
	pause();
}
