// SPDX-License-Identifier: GPL-2.0
/* What a program may not do. */
#include <endian.h>
#include <rdma/mthca-abi.h>
#include <sys/resource.h>

#include "checks.h"

#define NOBODY		65534
#define RING_SIZE	(2 * PAGE)

/* A ring that a CQ could use, and the number of its domain */
struct ring {
	uint32_t lkey, pd;
};

static void *new_pages(size_t size)
{
	return mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

static int open_raw_context(void)
{
	uint32_t response[6];
	struct ib_uverbs_get_context request = { (uintptr_t)response };
	int fd = open(UVERBS, O_RDWR);

	MUST(command(fd, IB_USER_VERBS_CMD_GET_CONTEXT, &request, sizeof(request), 24) > 0);
	return fd;
}

static struct ring make_ring(int fd)
{
	uint32_t pd[3], mr[3];
	struct ib_uverbs_alloc_pd domain = { (uintptr_t)pd };
	struct ib_uverbs_reg_mr region = {
		.response = (uintptr_t)mr, .start = (uintptr_t)new_pages(RING_SIZE),
		.length = RING_SIZE, .access_flags = IBV_ACCESS_LOCAL_WRITE,
	};

	MUST(command(fd, IB_USER_VERBS_CMD_ALLOC_PD, &domain, sizeof(domain), sizeof(pd)) > 0);
	region.pd_handle = pd[0];
	MUST(command(fd, IB_USER_VERBS_CMD_REG_MR, &region, sizeof(region), sizeof(mr)) > 0);
	return (struct ring) { mr[1], pd[1] };
}

static int make_cq(int fd, struct ring ring, uint32_t size, int channel)
{
	static void *records;
	uint32_t response[4];
	struct {
		uint64_t response, user_handle;
		uint32_t size, vector;
		int32_t channel, reserved;
		struct mthca_create_cq driver;
	} request = { .response = (uintptr_t)response, .size = size, .channel = channel };

	records = records ? records : new_pages(PAGE);
	request.driver = (struct mthca_create_cq) {
		ring.lkey, ring.pd, (uintptr_t)records, (uintptr_t)records, 0, 1
	};
	return command(fd, IB_USER_VERBS_CMD_CREATE_CQ, &request, sizeof(request), sizeof(response));
}

CHECK(foreign_objects)
{
	int mine = open_raw_context(), theirs = open_raw_context();
	struct ring foreign = make_ring(theirs), own;
	struct rig rig;

	for (uint32_t handle = 0; handle < 4; handle++)
		REFUSED(command(mine, IB_USER_VERBS_CMD_DEREG_MR, &handle, 4, 0), EINVAL);

	own = make_ring(mine);
	open_rig(&rig);
	REFUSED(make_cq(mine, foreign, 15, -1), EINVAL);
	REFUSED(make_cq(mine, (struct ring) { own.lkey, foreign.pd }, 15, -1), EINVAL);
	REFUSED(make_cq(mine, own, RING_SIZE / 32, -1), EINVAL);
	REFUSED(make_cq(mine, own, 15, rig.channel->fd), EBADF);
	REFUSED(make_cq(mine, own, 15, STDERR_FILENO), EBADF);
	MUST(make_cq(mine, own, 15, -1) > 0);
}

/* The model says that this doorbell came through the wrong page. */
CHECK(foreign_doorbell)
{
	int fd = open_raw_context();
	volatile uint64_t *page = mmap(NULL, PAGE, PROT_WRITE, MAP_SHARED, fd, 0);
	struct ibv_qp *qp;
	struct rig rig;

	MUST(page != MAP_FAILED);
	MUST(mmap(NULL, 2 * PAGE, PROT_WRITE, MAP_SHARED, fd, 0) == MAP_FAILED);
	MUST(mmap(NULL, PAGE, PROT_WRITE, MAP_SHARED, fd, PAGE) == MAP_FAILED);
	MUST(mmap(NULL, PAGE, PROT_WRITE, MAP_PRIVATE, fd, 0) == MAP_FAILED);

	open_rig(&rig);
	qp = make_qp(&rig, IBV_QPT_RC, rig.cq, rig.cq, NULL);
	start_qp(&rig, qp, qp);
	page[2] = htobe64(1ULL << 56 | (uint64_t)qp->qp_num << 8 | 1);
}

static unsigned long pinned_kib(void)
{
	FILE *status = fopen("/proc/self/status", "r");
	char line[256];

	do
		MUST(status && fgets(line, sizeof(line), status));
	while (strncmp(line, "VmPin:", 6) != 0);
	fclose(status);
	return strtoul(line + 6, NULL, 10);
}

CHECK(unprivileged)
{
	const size_t limit = 1 << 20, most = 768 << 10;
	struct ibv_qp_attr attr = { .qkey = 0x80010000 };
	int opened_by_root = open_raw_context();
	char *memory = new_pages(2 * limit);
	unsigned long before;
	struct ibv_mr *mr;
	struct ibv_qp *qp;
	struct rig rig;

	MUST(!setrlimit(RLIMIT_MEMLOCK, &(struct rlimit) { limit, limit }) && !setuid(NOBODY));
	REFUSED(command(opened_by_root, IB_USER_VERBS_CMD_DEREG_MR, memory, 4, 0), EACCES);
	REFUSED(open(UMAD, O_RDWR), EACCES);

	open_rig(&rig);
	before = pinned_kib();
	MUST(mr = ibv_reg_mr(rig.pd, memory, most, IBV_ACCESS_LOCAL_WRITE));
	MUST(pinned_kib() == before + most / 1024);
	MUST(!ibv_reg_mr(rig.pd, memory + limit, most, 0) && errno == ENOMEM);
	MUST(!ibv_dereg_mr(mr) && pinned_kib() == before);

	MUST(!mprotect(memory + PAGE, PAGE, PROT_READ));
	MUST(!ibv_reg_mr(rig.pd, memory, most, IBV_ACCESS_LOCAL_WRITE) && errno == EFAULT);
	MUST(pinned_kib() == before);

	qp = make_qp(&rig, IBV_QPT_UD, rig.cq, rig.cq, NULL);
	MUST(ibv_modify_qp(qp, &attr, IBV_QP_QKEY) == EPERM);
	MUST(!ibv_destroy_qp(qp));
	close_rig(&rig);
	MUST(pinned_kib() == 0);
}

/* libibverbs uses the ioctl, which does not mind whose credentials the file was opened with. */
CHECK(dropped_privileges)
{
	struct rig rig;

	open_rig(&rig);
	MUST(!setuid(NOBODY));
	MUST(!ibv_destroy_qp(make_qp(&rig, IBV_QPT_RC, rig.cq, rig.cq, NULL)));
	close_rig(&rig);
}

/* Prints how many PDs it gets before its cgroup refuses. */
CHECK(pds_until_refused)
{
	struct ibv_device **devices = ibv_get_device_list(NULL);
	struct ibv_context *context = devices && *devices ? ibv_open_device(*devices) : NULL;
	int count = 0;

	MUST(context);
	while (ibv_alloc_pd(context))
		count++;
	MUST(errno == EAGAIN);
	printf("%d\n", count);
}
