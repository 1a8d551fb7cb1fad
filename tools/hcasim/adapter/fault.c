// SPDX-License-Identifier: GPL-2.0
/* Faults, injected from outside the guest. */
#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "core/hca.h"
#include "transport/port.h"

#include "family.h"
#include "fault.h"
#include "reset.h"

struct fault {
	const char *name;
	const char *usage;	/* of the argument, if there is one */
	/* Without this function, the fault is the flag or the count at offset. */
	bool (*inject)(struct hcasim *hca, const char *argument);
	size_t offset;
	bool value;
};

/* Adds to the reason for which a request is refused. */
static bool __attribute__((format(printf, 2, 3)))
fault_error(struct hcasim *hca, const char *format, ...)
{
	size_t used = strlen(hca->fault_error);
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(hca->fault_error + used, sizeof(hca->fault_error) - used, format, arguments);
	va_end(arguments);
	return false;
}

/* Returns 0 for anything but a good count. */
static u32 parse_count(const char *text)
{
	char *end;
	unsigned long long count = strtoull(text, &end, 10);

	return isdigit((unsigned char)*text) && !*end && count <= UINT32_MAX ? count : 0;
}

static bool set_count(struct hcasim *hca, u32 *count, const char *argument)
{
	if (!parse_count(argument))
		return fault_error(hca, "it needs a number from 1 to %u", UINT32_MAX);
	*count = parse_count(argument);
	return true;
}

static bool set_trigger(struct hcasim *hca, struct trigger *trigger, const char *argument)
{
	const struct family *family = hca->chip->family;
	struct trigger wanted = { .countdown = parse_count(argument) };

	for (size_t i = 0; family->command_name(hca, i); i++)
		if (!strcasecmp(argument, family->command_name(hca, i)))
			wanted = (struct trigger) { 1, family->command_name(hca, i) };
	if (wanted.countdown) {
		*trigger = wanted;
		return true;
	}

	fault_error(hca, "it needs a number from 1, which is the next command, or one of");
	for (size_t i = 0; family->command_name(hca, i); i++)
		fault_error(hca, "%s %s", i ? "," : "", family->command_name(hca, i));
	return false;
}

static bool inject_fail_command(struct hcasim *hca, const char *argument)
{
	return set_trigger(hca, &hca->faults.fail, argument);
}

static bool inject_hang_command(struct hcasim *hca, const char *argument)
{
	return set_trigger(hca, &hca->faults.hang, argument);
}

static bool inject_catastrophic(struct hcasim *hca, const char *argument)
{
	hca->catastrophic_error = true;
	hca->chip->family->report_catastrophic_error(hca);
	return true;
}

static bool inject_pci_error(struct hcasim *hca, const char *argument)
{
	static const char *const severities[] = {
		[HCASIM_PCI_CORRECTABLE] = "correctable",
		[HCASIM_PCI_NONFATAL] = "nonfatal",
		[HCASIM_PCI_FATAL] = "fatal",
	};

	if (!hca->host->report_pci_error)
		return fault_error(hca, "this binding cannot reach the root port");
	for (size_t i = 0; i < ARRAY_SIZE(severities); i++)
		if (!strcmp(argument, severities[i]))
			return hca->host->report_pci_error(hca->opaque, i) ||
			       fault_error(hca, "the guest has not enabled AER at the root port");
	return fault_error(hca, "it needs one of correctable, nonfatal and fatal");
}

static bool inject_vanish(struct hcasim *hca, const char *argument)
{
	hca->faults.vanished = true;
	hca->reboot_end = 0;
	restart_chip(hca);
	return true;
}

static bool inject_ethernet_port(struct hcasim *hca, const char *argument)
{
	if (!hca->chip->has_ethernet)
		return fault_error(hca, "%s has no Ethernet", hca->chip->name);
	if (!port_find(hca, parse_count(argument)))
		return fault_error(hca, "it needs a port, from 1 to %u", hca->chip->ports);
	return set_count(hca, &hca->faults.ethernet_port, argument);
}

static bool clear_faults(struct hcasim *hca, const char *argument)
{
	if (hca->faults.vanished)
		restart_chip(hca);
	hca->faults = (struct faults) {};
	return true;
}

#define SETS(flag, to)	.offset = offsetof(struct faults, flag), .value = (to)
#define COUNTS(count)	.usage = "N", .offset = offsetof(struct faults, count)

static const struct fault faults[] = {
	{ "fail-command", "N|NAME", inject_fail_command, .offset = offsetof(struct faults, fail) },
	{ "hang-command", "N|NAME", inject_hang_command, .offset = offsetof(struct faults, hang) },
	{ "log-commands", SETS(log_commands, true) },
	{ "log-mailboxes", SETS(log_mailboxes, true) },
	{ "catastrophic", .inject = inject_catastrophic },
	{ "hold-completions", SETS(hold_completions, true) },
	{ "release-completions", SETS(hold_completions, false) },
	{ "lose-flushes", COUNTS(flushes_to_lose) },
	{ "fail-cqs", COUNTS(cqes_to_fail) },
	{ "link-down", SETS(unplugged, true) },
	{ "link-up", SETS(unplugged, false) },
	{ "drop-packets", COUNTS(packets_to_drop) },
	{ "duplicate-packets", COUNTS(packets_to_duplicate) },
	{ "corrupt-data", COUNTS(payloads_to_corrupt) },
	{ "no-msix", SETS(no_msix, true) },
	{ "limit-vectors", COUNTS(working_vectors) },
	{ "no-intx", SETS(no_intx, true) },
	{ "no-srq", SETS(no_srq, true) },
	{ "ethernet-port", .inject = inject_ethernet_port, COUNTS(ethernet_port) },
	{ "freeze", SETS(frozen, true) },
	{ "thaw", SETS(frozen, false) },
	{ "vanish", .inject = inject_vanish, SETS(vanished, true) },
	{ "pci-error", "correctable|nonfatal|fatal", .inject = inject_pci_error },
	{ "clear", .inject = clear_faults },
};

static bool apply_fault(struct hcasim *hca, const struct fault *fault, const char *argument)
{
	void *setting = (u8 *)&hca->faults + fault->offset;

	if (*argument && !fault->usage)
		return fault_error(hca, "%s takes no argument", fault->name);
	if (fault->inject)
		return fault->inject(hca, argument);
	if (fault->usage)
		return set_count(hca, setting, argument);
	*(bool *)setting = fault->value;
	return true;
}

static bool parse_fault_request(struct hcasim *hca, const char *request)
{
	size_t length = strcspn(request, " ");
	const char *argument = request + length + strspn(request + length, " ");

	for (size_t i = 0; i < ARRAY_SIZE(faults); i++)
		if (strlen(faults[i].name) == length && !memcmp(request, faults[i].name, length))
			return apply_fault(hca, &faults[i], argument);

	fault_error(hca, "there is no such fault; the faults are");
	for (size_t i = 0; i < ARRAY_SIZE(faults); i++) {
		fault_error(hca, "%s %s", i ? "," : "", faults[i].name);
		if (faults[i].usage)
			fault_error(hca, " %s", faults[i].usage);
	}
	return false;
}

const char *fault_inject(struct hcasim *hca, const char *request)
{
	hca->fault_error[0] = '\0';
	if (!parse_fault_request(hca, request))
		return hca->fault_error;

	for (unsigned int i = 0; i < hca->chip->ports; i++)
		port_update_link(&hca->ports[i]);
	hca_wake(hca);
	return NULL;
}

/* As the request that would arm it again, or empty if the fault is not armed */
static void describe_fault(const struct hcasim *hca, const struct fault *fault, char *text,
			   size_t size)
{
	const void *setting = (const u8 *)&hca->faults + fault->offset;
	const struct trigger *trigger = setting;

	*text = '\0';
	if (fault->inject == inject_fail_command || fault->inject == inject_hang_command) {
		if (trigger->countdown && trigger->name)
			snprintf(text, size, "%s %s", fault->name, trigger->name);
		else if (trigger->countdown)
			snprintf(text, size, "%s %u", fault->name, trigger->countdown);
	} else if (fault->usage && fault->inject != inject_pci_error) {
		if (*(const u32 *)setting)
			snprintf(text, size, "%s %u", fault->name, *(const u32 *)setting);
	} else if (fault->inject == inject_catastrophic ? hca->catastrophic_error :
							  fault->value && *(const bool *)setting) {
		snprintf(text, size, "%s", fault->name);
	}
}

void fault_print_armed(const struct hcasim *hca, FILE *stream)
{
	const char *separator = "";
	char request[64];

	for (size_t i = 0; i < ARRAY_SIZE(faults); i++) {
		describe_fault(hca, &faults[i], request, sizeof(request));
		if (*request) {
			fprintf(stream, "%s\"%s\"", separator, request);
			separator = ", ";
		}
	}
}

/* Counts a command, and says whether it is the one that the trigger waits for. */
static bool trigger_fires(struct trigger *trigger, const char *command)
{
	if (!trigger->countdown || (trigger->name && strcmp(trigger->name, command) != 0))
		return false;
	return !--trigger->countdown;
}

enum command_fault fault_check_command(struct hcasim *hca, const char *name)
{
	bool fails = trigger_fires(&hca->faults.fail, name);
	bool hangs = trigger_fires(&hca->faults.hang, name);

	hca->counters.firmware_commands++;
	if (hca->faults.log_commands)
		log_as(hca, "command", "%s", name);
	if (hangs) {
		log_as(hca, "fault", "hung command %s", name);
		return COMMAND_HANGS;
	}
	if (fails) {
		log_as(hca, "fault", "failed command %s", name);
		return COMMAND_FAILS;
	}
	return COMMAND_RUNS;
}
