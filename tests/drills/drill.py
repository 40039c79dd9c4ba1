"""Runs a program as a job that a drill can meddle with."""

import json
import os
import resource
import signal
import subprocess
import tempfile
import time
import unittest
from pathlib import Path

PATIENCE_SECONDS = 120


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (result := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError("what the drill waits for has not happened")
        time.sleep(0.001)
    return result


def status_of(pid):
    """The fields of a process's stat file from its state on, or none if it has gone."""
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    except OSError:
        return []


def state_of(pid):
    return "".join(status_of(pid)[:1])


class Job:
    """A program in a session of its own, by which the processes that it starts are known."""

    def __init__(self, command, folder, environment, **options):
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options}
        self.process = subprocess.Popen(
            command, cwd=folder, env=os.environ | environment, start_new_session=True, text=True, **options
        )
        self.pid = self.process.pid
        self.out = self.err = ""

    def processes(self):
        statuses = {int(name): status_of(name) for name in os.listdir("/proc") if name.isdigit()}
        return [
            pid for pid, fields in statuses.items() if fields[3:4] == [str(self.pid)] and fields[0] != "Z"
        ]

    def worker(self):
        return wait_until(lambda: set(self.processes()) - {self.pid}).pop()

    def limit_files_to(self, size):
        resource.prlimit(self.pid, resource.RLIMIT_FSIZE, (size, resource.RLIM_INFINITY))

    def finish(self):
        """Gives the exit code, once no process of the job is left."""
        self.out, self.err = self.process.communicate(timeout=PATIENCE_SECONDS)
        wait_until(lambda: not self.processes())
        return self.process.returncode

    def kill(self):
        for pid in self.processes():
            os.kill(pid, signal.SIGKILL)


class Drill(unittest.TestCase):
    def setUp(self):
        self.folder = self.new_folder()
        self.temporary = self.new_folder()

    def new_folder(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        return Path(folder.name)

    def launch(self, command, environment=None, folder=None, **options):
        own = {"TMPDIR": str(self.temporary), "CUBENCH_TIMINGS_FILE": str(self.temporary / "timings.tsv")}
        job = Job(command, folder or self.folder, own | (environment or {}), **options)
        self.addCleanup(job.kill)
        return job

    def document(self, name="out.json"):
        return json.loads((self.folder / name).read_text())

    def records(self, name="out.json"):
        return [record for record in self.document(name)["records"] if not record.get("sweep_point")]

    def statuses(self, name="out.json"):
        return [record["status"] for record in self.records(name)]

    def files(self):
        return {path.name for path in self.folder.iterdir()} - {"waiting", "go"}
