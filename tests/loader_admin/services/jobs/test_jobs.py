"""Claiming, fencing and sweeping, with a kind of job that only notes what happens to it."""

import threading
from contextlib import contextmanager
from datetime import timedelta

import pytest
from django.db import connection
from django.utils import timezone

from loader_admin import tasks
from loader_admin.infra.locks import lock
from loader_admin.models import LoaderProcess, PreprocessorCall
from loader_admin.services.jobs import waking
from loader_admin.services.jobs.kind import Attempt, JobKind, Superseded, job_kinds
from loader_admin.services.jobs.running import run_job

MINUTE = timedelta(minutes=1)


class Noting(JobKind):
    """Any model that is a `Job` would do."""

    model = PreprocessorCall

    def __init__(self, work=lambda attempt: None):
        self.work = work
        self.notes = []

    def run(self, attempt):
        self.notes.append(attempt.job.attempt)
        self.work(attempt)

    def fail(self, attempt, fault, cause):
        self.notes.append(fault.code)


class Brief(Noting):
    runs_in_sweeper = True


def raising(error):
    def work(attempt):
        raise error

    return work


@contextmanager
def run_elsewhere(job):
    name, taken, done = job.lock_name, threading.Event(), threading.Event()

    def hold():
        with lock(name):
            taken.set()
            done.wait()
        connection.close()

    thread = threading.Thread(target=hold)
    thread.start()
    taken.wait()
    try:
        yield
    finally:
        done.set()
        thread.join()


@pytest.fixture
def job(db):
    return LoaderProcess.objects.create().calls.create(batch=1, of_batches=1, due_at=timezone.now() - MINUTE)


@pytest.fixture
def sent(monkeypatch):
    jobs = []
    monkeypatch.setattr(waking, "send", jobs.append)
    return jobs


def ran(job, kind, times=1):
    for _ in range(times):
        run_job(kind, job.pk)
    job.refresh_from_db()
    return kind.notes


def test_a_due_job_runs_once_however_often_it_is_woken(job):
    assert ran(job, Noting(), times=2) == [1]
    assert (job.due_at, job.is_claimed) == (None, False)


def test_a_job_that_is_put_off_waits_for_its_time(job):
    later = timezone.now() + MINUTE
    assert ran(job, Noting(lambda attempt: attempt.release(later)), times=2) == [1]
    assert job.due_at == later


def test_a_job_that_someone_is_running_is_neither_run_nor_sent_again(job, settings, sent):
    settings.JOB_KINDS = [f"{__name__}.Noting"]
    with run_elsewhere(job):
        waking.resend()
        assert (ran(job, Noting()), sent) == ([], [])
    waking.resend()
    assert sent == [job]


def test_the_sweeper_runs_a_brief_job_itself(job, settings, sent):
    settings.JOB_KINDS = [f"{__name__}.Brief"]
    waking.resend()
    waking.run_brief_jobs()
    job.refresh_from_db()
    assert (sent, job.attempt, job.due_at) == ([], 1, None)


def test_the_one_task_runs_the_kind_that_a_message_names(job, monkeypatch):
    assert set(job_kinds()) >= {"process", "call"}
    kind = Noting()
    monkeypatch.setitem(tasks.KINDS, "call", kind)
    tasks.run_due_job(job.job_name, job.pk)
    assert kind.notes == [1]


def test_an_attempt_that_was_taken_for_dead_can_write_nothing(job):
    with pytest.raises(SystemExit):
        ran(job, Noting(raising(SystemExit)))
    first = Attempt(PreprocessorCall.objects.get())

    def second(attempt):
        with pytest.raises(Superseded):
            first.update(expired=True)
        attempt.update(acknowledged=True)

    assert ran(job, Noting(second)) == [2]
    assert (job.expired, job.acknowledged) == (False, True)


@pytest.mark.parametrize(("error", "code"), [(KeyError("bug"), "program-fault"), (OSError("full"), "storage-fault")])
def test_a_crash_is_recorded_and_not_repeated(job, error, code):
    assert ran(job, Noting(raising(error)), times=2) == [1, code]


def test_a_job_fails_once_it_has_lost_three_workers(job):
    kind = Noting(raising(SystemExit))
    for _ in range(3):
        with pytest.raises(SystemExit):
            ran(job, kind)
    assert ran(job, kind, times=2) == [1, 2, 3, "interrupted"]
