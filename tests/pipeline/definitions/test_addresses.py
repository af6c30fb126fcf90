from urllib.parse import quote

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pipeline.definitions.base import Invalid
from pipeline.definitions.loader import LoaderDefinition
from pipeline.definitions.notice import NoticeDefinition
from pipeline.definitions.remote import DeliverDefinition, FetchDefinition
from pipeline.definitions.secrets import with_parameters

URL = "https://files.example.com/prices.csv"


@pytest.mark.parametrize(
    ("given", "said"),
    [
        ({"url": "files.example.com/prices.csv"}, "url: This is not a valid address"),
        ({"url": "gopher://user:hush@example.com/a"}, "url: The address must start with"),
        ({"url": "ftp://user:hush@example.com:port/a"}, "url: This is not a valid address"),
        ({"url": "ftp://example.com/a\r\nDELE b"}, "url: This is not a valid address"),
        ({"url": "sftp://example.com/a"}, "url: Name the user"),
        ({"url": "file://feeds/a.csv"}, "url: Give the folder's whole path"),
        ({"url": "https://example.com/*.csv"}, "url: A web server lists no files"),
        ({"url": "ftp://example.com/*/a.csv"}, "url: A * can stand only in the file's name"),
        ({"privateKey": "hush"}, "privateKey: This is only for an address that starts with sftp:"),
        ({"headers": {"X-Key": "hush\r\nHost: other"}}, "headers: This goes into an HTTP header"),
        ({"schedule": "daily"}, 'schedule: "daily" is not a schedule. Write minute'),
        ({"schedule": "0 25 * * *"}, "bad hour"),
        ({"schedule": "0 5 31 2 *"}, "schedule: "),
        ({"timeZone": "Europe/Berlim"}, 'Did you mean "Europe/Berlin"'),
        ({"timeZone": "../etc"}, "is not a time zone"),
    ],
)
def test_a_fetch_that_cannot_work_is_refused_without_its_secrets(given, said):
    with pytest.raises(Invalid) as refused:
        FetchDefinition.parse({"url": URL} | given)
    assert said in str(refused.value) and "hush" not in str(refused.value)


@pytest.mark.parametrize("every", ["7", "0d", "a week", "-1d", "99999d"])
def test_an_expectation_needs_a_length_of_time(every):
    with pytest.raises(Invalid, match=r"expectEvery: .* is not a length of time"):
        LoaderDefinition.parse({"name": "A", "loadType": "ITEM", "expectEvery": every})


@pytest.mark.parametrize("key", ["when", "schedule"])
def test_a_delivery_takes_its_schedule_under_either_key(key):
    assert DeliverDefinition.parse({"url": URL, key: " 0  5 * * mon-fri"}).dump()["when"] == "0 5 * * mon-fri"


@pytest.mark.parametrize(
    ("to", "channel", "shown"),
    [
        ("a@example.com", "mail", "mailto:a@example.com"),
        ("MAILTO:a@example.com, b@example.com", "mail", "mailto:a@example.com,b@example.com"),
        ("https://me:hush@example.com/hook?v=2&token=hush", "webhook", "https://me@example.com/hook?v=2&token=***"),
        ("https://hooks.slack.com/services/T1/B1/hush", "apprise", "https://hooks.slack.com/***"),
        ("tgram://123:hush/456", "apprise", "tgram://***"),
        ("mailto://me:hush@example.com", "apprise", "mailto://***"),
    ],
)
def test_a_notice_is_dumped_without_what_is_secret_in_its_address(to, channel, shown):
    notice = NoticeDefinition.parse({"name": "A", "to": to, "events": "failed"})
    again = NoticeDefinition.parse(notice.dump())
    assert (notice.channel, notice.dump()["to"]) == (channel, shown)
    assert (again.channel, again.origin, any(again.given_secrets().values())) == (channel, notice.origin, False)


@pytest.mark.parametrize("to", ["buyers", "mailto:", "a@example.com\nBcc: b@example.com", "https://[", "slack://a b"])
def test_a_notice_needs_an_address(to):
    with pytest.raises(Invalid, match=r"^to: "):
        NoticeDefinition.parse({"name": "A", "to": to, "events": ["failed"]})


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.text(min_size=1), st.text(min_size=1), st.sampled_from(["feeds", "me%40example.com", "me@example.com"]))
def test_any_secret_in_an_address_is_taken_out_and_put_back(password, token, user):
    password, query = f"hush{password}", f"a=1&Access_Token=hush{quote(token, safe='')}&b=%2F"
    remote = FetchDefinition.parse({"url": f"https://{user}:{quote(password, safe='')}@example.com:8443/a@b?{query}"})
    stored = remote.dump()["url"]
    assert "hush" not in stored and FetchDefinition.parse(remote.dump()).origin == remote.origin
    assert remote.given_secrets()["password"] == password
    assert with_parameters(stored, remote.given_secrets()) == f"https://{user}@example.com:8443/a@b?{query}"
