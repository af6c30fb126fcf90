"""The Celery task by which a message wakes a worker."""

from loader_admin.infra.broker import app
from loader_admin.services.processes.running import run


@app.task(name="loader_admin.run_process")
def run_process(process_id: int) -> None:
    run(process_id)
