"""Runs `scrapy` in a process forked from one that has already imported the libraries.

Importing them is most of a short run's CPU time. The project's own code is imported afresh.
"""

import atexit
import multiprocessing
import os
import runpy
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

_CONTEXT = multiprocessing.get_context("forkserver")
_CONTEXT.set_forkserver_preload([__name__, "tests.support.preloaded"])


class Forked:
    """As much of `subprocess.Popen` as the tests use."""

    def __init__(self, command, cwd, env):
        pipes = [_CONTEXT.Pipe(duplex=False) for _ in range(2)]
        self._command = command
        self._process = _CONTEXT.Process(
            target=_run, args=(command, cwd, env, [writer for _, writer in pipes])
        )
        self._process.start()
        self.pid = self._process.pid
        self.stdout, self.stderr = (os.fdopen(os.dup(reader.fileno())) for reader, _ in pipes)
        for end in (end for pipe in pipes for end in pipe):
            end.close()

    @property
    def returncode(self):
        return self._process.exitcode

    def poll(self):
        return self.returncode

    def send_signal(self, number):
        if self.returncode is None:
            with suppress(ProcessLookupError):
                os.kill(self.pid, number)

    def terminate(self):
        self._process.terminate()

    def kill(self):
        self._process.kill()

    def communicate(self, timeout):
        with self.stdout, self.stderr, ThreadPoolExecutor() as readers:
            out, err = (readers.submit(stream.read) for stream in (self.stdout, self.stderr))
            self._process.join(timeout)
            if self.returncode is None:
                self.kill()
                raise subprocess.TimeoutExpired(self._command, timeout)
            return out.result(), err.result()


def _run(command, cwd, env, writers):
    for number, writer in enumerate(writers, 1):
        os.dup2(writer.fileno(), number)
        writer.close()
    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(env)
    sys.argv = list(command)
    runpy.run_path(f"{env['PYTHONPATH']}/sitecustomize.py")
    # A process started by multiprocessing would skip the exit functions.
    try:
        runpy.run_path(command[0], run_name="__main__")
    finally:
        atexit._run_exitfuncs()
