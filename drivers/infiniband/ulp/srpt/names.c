// SPDX-License-Identifier: GPL-2.0
/*
 * The names of ports and ACLs. They are compared as text, so each has one right
 * spelling. A wrong one is read leniently, but only to suggest the right one.
 */

#include <linux/ctype.h>
#include <linux/hex.h>
#include <linux/inet.h>
#include <net/addrconf.h>
#include <net/route.h>

#include "common.h"
#include "names.h"

#define ID_DIGITS	(2 * SRPT_PORT_ID_SIZE)
#define GUID_DIGITS	(2 * sizeof(__be64))

/* The number in a name, with leading zeros added. @digits is 0 if there is none. */
struct srpt_parsed_name {
	u8 id[SRPT_PORT_ID_SIZE];
	unsigned int digits;
};

void srpt_format_guid(char name[SRPT_NAME_SIZE], const void *guid)
{
	snprintf(name, SRPT_NAME_SIZE, "%2phN:%2phN:%2phN:%2phN", guid, guid + 2, guid + 4,
		 guid + 6);
}

void srpt_format_id(char name[SRPT_NAME_SIZE], const void *id)
{
	snprintf(name, SRPT_NAME_SIZE, "0x%16phN", id);
}

static const char *srpt_skip_prefix(const char *name, const char *prefix)
{
	return strncasecmp(name, prefix, strlen(prefix)) ? name : name + strlen(prefix);
}

/* Also takes a GID or a GUID whose groups lack their leading zeros, as tools print them. */
static bool srpt_parse_groups(const char *name, struct srpt_parsed_name *parsed)
{
	char padded[SRPT_NAME_SIZE];

	if (in6_pton(name, -1, parsed->id, '\0', NULL)) {
		parsed->digits = ID_DIGITS;
		return true;
	}
	if (snprintf(padded, sizeof(padded), "0:0:0:0:%s", name) < sizeof(padded) &&
	    in6_pton(padded, -1, parsed->id, '\0', NULL)) {
		parsed->digits = GUID_DIGITS;
		return true;
	}
	return false;
}

static struct srpt_parsed_name srpt_parse_name(const char *name)
{
	struct srpt_parsed_name parsed = {};

	name = srpt_skip_prefix(srpt_skip_prefix(skip_spaces(name), "ib."), "0x");
	if (srpt_parse_groups(name, &parsed))
		return parsed;

	parsed = (struct srpt_parsed_name){};
	for (const char *at = name + strlen(name); at-- > name;) {
		if (isspace(*at) || *at == ':' || *at == '-')
			continue;
		if (!isxdigit(*at))
			return (struct srpt_parsed_name){};
		if (parsed.digits < ID_DIGITS)
			parsed.id[SRPT_PORT_ID_SIZE - 1 - parsed.digits / 2] |=
				hex_to_bin(*at) << parsed.digits % 2 * 4;
		parsed.digits++;
	}
	return parsed;
}

static const char *srpt_name_error(const char *name, const char *right, unsigned int digits,
				   unsigned int wanted)
{
	if (digits != wanted)
		return digits < wanted ? "it has too few digits" : "it has too many digits";
	if (!strcasecmp(name, right) || !strcasecmp(name, srpt_skip_prefix(right, "0x")))
		return strpbrk(name, "ABCDEFX") ? "it must be in lower case" : "it lacks 0x";
	return "its prefix or its separators are wrong";
}

/*
 * Fills in the whole GID, or its GUID half if @by_guid comes back true. A failure is logged
 * if there is a spelling to suggest. Otherwise @cause is set, for the caller to log.
 */
int srpt_parse_port_name(const char *name, union ib_gid *gid, bool *by_guid, const char **cause)
{
	struct srpt_parsed_name parsed = srpt_parse_name(name);
	char right[SRPT_NAME_SIZE];

	memcpy(gid->raw, parsed.id, sizeof(gid->raw));
	*by_guid = parsed.digits == GUID_DIGITS;
	if (*by_guid)
		srpt_format_guid(right, &gid->global.interface_id);
	else
		srpt_format_id(right, gid->raw);
	if (!strcmp(name, right))
		return 0;

	if (*by_guid || parsed.digits == ID_DIGITS)
		pr_err("\"%s\" is not a port name: %s; write %s\n", name,
		       srpt_name_error(name, right, parsed.digits, parsed.digits), right);
	else
		*cause = parsed.digits ? srpt_name_error(name, right, parsed.digits, ID_DIGITS) :
					 "it is not a hexadecimal number";
	return -EINVAL;
}

/* As the RDMA CM's addresses are spelled */
static bool srpt_format_ip_address(char right[SRPT_NAME_SIZE], const char *name)
{
	u8 address[16];

	if (in4_pton(name, -1, address, '\0', NULL))
		return snprintf(right, SRPT_NAME_SIZE, "%pI4", address);
	if (in6_pton(name, -1, address, '\0', NULL))
		return snprintf(right, SRPT_NAME_SIZE, "%pI6", address);
	return false;
}

/* A saved configuration can hold any name that mainline takes, so those are all taken. */
static bool srpt_mainline_accepts(const char *name, const struct srpt_parsed_name *parsed)
{
	const char *number = srpt_skip_prefix(name, "0x");
	size_t digits = strspn(number, "0123456789abcdefABCDEF");
	char unused[SRPT_NAME_SIZE];

	if (digits && !number[digits])
		return digits % 2 == 0;
	return srpt_format_ip_address(unused, name) ||
	       (number == name && isxdigit(*name) && parsed->digits == GUID_DIGITS &&
		strchr(name, ':'));
}

/* Returns why no login could match @name, or NULL. @right gets a name that could. */
static const char *srpt_acl_name_error(const char *name, const struct srpt_parsed_name *parsed,
				       bool under_guid, char right[SRPT_NAME_SIZE])
{
	if (under_guid && SRPT_HAS_RDMA_CM && srpt_format_ip_address(right, name))
		return strcmp(name, right) ? "an address must be written in full" : NULL;

	if (!parsed->digits) {
		strscpy(right, under_guid ? "the initiator's port GUID, as 0002:c902:0021:7b11" :
					    "0x and the 32 digits that a rejected login logs",
			SRPT_NAME_SIZE);
		return "it is not a hexadecimal number";
	}

	if (under_guid)
		srpt_format_guid(right, parsed->id + sizeof(__be64));
	else
		srpt_format_id(right, parsed->id);
	if (!strcmp(name, right) || !strcmp(name, srpt_skip_prefix(right, "0x")))
		return NULL;
	return srpt_name_error(name, right, parsed->digits, under_guid ? GUID_DIGITS : ID_DIGITS);
}

static bool srpt_is_own_address(const char *name)
{
	struct in6_addr v6;
	__be32 v4;

	if (in4_pton(name, -1, (u8 *)&v4, '\0', NULL))
		return inet_addr_type(&init_net, v4) == RTN_LOCAL;
	return IS_REACHABLE(CONFIG_IPV6) && in6_pton(name, -1, v6.s6_addr, '\0', NULL) &&
	       ipv6_chk_addr(&init_net, &v6, NULL, 0);
}

int srpt_check_acl_name(const char *name, bool under_guid)
{
	struct srpt_parsed_name parsed = srpt_parse_name(name);
	char right[SRPT_NAME_SIZE];
	const char *fault = srpt_acl_name_error(name, &parsed, under_guid, right);

	if (under_guid && SRPT_HAS_RDMA_CM && srpt_is_own_address(name)) {
		pr_warn("the ACL \"%s\" names this machine, and so admits no other; create one with each initiator's address\n",
			name);
		return 0;
	}
	if (!fault)
		return 0;
	if (srpt_mainline_accepts(name, &parsed)) {
		pr_warn("the ACL \"%s\" can never match: %s; write %s\n", name, fault, right);
		return 0;
	}
	pr_err("\"%s\" is not an initiator name: %s; write %s\n", name, fault, right);
	return -EINVAL;
}
