# SPDX-License-Identifier: GPL-2.0
"""The manual lists every message that the modules can log.

A message is listed by an inline literal, on one line, that equals its format
string without the final newline and with an upper-case word in place of each
conversion.  What pr_fmt() or a wrapper puts in front is left out.
"""

import re

import pytest

from harness import REPO

STACK = REPO / "drivers/infiniband"

# A file belongs to the first module whose folder holds it.
MODULES = {"ib_cm": ("core/cm", "messages.rst"),
           "rdma_cm": ("core/cma", "ip-messages.rst"),
           "ib_ipoib": ("ulp/ipoib", "ip-messages.rst"),
           "ib_core": ("core", "messages.rst"),
           "mlx4_ib": ("hw/mlx4", "connectx.rst"),
           "ib_mthca": ("hw", "mthca-messages.rst"),
           "ib_srpt": ("ulp/srpt", "troubleshooting.rst")}

LOGGER = re.compile(
    r"(pr|dev|pci|ibdev|netdev)_"
    r"(emerg|alert|crit|err|warn|notice|info|debug|dbg)\w*"
    r"|(dev_)?printk\w*|(dev_)?WARN(_ONCE|_RATELIMIT)?|panic")
TOKEN = re.compile(r'''/\*.*?\*/|//[^\n]*|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'
                       |\w+|\S''', re.S | re.X)
VARIADIC_MACRO = re.compile(
    r"^#define (\w+)\([^)]*\.\.\.\)((?:.*\\\n)*.*)", re.M)
PRINTF_FUNCTION = re.compile(r"__printf\([^)]*\)[^(;]*?(\w+)\(")
CONVERSION = re.compile(
    r"(%%|%[-+#0 ]*[\d*]*(?:\.[\d*]+)?[hlzt]*(?:p[a-zA-Z0-9]*|[a-zA-Z]))")
PLACEHOLDER = "[A-Z][A-Z0-9_]*"


def tokens_of(source):
    return [token for token in TOKEN.findall(source)
            if not token.startswith(("/*", "//"))]


def wrappers_in(source):
    """Functions that take a format, and macros that pass one to a logger"""
    found = set(PRINTF_FUNCTION.findall(source))
    for name, body in VARIADIC_MACRO.findall(source):
        if any(word in found or LOGGER.fullmatch(word)
               for word in tokens_of(body)):
            found.add(name)
    return found


def arguments_at(tokens, start):
    """The arguments after a "(", less whatever they have in parentheses"""
    arguments, depth = [[]], 0
    for token in tokens[start:]:
        depth += (token == "(") - (token == ")")
        if not depth:
            break
        if depth == 1 and token == ",":
            arguments.append([])
        elif depth == 1 and token not in "()":
            arguments[-1].append(token)
    return arguments


def strings_of(argument):
    """Each branch of a conditional.  A macro within stands for a value."""
    branches = [[]]
    for token in argument:
        if token in ("?", ":"):
            branches.append([])
        else:
            branches[-1].append(token)
    return ["".join(token[1:-1] if token[0] == '"' else "%s"
                    for token in branch)
            .removesuffix(r"\n").replace(r'\"', '"')
            for branch in branches if any(t[0] == '"' for t in branch)]


def formats_in(source, headers=""):
    wrappers = wrappers_in(headers + source)
    tokens = tokens_of(VARIADIC_MACRO.sub("", source))
    for at, name in enumerate(tokens[:-2]):
        # A wrapper may also be given the logger as its first argument.
        if tokens[at + 1] == "(" and (
                name in wrappers or LOGGER.fullmatch(name)
                or LOGGER.fullmatch(tokens[at + 2]) and tokens[at + 3] == ","):
            strings = map(strings_of, arguments_at(tokens, at + 1))
            yield from next(filter(None, strings), [])


def is_listed(message, page):
    pattern = "".join(
        re.escape(part) if index % 2 == 0
        else "%" if part == "%%" else PLACEHOLDER
        for index, part in enumerate(CONVERSION.split(message)))
    return bool(re.search(f"``{pattern}``", page))


def module_of(path):
    for module, (folder, _) in MODULES.items():
        if path.is_relative_to(STACK / folder):
            return module
    pytest.fail(f"{path} belongs to no module that has a page")


@pytest.mark.parametrize("module", MODULES)
def test_manual_lists_every_message(module):
    files = [path for path in sorted(REPO.glob("drivers/**/*.[ch]"))
             if module_of(path) == module]
    headers = "".join(path.read_text() for path in files
                      if path.suffix == ".h")
    messages = {message: path.name for path in files
                for message in formats_in(path.read_text(), headers)}
    assert messages

    page = REPO / "Documentation" / MODULES[module][1]
    text = page.read_text() if page.exists() else ""
    missing = [f"{name}: {message}" for message, name in messages.items()
               if not is_listed(message, text)]
    if missing:
        pytest.fail("\n".join([f"{page.name} lacks:", *missing]),
                    pytrace=False)


def test_every_way_of_logging_is_found():
    assert list(formats_in(r"""
#define say(dev, ...) dev_err(dev, __VA_ARGS__)
#define say_by(print, fmt, ...) \
    print("prefix: " fmt, __VA_ARGS__)
static __printf(2, 3) int refuse(int code, const char *fmt, ...);
    /* pr_err("comment"); */
    say(find("name", 1), "one " "%s\n", "value");
    say_by(pr_info, "\"two\"\n", 2);
    refuse(3, late ? "three" : "four");
    WARN(count, "up to " __stringify(MAX) "\n");
    seq_printf(file, "no message");""")) == [
        "one %s", '"two"', "three", "four", "up to %s"]


@pytest.mark.parametrize("page, listed", [
    ("``QP 0xQPN is 100% ERROR``", True),
    ("``QP 0xqpn is 100% ERROR``", False),
    ("``QP 0xQPN is\n100% ERROR``", False),
    ("``QP 0xQPN is 100% ERROR now``", False),
    ("QP 0xQPN is 100% ERROR", False)])
def test_only_the_exact_words_count(page, listed):
    assert is_listed("QP 0x%06llx is 100%% %pe", page) == listed
