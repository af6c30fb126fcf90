"""The Celery application. Its messages carry only a process's id, and no result is kept."""

import os

from celery import Celery
from django.conf import settings

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "loader_admin.settings")

_EMBEDDED = settings.CELERY_BROKER_URL.startswith("sqla+")

app = Celery("loader_admin", broker=settings.CELERY_BROKER_URL, include=["loader_admin.tasks"])
app.conf.update(
    task_ignore_result=True,
    task_default_queue="loader-admin",
    broker_transport_options={"polling_interval": 0.1} if _EMBEDDED else {"socket_connect_timeout": 2},
    broker_connection_max_retries=None,
    # A busy worker must leave the next message to an idle one.
    worker_prefetch_multiplier=1,
    worker_enable_remote_control=False,
    worker_hijack_root_logger=False,
    worker_redirect_stdouts=False,
)
