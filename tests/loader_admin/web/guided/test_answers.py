"""What has been answered outlasts a reload, Back and signing out."""

from loader_admin.models import Feed
from tests.loader_admin.pages import Page
from tests.loader_admin.web.guided.guide import Guide

FEED = "sku,name,weight,Shelf\nA,Jar,1.5,x1\nB,Mug,2,x2\n"


def answered(client):
    guide = Guide(client, FEED, supplier="Kiln").open_columns()
    return guide.send(**{"column2-unit": "lb", "column3-label": "Bin"})


def test_the_columns_page_opens_as_it_was_left(client, admin):
    guide = answered(client)
    client.logout()
    client.force_login(admin)
    assert Page(client.get(guide.first_url)).fields["supplier"] == "Kiln"
    fields = Page(client.get(guide.url)).fields
    assert (fields["column2-unit"], fields["column3-label"]) == ("lb", "Bin")


def test_the_first_page_is_kept_once_it_is_passed(client):
    guide = Guide(client, FEED, supplier="Kiln", header_row="1").open_columns()
    assert Page(client.get(guide.first_url)).fields["header_row"] == "1"


def test_starting_again_brings_the_proposals_back(client):
    guide = answered(client)
    assert Page(client.get(guide.send(forget="").page.url)).fields["column3-label"] == "Shelf"


def test_answers_for_another_reading_of_the_file_are_not_used(client):
    guide = answered(client)
    assert client.get(f"{guide.url}&header_row=2").context["plan"].id_columns == ["A"]


def test_they_go_when_the_loader_is_saved(client):
    answered(client).load()
    assert Feed.objects.get().answers == {}
