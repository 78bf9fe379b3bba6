"""Runs a program under ptrace, to kill it or to fill the disk at a chosen system call. For Linux on x86-64."""

import ctypes
import errno
import os
import signal
import subprocess

LIBC = ctypes.CDLL(None, use_errno=True)
LIBC.ptrace.argtypes = [ctypes.c_long] * 4
LIBC.ptrace.restype = ctypes.c_long
TRACE_ME, PEEK_USER, POKE_USER, DETACH, TO_NEXT_CALL = 0, 3, 6, 17, 24
RESULT, THIRD_ARGUMENT, NUMBER = 80, 96, 120  # Offsets in `struct user_regs_struct`.

FSYNC, RENAMES, OPEN_AT = 74, {82, 264, 316}, 257
# write, pwrite, writev, ftruncate, rename, mkdir, link, symlink, their newer forms, fallocate and copy_file_range
NEED_SPACE = {1, 18, 20, 77, 82, 83, 86, 88, OPEN_AT, 258, 264, 265, 266, 285, 316, 326}
# close, rmdir, unlink, fchmod, unlinkat
CHANGE_FILES = NEED_SPACE | {3, 84, 87, 91, 263}


def trace_me():
    if LIBC.ptrace(TRACE_ME, 0, 0, 0) != 0:
        raise OSError(ctypes.get_errno(), "ptrace")


def advance(process):
    """To the next entry into a call or exit from one. False once it has ended."""
    LIBC.ptrace(TO_NEXT_CALL, process.pid, 0, 0)
    status = os.waitpid(process.pid, 0)[1]
    if not os.WIFSTOPPED(status):
        process.returncode = os.waitstatus_to_exitcode(status)
    return os.WIFSTOPPED(status)


def calls_of(command):
    """The numbers of the calls that the program's first thread makes, in order."""
    environment = os.environ | {"LSAN_OPTIONS": "detect_leaks=0"}
    numbers = []
    with subprocess.Popen(command, preexec_fn=trace_me, env=environment, stdout=subprocess.DEVNULL) as process:
        os.waitpid(process.pid, 0)
        while advance(process):
            numbers.append(LIBC.ptrace(PEEK_USER, process.pid, NUMBER, 0))
    assert process.returncode == 0
    return numbers[::2]


def run_with_fault(command, position, is_kill):
    """Counts the calls that change files, from the first that opens one for writing. At `position` the program is
    killed, or that call fails for lack of space. Returns the status and the messages, or None if it got no fault."""
    environment = os.environ | {"LSAN_OPTIONS": "detect_leaks=0"}  # The leak check needs ptrace itself.
    pipes = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, preexec_fn=trace_me, env=environment, **pipes) as process:
        os.waitpid(process.pid, 0)
        count = 0
        while advance(process):
            number = LIBC.ptrace(PEEK_USER, process.pid, NUMBER, 0)
            flags = LIBC.ptrace(PEEK_USER, process.pid, THIRD_ARGUMENT, 0)
            is_start = number == OPEN_AT and flags & os.O_ACCMODE != os.O_RDONLY
            is_counted = is_start or (count > 0 and number in (CHANGE_FILES if is_kill else NEED_SPACE) - {OPEN_AT})
            if is_counted and (count := count + 1) > position:
                if is_kill:
                    process.send_signal(signal.SIGKILL)
                else:
                    LIBC.ptrace(POKE_USER, process.pid, NUMBER, -1)
                    advance(process)
                    LIBC.ptrace(POKE_USER, process.pid, RESULT, -errno.ENOSPC)
                    LIBC.ptrace(DETACH, process.pid, 0, 0)
                messages = process.communicate()[1]
                return process.returncode, messages
            if not advance(process):
                break
    assert process.returncode == 0
    return None
