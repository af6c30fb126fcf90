"""Every route against a stranger and each group. What they may do is written here anew, not read from the views."""

import re

import pytest
from django.contrib.auth.models import User
from django.db import transaction

from loader_admin.services.accounts.tokens import make_token
from tests.guards.routes import addresses

METHODS = ("GET", "POST", "PUT", "PATCH", "DELETE")
RANKS = {"groupless": 0, "viewer": 1, "operator": 2, "admin": 3}
OPEN = {"/login/", "/health/", "/session/", "/api/v1/restendpoint/callback", "/api/v1/pull/1/1"}
OWN_ACCOUNT = {"/logout/", "/password/"}
OPERATORS_WRITE = (
    r"/(api/v1/)?(processes|loader-processes|feeds|files|adapters|lookups|entities|catalog/(entity|matches|views))/(?!1/drop-)"
    r"|.*/(fetch|deliver|deliveries/1/(approve|discard))/$"
)
# A large export is a way of reading, though it is asked for with a POST.
VIEWERS_WRITE = r"/catalog/(export|downloads/1/discard)/$"
# Forms, which are of no use to someone who cannot send them.
ONLY_FOR_WRITERS = r"/(admin|first-load|files/$|.*/(new|edit|import|start|fixes|cell|matches|merge|move)/$)"


def needed(method, address):
    if method == "GET" and not re.match(ONLY_FOR_WRITERS, address):
        return RANKS["viewer"]
    if re.match(VIEWERS_WRITE, address):
        return RANKS["viewer"]
    return RANKS["operator" if re.match(OPERATORS_WRITE, address) else "admin"]


def answers(client, skipped, **headers):
    for address in sorted(set(addresses()) - skipped):
        for method in METHODS:
            with transaction.atomic():
                yield method, address, client.generic(method, address, headers=headers)
                transaction.set_rollback(True)


def test_a_stranger_is_sent_to_sign_in(client, db):
    let_in = [
        (method, address)
        for method, address, answer in answers(client, OPEN)
        if answer.status_code != 401 and not answer.get("Location", "").startswith("/login/")
    ]
    assert let_in == []


@pytest.mark.parametrize("name", RANKS)
@pytest.mark.parametrize("by", ["session", "token"])
def test_each_group_may_do_its_share_and_no_more(request, client, db, name, by):
    user = User.objects.create(username=name) if name == "groupless" else request.getfixturevalue(name)
    skipped, headers = OPEN | OWN_ACCOUNT, {}
    if by == "session":
        client.force_login(user)
    else:
        skipped |= {address for address in addresses() if not address.startswith("/api/")}
        headers["Authorization"] = f"Token {make_token(user, 'Test')[1]}"
    wrong = []
    for method, address, answer in answers(client, skipped, **headers):
        # A method that a route lacks may be refused either way.
        is_offered = answer.status_code != 405 and method in answer.get("Allow", method)
        if is_offered and (answer.status_code in (401, 403)) != (RANKS[name] < needed(method, address)):
            wrong.append((method, address, answer.status_code))
    assert wrong == []


def test_the_production_settings_pass_the_deployment_check(installation):
    installation.environment |= {"LOADER_HTTPS": "true", "LOADER_ALLOWED_HOSTS": "loader.example.com"}
    assert "no issues" in installation.run("check", "--deploy", "--fail-level", "WARNING").stdout
