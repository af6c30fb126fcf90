"""The check is a pure function: nothing here is looked up or connected to."""

import pytest

from pipeline.definitions.preprocessor import Preprocessor, check_endpoint


def refusal(url, allowed_hosts=()):
    try:
        return check_endpoint(url, allowed_hosts)
    except ValueError as error:
        return str(error)


@pytest.mark.parametrize(
    "url", ["http://localhost:5500/x", "https://10.0.0.7", "http://[::1]/", "HTTP://my_service/?a=b"]
)
def test_loopback_and_private_hosts_are_allowed(url):
    assert refusal(url) is None


@pytest.mark.parametrize(
    "host", ["169.254.7.7", "169.254.7.7.", "2851997447", "0xa9.0xfe.7.7", "[fe80::7]", "[::ffff:169.254.7.7]"]
)
def test_a_link_local_address_is_refused_in_any_spelling(host):
    assert "link-local" in refusal(f"http://{host}/", ["*"])


@pytest.mark.parametrize(
    "url",
    ["localhost:5500", "ftp://a/", "file:///a", "http://", "http://a:99999", "http://[", "http://a/\nb", "http://a..b"],
)
def test_only_an_http_address_will_do(url):
    assert "http://localhost:5500/preprocess" in refusal(url)


def test_a_password_may_not_stand_in_the_address():
    assert "bearerToken" in refusal("http://me:secret@localhost/")


def test_an_allow_list_narrows_the_hosts():
    allowed = ["LOCALHOST:5500", "*.example.com"]
    assert refusal("http://localhost:5500/", allowed) is refusal("https://api.example.com/", allowed) is None
    for url in ("http://localhost/", "https://example.com.test/", "https://a.test/.example.com"):
        assert "allowed hosts" in refusal(url, allowed)


@pytest.mark.parametrize(
    ("given", "seconds"),
    [
        ({}, 300),
        ({"timeoutMs": 1500, "timeoutSeconds": 9}, 1.5),
        ({"timeoutMs": 0, "timeoutSeconds": 9}, 9),
        ({"timeoutMs": -1, "timeoutSeconds": None}, 300),
    ],
)
def test_the_timeout_is_the_first_that_is_positive(given, seconds):
    assert Preprocessor.parse({"endpoint": "http://localhost/", **given}).timeout == seconds
