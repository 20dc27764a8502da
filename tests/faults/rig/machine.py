"""A machine with a data folder and a backup folder, whose programs run under recorder.c."""

import re
import signal
from contextlib import contextmanager
from math import inf

from harness.faults import tool
from harness.server import BUILD, Server, run
from harness.store import Store
from rig.disk import Disk, Kind, choose_cuts, read_trace, write_image

LIVE_SLOT = re.compile(rb"\x02[\x08-\x10](person-\d+)\0{100}")


def subjects_with_keys(image):
    files = [content for path, content in image.items() if content and "keys" in path]
    return {name.decode() for content in files for name in LIVE_SLOT.findall(content.data)}


def without_data(image):
    return {path: content for path, content in image.items() if not path.startswith("data")}


class Machine:
    def __init__(self, home):
        self.folder = home / "disk"
        self.data = self.folder / "data"
        self.backups = self.folder / "backups"
        self.server = None
        self._home = home
        self._trace = home / "trace"
        self.build = BUILD
        self.env = {}
        self.boot({})

    def boot(self, image):
        """Puts `image` on the disk, all of it durable, and begins a new trace."""
        self.switch_off()
        self.image = image
        write_image(image, self.folder)
        self._trace.write_bytes(b"")

    def _environment(self, settings):
        settings = {"folder": self.folder, "trace": self._trace} | settings
        variables = {f"RECORDER_{name.upper()}": value for name, value in settings.items()}
        return self.env | variables | {"LD_PRELOAD": tool("librecorder.so"), "QUIPU_HTTP": "off"}

    def try_start(self, **settings):
        """Gives a `Store`, or None if the server ends instead. `settings` are the recorder's."""
        log = self._home / "server.log"
        log.write_bytes(b"")
        flags = ["--memory", "256MiB", "--backup-dir", self.backups, "--backup-keep", 2]
        self.server = Server(self.data, log, flags, self._environment(settings), self.build)
        self.server.launch()
        try:
            self.server.wait_until_ready()
        except AssertionError:
            self.server.process.wait(timeout=5)
            return None
        return Store(self.server)

    def start(self, **settings):
        store = self.try_start(**settings)
        assert store, f"quipud did not start:\n{self.server.output}"
        return store

    def stop(self, allowed=(0,)):
        """Asks the server to stop, if it has not yet. It must end with one of those statuses."""
        process = self.server.process
        process.send_signal(signal.SIGTERM)
        status = process.wait(timeout=60)
        assert status in allowed, f"exit status {status}:\n{self.server.output}"
        self.switch_off()

    def switch_off(self):
        """This may cut the trace short. To keep it whole, have the recorder kill the server."""
        if self.server and self.server.process:
            self.server.process.kill()
            self.server.wait(self.server.process.wait())
            self.server.close()

    def run(self, *arguments, **settings):
        """Runs one of quipud's commands on the data folder."""
        env = self._environment(settings)
        return run(self.build / "quipud", *arguments, "--data", self.data, env=env)

    def restore(self, **settings):
        return self.run("restore", "--from", self.backups, **settings)

    def changes(self):
        return read_trace(self._trace)

    def fault(self):
        """Says which change the recorder made fail."""
        return [f"{Kind(c.number).name} {c.path}" for c in self.changes() if c.kind == Kind.FAULT]

    def disk(self, until=inf):
        disk = Disk(self.image)
        for change in self.changes():
            if change.time < until:
                disk.apply(change)
        return disk

    def power_cuts(self, count, rng):
        """Gives, for moments of the trace so far, the change that was next and an image."""
        changes, disk, done = self.changes(), Disk(self.image), 0
        for index in choose_cuts(changes, count, rng):
            for change in changes[done:index]:
                disk.apply(change)
            done = index
            yield changes[index], disk.image(rng)

    @contextmanager
    def trying(self, image, what):
        """Boots from `image`. After a failure, says `what` that was and keeps it as it was."""
        self.boot(image)
        try:
            yield
        except Exception as failure:
            write_image(image, self._home / "failed")
            failure.add_note(f"This came of {what}. The disk is in {self._home / 'failed'}.")
            raise
        finally:
            self.switch_off()
