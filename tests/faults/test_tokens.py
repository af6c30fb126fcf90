"""Recording a token's use costs a reader nothing."""

from tests.faults.site import COMMITTING, feed

LAST_USE = "SELECT last_used FROM loader_admin_apitoken WHERE name = 'Shop'"


def test_a_reader_does_not_wait_for_a_commit(site):
    site.open()
    site.run("token", "admin", "--name", "Old")
    site.sql("UPDATE loader_admin_apitoken SET expiry = '2020-01-01 00:00:00' WHERE name = 'Old'")
    headers = {"Authorization": f"Token {site.run('token', 'admin', '--name', 'Shop').stdout.strip()}"}
    number, _ = site.hold(COMMITTING, feed(5, 1))
    assert site.api.get("entities/", headers=headers).json()["results"] == []
    site.gate.open()
    site.reaches(number)
    assert site.api.get("entities/", headers=headers).json()["count"] == 5
    assert site.sql(LAST_USE) != [(None,)]
