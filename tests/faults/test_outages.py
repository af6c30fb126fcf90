"""Redis and PostgreSQL go down and come back. Each test has a server of its own to stop."""

from contextlib import closing

from tests.faults.site import COMMITTING, COMPARING, feed, items
from tests.loading import BASE_SETUP
from tests.servers import Postgres, Redis
from tests.serving import CASE_CONFIG
from tests.waiting import wait_for


def test_an_upload_is_kept_while_redis_is_down(site):
    with closing(Redis()) as redis:
        site.environment["CELERY_BROKER_URL"] = redis.url
        redis.start()
        site.open()
        assert site.load(feed(5, 1))["status"] == "COMPLETED"
        redis.stop()
        number = site.upload(feed(5, 2))
        assert site.process(number)["status"] == "PENDING"
        redis.start()
        assert site.reaches(number)["status"] == "COMPLETED"
        assert site.catalog() == items(5, 2)
        site.stop()


def test_an_upload_is_kept_while_redis_hangs(site):
    with closing(Redis()) as redis:
        site.environment["CELERY_BROKER_URL"] = redis.url
        redis.start()
        site.open()
        assert site.load(feed(5, 1))["status"] == "COMPLETED"
        with redis.hung():
            numbers = [site.upload(feed(5, price)) for price in (2, 3)]
            assert f"Process {numbers[0]} is waiting for the broker: it" in site.log.read_text()
            wait_for(lambda: "Timeout" in site.log.read_text(), "the send to be given up")
        assert [site.reaches(number)["status"] for number in numbers] == ["COMPLETED", "COMPLETED"]
        assert site.catalog() == items(5, 3)
        site.stop()


def test_a_load_resumes_after_a_restart_of_postgres(site):
    with closing(Postgres()) as postgres:
        site.environment["DATABASE_URL"] = postgres.url
        postgres.start()
        site.apply(**BASE_SETUP, loaderConfigs=[CASE_CONFIG])
        site.open()
        console = site.sign_in()
        for price, phase in enumerate((COMPARING, COMMITTING)):
            number, _ = site.hold(phase, feed(250, price))
            postgres.stop()
            for answer in (site.api.get("loader-processes/"), console.get("/"), console.get("/health/")):
                assert answer.status_code == 503
            postgres.start()
            site.gate.open()
            assert site.reaches(number)["status"] == "COMPLETED"
            assert site.catalog() == items(250, price)
        site.stop()
