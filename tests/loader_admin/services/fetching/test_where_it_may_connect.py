import pytest

from loader_admin.infra.outbound.guard import why_refused
from loader_admin.models import Notice, Outcome
from tests.loader_admin.transfers import deliver, fetch, listen, prices, save_export, work
from tests.loading import configure, load

ADVICE = "LOADER_OUTBOUND_HOSTS"


# These only ask the rule. Nothing is connected to.
@pytest.mark.parametrize(
    "address",
    [
        *("127.0.0.1", "127.8.9.1", "0.0.0.0", "10.1.2.3", "172.16.0.1", "192.168.1.1", "100.64.0.1", "224.0.0.1"),
        *("::1", "::", "fd00::1", "fec0::1", "::ffff:127.0.0.1", "::127.0.0.1", "64:ff9b::a00:1", "2002:a00:1::"),
    ],
)
def test_the_rule_refuses_what_is_not_public(address):
    assert ADVICE in why_refused("files.example.com", address, 443, [])


@pytest.mark.parametrize("address", ["11.22.33.44", "2a01:4f8::1", "::ffff:11.22.33.44", "64:ff9b::b16:212c"])
def test_the_rule_allows_public_addresses_whatever_is_listed(address):
    assert why_refused("files.example.com", address, 443, ["other.example.com"]) == ""


@pytest.mark.parametrize(
    ("listed", "name", "is_allowed"),
    [
        ("files.lan", "Files.lan", True),
        ("*.lan", "files.lan", True),
        ("files.lan:22", "files.lan", True),
        ("files.lan:21", "files.lan", False),
        (" 10.0.0.5", "files.lan", True),
        ("10.*", "10.0.0.5", True),
        ("192.168.*", "192.168.example.com", False),
        ("other.lan", "files.lan", False),
    ],
)
def test_listed_hosts_are_allowed(listed, name, is_allowed):
    assert (why_refused(name, "10.0.0.5", 22, [listed]) == "") == is_allowed


@pytest.mark.parametrize("address", ["169.254.1.1", "fe80::1%eth0", "::ffff:169.254.1.1"])
def test_link_local_addresses_cannot_be_allowed(address):
    assert "link-local" in why_refused("files.lan", address, 80, ["*"])


@pytest.mark.parametrize("scheme", ["http", "sftp", "ftp", "s3"])
def test_by_default_no_protocol_reaches_this_machine(products, peer, settings, scheme):
    server = peer(scheme)
    settings.OUTBOUND_HOSTS = []
    configure(fetch=server.remote("prices.csv"))
    failed = fetch()
    assert failed.outcome == Outcome.FAILED and ADVICE in failed.message
    assert server.relay.connections == 0


def test_deliveries_and_notices_are_under_the_same_rule(products, peer, settings):
    server = peer("http")
    settings.OUTBOUND_HOSTS = []
    listen("completed", name="Hook", to=server.url("hook"))
    listen("completed", name="Chat", to=server.url("hook").replace("http", "json"))
    save_export(deliver=server.remote("catalog.csv"))
    load(prices(5))
    work(Notice)
    assert all(ADVICE in one.message for one in [deliver(), *Notice.objects.all()])
    assert (Notice.objects.count(), server.relay.connections) == (2, 0)


def test_the_rule_holds_for_the_address_behind_a_name_and_for_each_redirect(products, peer, settings):
    allowed, other = peer("http"), peer("http")
    allowed.answers.append((302, {"Location": other.url("prices.csv").replace("127.0.0.1", "127.1")}, b""))
    settings.OUTBOUND_HOSTS = [f"127.0.0.1:{allowed.relay.port}"]
    configure(fetch={"url": allowed.url("prices.csv")})
    assert "127.1 (127.0.0.1) is not a public address" in fetch().message
    assert (allowed.relay.connections, other.relay.connections) == (1, 0)


def test_a_proxy_of_the_server_is_no_way_round(products, peer, settings, monkeypatch):
    proxy, hidden = peer("http"), peer("s3")
    monkeypatch.setenv("HTTP_PROXY", proxy.url())
    monkeypatch.delenv("NO_PROXY", raising=False)
    settings.OUTBOUND_HOSTS = [f"127.0.0.1:{proxy.relay.port}"]
    configure(fetch=hidden.remote("prices.csv"))
    assert ADVICE in fetch().message
    assert proxy.relay.connections == 0


def test_an_ftp_host_that_is_allowed_with_its_port_can_send_files(products, peer, settings):
    server = peer("ftp")
    server.put("prices.csv", prices(5))
    settings.OUTBOUND_HOSTS = [f"127.0.0.1:{server.relay.port}"]
    configure(fetch=server.remote("prices.csv"))
    assert fetch().outcome == Outcome.DONE


@pytest.mark.parametrize("way", ["none listed", "a neighbour", "dots", "a link", "a link that matches"])
def test_only_the_listed_folders_are_read_and_written(products, peer, settings, way):
    allowed, private = peer("file"), peer("file")
    private.put("prices.csv", prices(5))
    (allowed.root / "prices.csv").symlink_to(private.root / "prices.csv")
    settings.FOLDERS = {"none listed": [], "a neighbour": [str(private.root)[:-1]]}.get(way, [str(allowed.root)])
    remote = {
        "dots": allowed.remote(f"../{private.root.name}/prices.csv"),
        "a link": allowed.remote("prices.csv"),
        "a link that matches": allowed.remote("*.csv"),
    }.get(way, private.remote("prices.csv"))
    configure(fetch=remote)

    assert ("No file matches" if "*" in remote["url"] else "LOADER_FOLDERS") in fetch().message
    if "*" not in remote["url"]:
        load(prices(1))
        save_export(deliver=remote)
        assert "LOADER_FOLDERS" in deliver().message
    assert private.read("prices.csv").decode() == prices(5)
