import json
from datetime import timedelta

import pytest
from django.db import transaction
from standardwebhooks import Webhook

from loader_admin.infra.errors import Refused
from loader_admin.models import Notice, Outcome, Recipient
from loader_admin.services.processes import actions
from loader_admin.services.processes.report import process_json
from loader_admin.services.rules.loaders import LOADERS, definition_of
from loader_admin.services.transfers.retrying import pause_after
from tests.loader_admin.transfers import be_impatient, deliver, listen, make_due, prices, save_export, told, work
from tests.loading import apply, configure, finish, load
from tests.peers.relay import FAULTS, HANGS

pytestmark = pytest.mark.usefixtures("products")
SECRET = "whsec_c2lnbmluZy1zZWNyZXQtMDEyMzQ1Njc4OQ=="
BAD = "sku,name,price\nA,Jar,dear\n"


def test_a_mail_names_the_supplier_the_figures_and_the_reasons_and_links_to_the_page(mail, settings):
    settings.BASE_URL = "https://loader.example.com"
    listen("completed", to="Anna@example.com; ben@example.com")
    configure("Nordholz", onRowError="skip")
    process = load(
        "sku,name,price\nA,Jar,5\n" + "".join(f"B{n},Mug,dear\n" for n in range(7)), "Nordholz", "week 9.csv"
    )
    work()

    (message,) = mail.messages
    text = message.get_content()
    assert message["Subject"] == "Nordholz: the load of week 9.csv has completed"
    assert mail.recipients == [["Anna@example.com", "ben@example.com"]]
    assert "1 created" in text and "7 skipped" in text
    assert text.count('"dear"') == 5 and "There are 2 more." in text
    assert f"https://loader.example.com/processes/{process.pk}/" in text
    assert (message.get_content_type(), Notice.objects.get().outcome) == ("text/plain", Outcome.DONE)


def test_a_name_cannot_add_a_header_to_a_mail(mail):
    listen("completed")
    load(prices(5), configure("Nord\nBcc: eve@example.com").name)
    work()
    assert mail.recipients == [["buyers@example.com"]]
    assert mail.messages[0]["Bcc"] is None


def test_a_webhook_gets_the_process_signed(peer, settings):
    server = peer("https")
    listen("completed", to=server.url("hook?token=t0ken"), secret=SECRET)
    process = load(prices(5))
    work()

    (request,) = server.requests
    body = Webhook(SECRET).verify(request.body, request.headers)
    assert (request.path, request.headers["content-type"]) == ("/hook?token=t0ken", "application/json")
    assert list(body) == ["type", "timestamp", "data"]
    assert (body["type"], body["data"]) == ("completed", process_json(process, settings.BASE_URL))
    assert "t0ken" not in Notice.objects.get().message


def test_a_webhook_is_retried_for_a_day_with_the_same_id_and_body(peer):
    server = peer("http")
    listen("completed", to=server.url("hook"), secret=SECRET)
    load(prices(5))
    server.answers += [(500, {}, b""), (302, {"Location": server.url("elsewhere")}, b""), (404, {}, b"")]
    for _ in range(2):
        make_due(Notice)
        work()
    assert Notice.objects.get().outcome == Outcome.WAITING
    assert len({(request.path, request.headers["webhook-id"], request.body) for request in server.requests}) == 1

    tries_in_a_day = next(
        n for n in range(1, 99) if sum(map(pause_after, range(1, n + 1)), timedelta()) >= timedelta(1)
    )
    Notice.objects.update(failed_tries=tries_in_a_day)
    make_due(Notice)
    work()
    assert (Notice.objects.get().outcome, Notice.objects.get().due_at) == (Outcome.FAILED, None)


@pytest.mark.parametrize("fault", FAULTS)
def test_a_mail_server_in_trouble_loses_no_notice(mail, settings, fault):
    listen("failed")
    load(BAD)
    mail.relay.misbehave(fault)
    if fault == HANGS:
        be_impatient(settings)
    work()
    notice = Notice.objects.get()
    assert (notice.outcome, mail.messages) == (Outcome.WAITING, [])
    assert "mail server" in notice.message

    mail.relay.misbehave(None)
    settings.EMAIL_TIMEOUT = 30
    make_due(Notice)
    work()
    assert notice.key.hex in mail.messages[0]["Message-ID"]
    assert '"dear"' in mail.messages[0].get_content()


def test_without_a_mail_server_the_notice_says_so_and_waits():
    listen("failed")
    load(BAD)
    work()
    assert "EMAIL_URL" in Notice.objects.get(outcome=Outcome.WAITING).message


def test_apprise_gets_text_in_which_a_cell_mentions_nobody(peer):
    server = peer("http")
    listen("failed", to=server.url("chat/t0ken").replace("http", "json"))
    load("sku,name,price\nA,Jar,<!channel> @everyone\n")
    work()
    sent = json.loads(server.requests[0].body)
    assert sent["title"] == "case: the load of feed.csv has failed"
    assert "channel" in sent["message"] and "<!" not in sent["message"] and "@e" not in sent["message"]
    assert Notice.objects.get().message == "Sent to json://***."


def test_an_apprise_address_cannot_read_a_file(peer, tmp_path):
    server = peer("http")
    listen("failed", to=server.url(f"chat?a=1&Templ%61te={tmp_path}/x").replace("http", "json"))
    load(BAD)
    work()
    assert "may not name a file" in Notice.objects.get().message


def test_a_fault_that_repeats_is_told_once_and_again_when_it_ends():
    listen("failed")
    listen("failed", "completed", name="Shop")
    for content in (BAD, BAD, "sku,price\nA,5\n", prices(5), prices(6), BAD):
        load(content)
    types = {
        one.name: [notice.event["type"] for notice in one.notices.order_by("pk")] for one in Recipient.objects.all()
    }
    assert types["Buyers"] == ["failed", "failed", "recovered", "failed"]
    assert types["Shop"] == ["failed", "failed", "completed", "completed", "failed"]


def test_a_review_that_somebody_asked_for_is_no_news_until_it_is_applied():
    listen("held", "failed", "completed")
    load(BAD, dry_run=True)
    waiting = load(prices(5), dry_run=True)
    assert told() == []
    actions.approve(waiting, None)
    finish(waiting)
    assert told() == ["completed"]


def test_a_held_load_gives_its_reasons(mail):
    listen("held")
    configure(guards={"maxChangePercent": {"price": 20}})
    load(prices(5))
    held = load(prices(500))
    work()
    text = mail.messages[0].get_content()
    assert held.hold_reasons[0] in text and f"/processes/{held.pk}/review/" in text


def test_no_notice_goes_out_for_what_is_rolled_back():
    listen("completed")
    with transaction.atomic():
        load(prices(5))
        assert told() == ["completed"]
        transaction.set_rollback(True)
    assert told() == []


def test_a_notice_for_some_loaders_follows_them_and_hears_of_no_other(products, peer):
    configure("other")
    listen("failed", loaders=["case"])
    listen("failed", name="All")
    LOADERS.save(definition_of(products).model_copy(update={"name": "Kiln"}), None, products)
    load(prices(5), "Kiln")
    load(BAD, "Kiln")
    load(BAD, "other")
    save_export(deliver=peer("file").remote("no/such/folder.csv"))
    deliver()

    buyers, everyone = Recipient.objects.get(name="Buyers"), Recipient.objects.get(name="All")
    assert (buyers.definition["loaders"], buyers.notices.count(), everyone.notices.count()) == (["Kiln"], 1, 3)
    assert everyone.notices.first().event["title"] == "Shop: the delivery has failed"
    with pytest.raises(Refused, match='the notice "Buyers"'):
        LOADERS.delete(products)


def test_a_notice_waits_for_an_earlier_one_that_is_tried_again(products, peer):
    server = peer("http")
    apply(notices=[{"name": "Hook", "to": server.url("hook"), "events": ["failed"]}])
    server.answers.append((503, {}, b""))
    for content in ("sku,price\nA,abc\n", prices(5)):
        load(content)
        work(Notice)
    make_due(Notice)
    work(Notice)
    assert [json.loads(request.body)["type"] for request in server.requests] == ["failed", "failed", "recovered"]
