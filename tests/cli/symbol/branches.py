# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
"""Writes a recording with branch records, of stacks.c built without PIE.

usage: branches.py PROGRAM calls|any
"""
import struct
import subprocess
import sys

IP, TID, TIME, CALLCHAIN, PERIOD, BRANCH_STACK = 1, 2, 4, 0x20, 0x100, 0x800
USER, ANY, CALL_STACK = 1, 8, 0x800
KERNEL_MODE, USER_MODE, CUT = 1, 2, 0x10
IN_KERNEL, IN_USER = 2**64 - 128, 2**64 - 512
MISPREDICTED, PREDICTED = 1, 2

program, kind = sys.argv[1:]
symbols = subprocess.check_output(["nm", "--defined-only", program], text=True)
at = {name: int(address, 16) for address, _, name in map(str.split, symbols.splitlines())}


def record(number: int, misc: int, body: bytes) -> None:
    sys.stdout.buffer.write(struct.pack("<IHH", number, misc, 8 + len(body)) + body)


def sample(period: int, stack: list[str], misc: int = USER_MODE) -> None:
    """The stack starts with the innermost function."""
    ip = at[stack[0]] + 1 if misc & USER_MODE else 0xFFFFFFFF81000000
    chain = [IN_USER, ip] if misc & USER_MODE else [IN_KERNEL, ip, IN_USER]
    words = [ip, 7 << 32 | 7, 1000, period, len(chain), *chain, len(stack) - 1]
    for callee, caller in zip(stack, stack[1:]):
        words += [at[caller] + 4, at[callee], MISPREDICTED if caller == "often" else PREDICTED]
    record(9, misc, struct.pack(f"<{len(words)}Q", *words))


fields = IP | TID | TIME | CALLCHAIN | PERIOD | BRANCH_STACK
branches = USER | (CALL_STACK if kind == "calls" else ANY)
attr = struct.pack("<IIQQQ40xQ", 0, 128, 0, 1, fields, branches)
path = program.encode()
path += bytes(8 - len(path) % 8)
sys.stdout.buffer.write(b"PERFILE2" + struct.pack("<Q", 16))
record(64, 0, attr.ljust(128, b"\0") + struct.pack("<Q", 1))
record(3, 0, struct.pack("<II8s", 7, 7, b"a b;c"))
record(1, USER_MODE, struct.pack("<IIQQQ", 7, 7, 0x400000, 0x4000, 0) + path)
sample(500, ["busy", "often", "main"])
sample(100, ["busy", "often", "main"], KERNEL_MODE)
sample(200, ["busy", "descend", "descend", "main"])
sample(120, ["busy", "descend"], USER_MODE | CUT)
sample(80, ["descend"] * 33)
