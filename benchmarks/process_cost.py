"""The CPU time and peak memory of a whole process. Needs Linux or macOS."""

import subprocess
import sys
from typing import NamedTuple

NEURALYST = [sys.executable, "-m", "neuralyst_xl"]

# A process's peak memory starts at its parent's, so the parent must be a small one.
_PARENT = """
import os, resource, sys
if memory := int(sys.argv[1]):
    resource.setrlimit(resource.RLIMIT_AS, (memory, memory))
_, code, used = os.wait4(os.posix_spawn(sys.argv[2], sys.argv[2:], os.environ), 0)
print("", os.waitstatus_to_exitcode(code), used.ru_utime + used.ru_stime, used.ru_maxrss)
"""


class Cost(NamedTuple):
    cpu: float
    megabytes: float
    output: str

    def __str__(self):
        return f"{self.cpu:6.1f} s CPU {self.megabytes:6.0f} MB"


def cost(*command, status=0, memory=0):
    """`memory` caps the process, in bytes."""
    parent = [sys.executable, "-S", "-c", _PARENT, str(memory), *map(str, command)]
    printed = subprocess.run(parent, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, check=True)
    output, code, seconds, peak = printed.stdout.rsplit(" ", 3)
    if int(code) != status or "Traceback" in output:
        sys.exit(output)
    return Cost(float(seconds), int(peak) / (1e6 if sys.platform == "darwin" else 1e3), output)
