"""Takes from a forked child everything but computing, reading libraries and a scratch folder."""

import ctypes
import errno
import fcntl
import os
import resource
import signal
import site
import struct
import sys
import sysconfig
import tempfile
from pathlib import Path

import landlock
import psutil
import pyseccomp
from landlock import FSAccess
from landlock.plumbing import get_add_rule, get_create_ruleset, get_prctl, get_restrict_self

from hingelab.sandbox import limits

READ = FSAccess.READ_FILE | FSAccess.READ_DIR
NOBODY = 65534
PR_SET_PDEATHSIG, PR_SET_SECCOMP, PR_SET_NO_NEW_PRIVS = 1, 22, 38
SECCOMP_MODE_FILTER = 2
INSTRUCTION_BYTES = 8
MADV_HWPOISON = 100
# Everything else is refused: sockets, signals, processes and threads, chmod, links, mounts.
# So is deleting, because a deleted file that stays mapped would fill the disk unseen.
SYSTEM_CALLS = """
    read readv pread64 write writev pwrite64 lseek close dup dup2 dup3 ftruncate fsync
    stat lstat fstat newfstatat statx access faccessat faccessat2 readlink readlinkat
    getdents64 getcwd chdir
    mmap munmap mremap mprotect brk futex sched_yield sched_getaffinity
    rt_sigaction rt_sigprocmask rt_sigreturn sigaltstack restart_syscall
    clock_gettime clock_getres gettimeofday time times getrusage nanosleep clock_nanosleep
    poll ppoll select pselect6 getrandom uname sysinfo
    getpid getppid gettid getuid geteuid getgid getegid exit exit_group
""".split()  # noqa: SIM905


class Confiner:
    """Prepared once in the fork server, and applied in each child."""

    def __init__(self, by_user: bool) -> None:
        """`by_user` guards files with an unprivileged user, for hosts without Landlock."""
        if not by_user:
            self._every_right = FSAccess.all()  # raises where the kernel has no Landlock
            self._write = FSAccess.all_file() & ~FSAccess.EXECUTE
            self._in_scratch = READ | self._write | FSAccess.MAKE_REG
        for look_up in (get_create_ruleset, get_add_rule, get_restrict_self, get_prctl):
            look_up()  # each is cached
        self._by_user = by_user
        self._filter = _CompiledFilter(_system_call_filter())
        self._readable = _libraries()
        self.measure_memory()

    def measure_memory(self) -> None:
        self._memory = psutil.Process().memory_info().vms + limits.MEMORY

    def confine(self, scratch: str) -> None:
        for kind, limit in (
            (resource.RLIMIT_AS, self._memory),
            (resource.RLIMIT_FSIZE, limits.FILE),
            (resource.RLIMIT_NOFILE, limits.OPEN_FILES),
            (resource.RLIMIT_CORE, 0),
        ):
            resource.setrlimit(kind, (limit, limit))
        if self._by_user:
            os.chown(scratch, NOBODY, NOBODY)
            os.setgroups([])
            os.setgid(NOBODY)
            os.setuid(NOBODY)
        else:
            self._restrict_files(scratch)
        get_prctl()(PR_SET_PDEATHSIG, signal.SIGKILL, 0, 0, 0)  # after setuid, which clears it
        self._filter.load()

    def _restrict_files(self, scratch: str) -> None:
        rules = landlock.Ruleset(self._every_right)
        rules.allow(*self._readable, rules=READ)
        rules.allow(os.devnull, rules=self._write)
        rules.allow(scratch, rules=self._in_scratch)
        rules.apply()


class _CompiledFilter:
    """libseccomp's own `load` would compile the rules again in every child."""

    def __init__(self, rules: pyseccomp.SyscallFilter) -> None:
        with tempfile.TemporaryFile(dir=".") as file:
            rules.export_bpf(file)
            file.seek(0)
            code = file.read()
        self._code = ctypes.create_string_buffer(code)
        sock_fprog = struct.pack("HP", len(code) // INSTRUCTION_BYTES, ctypes.addressof(self._code))
        self._program = ctypes.create_string_buffer(sock_fprog)

    def load(self) -> None:
        get_prctl()(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)
        get_prctl()(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, ctypes.addressof(self._program), 0, 0)


def _libraries() -> set[str]:
    # Named one by one, because sys.path and sys.prefix can take in the course folder.
    folders: list[str | Path] = [
        *(sysconfig.get_path(name) for name in ("stdlib", "platstdlib", "purelib", "platlib")),
        *site.getsitepackages(),
        *([site.getusersitepackages()] if site.ENABLE_USER_SITE else []),
        Path(sys.base_prefix, "lib"),
        Path(__file__).parents[2],
        *("/lib", "/lib64", "/usr/lib", "/usr/lib64", "/usr/share/fonts", "/usr/share/zoneinfo"),
    ]
    return {os.path.realpath(folder) for folder in folders if Path(folder).is_dir()}


def _system_call_filter() -> pyseccomp.SyscallFilter:
    arg, allow = pyseccomp.Arg, pyseccomp.ALLOW
    rules = pyseccomp.SyscallFilter(pyseccomp.ERRNO(errno.EACCES))
    for name in SYSTEM_CALLS:
        rules.add_rule(allow, name)
    # Before Linux 6.2, Landlock lets a file that is opened for reading be truncated.
    nameless = os.O_TMPFILE & ~os.O_DIRECTORY
    for name, flags in (("open", 1), ("openat", 2)):
        for mask, value in (
            (os.O_TRUNC, 0),
            (os.O_ACCMODE, os.O_WRONLY),
            (os.O_ACCMODE, os.O_RDWR),
        ):
            rules.add_rule(allow, name, arg(flags, pyseccomp.MASKED_EQ, mask | nameless, value))
    rules.add_rule(allow, "madvise", arg(2, pyseccomp.LT, MADV_HWPOISON))  # which root could use
    # Not F_SETOWN, which can signal another process.
    for command in (fcntl.F_GETFD, fcntl.F_SETFD, fcntl.F_GETFL, fcntl.F_DUPFD_CLOEXEC):
        rules.add_rule(allow, "fcntl", arg(1, pyseccomp.EQ, command))
    rules.add_rule(allow, "prlimit64", arg(2, pyseccomp.EQ, 0))  # reading limits, not raising them
    return rules
