"""The Celery task by which a message wakes a worker for any job."""

from loader_admin.infra.broker import app
from loader_admin.services.jobs.kind import job_kinds
from loader_admin.services.jobs.running import run_job
from loader_admin.services.jobs.waking import TASK

# Read as the worker starts, so that its first job does not wait for the imports.
KINDS = job_kinds()


@app.task(name=TASK)
def run_due_job(job_name: str, job_id: int) -> None:
    run_job(KINDS[job_name], job_id)
