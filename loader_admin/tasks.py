from loader_admin.celery import app


@app.task(name="loader_admin.run_process")
def run_process(process_id: int) -> None:
    # Imported here, since the sending side of this module is imported by the services.
    from loader_admin.services.loads.running import run

    run(process_id)
