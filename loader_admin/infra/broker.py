"""The Celery application. Its messages carry only a job's name and id, and no result is kept."""

import os

from celery import Celery
from django.conf import settings

from loader_admin.infra.locks import lock

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "loader_admin.infra.settings")

IS_EMBEDDED = settings.BROKER_IS_EMBEDDED
QUEUE = "loader-admin"
_EMBEDDED_TIMEOUTS = {"connect_args": {"timeout": 30}}
_REDIS_TIMEOUTS = {"socket_connect_timeout": 2, "socket_timeout": 10}

app = Celery("loader_admin", broker=settings.CELERY_BROKER_URL, include=["loader_admin.tasks"])
app.conf.update(
    task_ignore_result=True,
    task_default_queue=QUEUE,
    broker_transport_options=_EMBEDDED_TIMEOUTS if IS_EMBEDDED else _REDIS_TIMEOUTS,
    broker_connection_max_retries=None,
    # A busy worker must leave the next message to an idle one.
    worker_prefetch_multiplier=1,
    worker_enable_remote_control=False,
    worker_hijack_root_logger=False,
    worker_redirect_stdouts=False,
)


def prepare_broker() -> None:
    """Create the embedded broker's tables, which two processes must not do at once."""
    if IS_EMBEDDED:
        with lock("broker"), app.connection_for_write() as broker:
            # Not a transport option, because this transport hands those to SQLAlchemy.
            type(broker.transport).polling_interval = 0.1
            for queue in (QUEUE, settings.TRANSFER_QUEUE):
                broker.default_channel.queue_declare(queue)


def prune_broker() -> None:
    """The embedded broker keeps each message that it has delivered."""
    if IS_EMBEDDED:
        with app.connection_for_write() as broker:
            channel = broker.default_channel
            channel.session.query(channel.message_cls).filter_by(visible=False).delete()
            channel.session.commit()
