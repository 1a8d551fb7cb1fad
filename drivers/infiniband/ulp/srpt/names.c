// SPDX-License-Identifier: GPL-2.0
/*
 * The names of ports and ACLs. They are compared as text, so each has one right
 * spelling. A wrong one is read leniently, but only to suggest the right one.
 */

#include "srpt.h"

#include <linux/ctype.h>
#include <linux/inet.h>

#define ID_DIGITS	(2 * SRPT_ID_SIZE)
#define GUID_DIGITS	(2 * sizeof(__be64))

/* The number in a name, with leading zeros added. @digits is 0 if there is none. */
struct srpt_reading {
	u8 id[SRPT_ID_SIZE];
	unsigned int digits;
};

void srpt_spell_guid(char name[SRPT_NAME_SIZE], const void *guid)
{
	snprintf(name, SRPT_NAME_SIZE, "%2phN:%2phN:%2phN:%2phN", guid, guid + 2, guid + 4,
		 guid + 6);
}

void srpt_spell_id(char name[SRPT_NAME_SIZE], const void *id)
{
	snprintf(name, SRPT_NAME_SIZE, "0x%16phN", id);
}

static const char *skip_prefix(const char *name, const char *prefix)
{
	return strncasecmp(name, prefix, strlen(prefix)) ? name : name + strlen(prefix);
}

/* Also takes a GID or a GUID whose groups lack their leading zeros, as tools print them. */
static bool read_groups(const char *name, struct srpt_reading *reading)
{
	char padded[SRPT_NAME_SIZE];

	if (in6_pton(name, -1, reading->id, '\0', NULL)) {
		reading->digits = ID_DIGITS;
		return true;
	}
	if (snprintf(padded, sizeof(padded), "0:0:0:0:%s", name) < sizeof(padded) &&
	    in6_pton(padded, -1, reading->id, '\0', NULL)) {
		reading->digits = GUID_DIGITS;
		return true;
	}
	return false;
}

static struct srpt_reading read_leniently(const char *name)
{
	struct srpt_reading reading = {};

	name = skip_prefix(skip_prefix(skip_spaces(name), "ib."), "0x");
	if (read_groups(name, &reading))
		return reading;

	reading = (struct srpt_reading){};
	for (const char *at = name + strlen(name); at-- > name;) {
		if (isspace(*at) || *at == ':' || *at == '-')
			continue;
		if (!isxdigit(*at))
			return (struct srpt_reading){};
		if (reading.digits < ID_DIGITS)
			reading.id[SRPT_ID_SIZE - 1 - reading.digits / 2] |=
				hex_to_bin(*at) << reading.digits % 2 * 4;
		reading.digits++;
	}
	return reading;
}

static const char *misspelling(const char *name, const char *right, unsigned int digits,
			       unsigned int wanted)
{
	if (digits != wanted)
		return digits < wanted ? "it has too few digits" : "it has too many digits";
	if (!strcasecmp(name, right) || !strcasecmp(name, skip_prefix(right, "0x")))
		return strpbrk(name, "ABCDEFX") ? "it must be in lower case" : "it lacks 0x";
	return "its prefix or its separators are wrong";
}

/* Fills in the whole GID, or its GUID half if @by_guid comes back true. */
int srpt_parse_port_name(const char *name, union ib_gid *gid, bool *by_guid)
{
	struct srpt_reading reading = read_leniently(name);
	char right[SRPT_NAME_SIZE];

	memcpy(gid->raw, reading.id, sizeof(gid->raw));
	*by_guid = reading.digits == GUID_DIGITS;
	if (*by_guid)
		srpt_spell_guid(right, &gid->global.interface_id);
	else
		srpt_spell_id(right, gid->raw);
	if (!strcmp(name, right))
		return 0;

	if (*by_guid || reading.digits == ID_DIGITS)
		pr_err("\"%s\" is not a port name: %s; write %s\n", name,
		       misspelling(name, right, reading.digits, reading.digits), right);
	else
		srpt_refuse_port(name, reading.digits ? misspelling(name, right, reading.digits,
								    ID_DIGITS) :
							"it is not a hexadecimal number");
	return -EINVAL;
}

/* As the RDMA CM's addresses are spelled */
static bool spell_ip_address(char right[SRPT_NAME_SIZE], const char *name)
{
	u8 address[16];

	if (in4_pton(name, -1, address, '\0', NULL))
		return snprintf(right, SRPT_NAME_SIZE, "%pI4", address);
	if (in6_pton(name, -1, address, '\0', NULL))
		return snprintf(right, SRPT_NAME_SIZE, "%pI6", address);
	return false;
}

/* A saved configuration can hold any name that mainline takes, so those are all taken. */
static bool is_storable(const char *name, const struct srpt_reading *reading)
{
	const char *number = skip_prefix(name, "0x");
	size_t digits = strspn(number, "0123456789abcdefABCDEF");
	char unused[SRPT_NAME_SIZE];

	if (digits && !number[digits])
		return digits % 2 == 0;
	return spell_ip_address(unused, name) || (number == name && isxdigit(*name) &&
						  reading->digits == GUID_DIGITS &&
						  strchr(name, ':'));
}

/* Returns why no login could match @name, or NULL. @right gets a name that could. */
static const char *acl_fault(const char *name, const struct srpt_reading *reading,
			     bool under_guid, char right[SRPT_NAME_SIZE])
{
	if (under_guid && SRPT_HAS_RDMA_CM && spell_ip_address(right, name))
		return strcmp(name, right) ? "an address must be written in full" : NULL;

	if (!reading->digits) {
		strscpy(right, under_guid ? "the initiator's port GUID, as 0002:c902:0021:7b11" :
					    "0x and the 32 digits that a refused login logs",
			SRPT_NAME_SIZE);
		return "it is not a hexadecimal number";
	}

	if (under_guid)
		srpt_spell_guid(right, reading->id + sizeof(__be64));
	else
		srpt_spell_id(right, reading->id);
	if (!strcmp(name, right) || !strcmp(name, skip_prefix(right, "0x")))
		return NULL;
	return misspelling(name, right, reading->digits, under_guid ? GUID_DIGITS : ID_DIGITS);
}

int srpt_check_acl_name(const char *name, bool under_guid)
{
	struct srpt_reading reading = read_leniently(name);
	char right[SRPT_NAME_SIZE];
	const char *fault = acl_fault(name, &reading, under_guid, right);

	if (under_guid && srpt_is_own_address(name)) {
		pr_warn("the ACL \"%s\" names this machine, and so admits no other; create one with each initiator's address\n",
			name);
		return 0;
	}
	if (!fault)
		return 0;
	if (is_storable(name, &reading)) {
		pr_warn("the ACL \"%s\" can never match: %s; write %s\n", name, fault, right);
		return 0;
	}
	pr_err("\"%s\" is not an initiator name: %s; write %s\n", name, fault, right);
	return -EINVAL;
}
