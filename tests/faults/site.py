"""An installation as seen from outside: its processes, its database and its broker."""

import json
import subprocess
from pathlib import Path

from celery import Celery

from loader_admin.infra.broker import QUEUE
from loader_admin.services.jobs.waking import TASK
from tests.faults.storages import Gate
from tests.serving import COMMAND, Installation

CHUNK_ROWS = 100
# What the gate looks for, in order. At the last one every record is written and nothing is committed.
PARSING, TRANSFORMING, COMPARING, COMMITTING = PHASES = ("^processes/.*parquet", '"Validate', "/changes/", '"Upsert"')


def feed(count, price, **columns):
    """Items 0 to `count - 1`, all alike."""
    lines = [["sku", "name", "price", *columns], *([sku, "Jar", price, *columns.values()] for sku in range(count))]
    return "".join(",".join(map(str, line)) + "\n" for line in lines)


def items(count, price, **values):
    """What `feed` leaves in the catalog."""
    return {str(sku): {"price": price, **values} for sku in range(count)}


class Site(Installation):
    def __init__(self, installation):
        super().__init__(installation.folder, **installation.environment)
        self.environment |= {
            "PYTHONPATH": str(Path(__file__).parents[2]),
            "GATE_FOLDER": str(self.folder),
            "LOADER_STORAGE": "tests.faults.storages.Folder",
            "LOADER_LIMIT_CHUNK_ROWS": str(CHUNK_ROWS),
        }
        self.gate = Gate(self.folder)
        self._started = {}

    def open(self, *configs, workers=1):
        self.serve("--workers", str(workers))
        self.add_loaders(*configs)

    def start(self, *arguments, **environment):
        """A command that runs beside the server."""
        log = self.folder / f"command-{len(self._started)}.log"
        with log.open("w") as output:
            command = [*COMMAND, *map(str, arguments)]
            self._started[log] = subprocess.Popen(
                command, env=self.environment | environment, stdout=output, stderr=output
            )
        return self._started[log]

    def hold(self, phase, content, config="case"):
        """Upload a file, and return the numbers of its load and of its worker once that has come to the phase."""
        self.gate.close(phase)
        return self.upload(content, config), self.gate.held()

    def load(self, content):
        return self.reaches(self.upload(content))

    def catalog(self):
        """Each record's values. The stored totals must agree with them."""
        records = self.sql("SELECT federated_id, data FROM loader_admin_record")
        assert sum(count for (count,) in self.sql("SELECT count FROM loader_admin_recordcount")) == len(records)
        return {sku: json.loads(data) for sku, data in records}

    def stored(self, number, field):
        return self.sql(f"SELECT {field} FROM loader_admin_loaderprocess WHERE id = {number}")[0][0]

    def _celery(self):
        broker = self.environment.get("CELERY_BROKER_URL", f"sqla+sqlite:///{self.data}/broker.sqlite3")
        return Celery(set_as_current=False, fixups=[], changes={"task_default_queue": QUEUE}, broker=broker)

    def send_message(self, number):
        with self._celery() as celery:
            celery.send_task(TASK, ["process", number], ignore_result=True)

    def lose_messages(self):
        """Returns how many there were."""
        with self._celery() as celery, celery.connection_for_write() as broker:
            return broker.default_channel.queue_purge(QUEUE)

    def close(self):
        for command in self._started.values():
            command.kill()
            command.wait()
        self.stop()
        for log in self._started:
            assert "Traceback" not in log.read_text(), log.read_text()
