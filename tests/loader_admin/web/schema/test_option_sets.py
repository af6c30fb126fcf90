import pytest
from django.urls import reverse
from pytest_django.asserts import assertContains, assertNotContains

from loader_admin.models import Option, OptionSet
from tests.loader_admin.definitions import SHOP, apply, store


@pytest.fixture(autouse=True)
def shop(client, admin):
    apply(SHOP)
    client.force_login(admin)


def of_set(route, slug="material"):
    return reverse(f"option-set-{route}", args=[OptionSet.objects.get(slug=slug).pk])


def of_option(route, key="oak"):
    return reverse(f"option-{route}", args=[Option.objects.get(key=key).pk])


def paste(client, text):
    return client.post(of_set("detail"), {"options": text}, follow=True)


def added():
    return list(Option.objects.values_list("key", "label", "code"))[3:]


def test_a_set_is_made_renamed_and_deleted(client):
    assert client.post(reverse("option-set-new"), {"label": "Made in"}).url == of_set("detail", "made-in")
    assertContains(client.get(of_set("detail", "made-in")), "No options yet")
    client.post(of_set("edit", "made-in"), {"name": "Origin"})
    assertContains(client.get(reverse("option-set-list")), "Origin")
    assert client.post(of_set("delete", "made-in")).url == reverse("option-set-list")
    assert OptionSet.objects.get().slug == "material"


def test_a_set_cannot_overwrite_another(client):
    assertContains(client.post(reverse("option-set-new"), {"label": "MATERIAL"}), "is taken")
    assert OptionSet.objects.get().name == "Material"


def test_a_set_in_use_names_its_properties_and_stays(client):
    page = client.post(of_set("delete"), follow=True)
    assertContains(page, "cannot be deleted while it is used by")
    assertContains(page, "wood of Goods")


def test_pasting_labels_and_spreadsheet_rows(client):
    page = paste(client, '\tAsh\t007\r\nKey\tLabel\tCode\n Navy  Blue \n\n\t\t\nA+\nA\n24" TV\npp\tPlastic\t\t\n')
    assertContains(page, "Added 6 options.")
    assert added() == [
        ("ash", "Ash", "007"),
        ("navy-blue", "Navy  Blue", ""),
        ("a+", "A+", ""),
        ("a", "A", ""),
        ('24"-tv', '24" TV', ""),
        ("pp", "Plastic", ""),
    ]


def test_repeats_are_reported_and_change_nothing(client):
    client.post(of_option("archive"))
    page = paste(client, "OAK\nAsh\nash\noak\tOak\t01")
    assertContains(page, "Left out 3 repeats: &quot;Oak&quot; (archived) and &quot;Ash&quot;.")
    assert added() == [("ash", "Ash", "")]
    assert Option.objects.filter(key="oak", label="Oak", code="01", archived=True).exists()


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("oak\tRed oak", 'Line 2: The key "oak" belongs to "Oak"'),
        ("oak\tOak\t02", 'Line 2: "Oak" is already listed without this code'),
        ("a\tb\tc\td", "Line 2: It has more than three columns"),
        ("\t\t7", "Line 2: key: This needs a value"),
        ("x" * 201, "at most 200"),
        ("a\x00", "Null characters"),
    ],
)
def test_a_bad_line_adds_nothing_and_keeps_the_text(client, line, message):
    page = paste(client, f"Ash\n{line}")
    assert message in page.context["form"].errors["options"][0]
    assertContains(page, f"Ash\n{line}</textarea>")
    assert added() == []


def test_only_the_first_problems_are_listed(client):
    page = paste(client, "a\tb\tc\td\n" * 25)
    assertContains(page, "more than three columns", count=10)
    assertContains(page, "first 10 of 25 problems")


def test_options_are_searched_and_paged(client):
    paste(client, "\n".join(f"Écru {number}" for number in range(60)))
    for query, count in [({"q": "éCRU", "page": 2}, 10), ({"q": "01"}, 1), ({"q": "\x00"}, 0), ({"page": "x"}, 50)]:
        assert len(client.get(of_set("detail"), query).context["page"]) == count


def test_an_action_returns_to_the_same_search_and_page(client):
    assertContains(client.get(of_set("detail") + "?q=oak&page=1"), of_option("archive") + "?q=oak&amp;page=1")
    assert client.post(of_option("archive") + "?q=oak&page=1").url == of_set("detail") + "?q=oak&page=1"


def test_an_option_is_archived_edited_restored_and_deleted(client):
    client.post(of_option("archive"))
    client.post(of_option("edit"), {"label": "<b>Oak</b>", "code": ""})
    assert Option.objects.filter(key="oak", code="", archived=True).exists()
    assertContains(client.post(of_option("archive"), {"restore": ""}, follow=True), "<td>&lt;b&gt;Oak&lt;/b&gt;")
    client.post(of_option("delete"))
    assert not Option.objects.filter(key="oak").exists()


def test_a_stored_option_is_archived_instead_of_deleted(client):
    store("item:product", {"wood": "oak"})
    assertContains(client.post(of_option("delete"), follow=True), "archived instead of deleted")
    assert Option.objects.get(key="oak").archived


def test_everyone_reads_and_only_admins_edit(client, viewer, operator):
    edits = [
        reverse("option-set-new"),
        *map(of_set, ["edit", "delete"]),
        *map(of_option, ["edit", "archive", "delete"]),
    ]
    for user in (viewer, operator):
        client.force_login(user)
        assert paste(client, "Ash").status_code == 403
        for url in edits:
            assert client.post(url).status_code == 403
            assertNotContains(client.get(reverse("option-set-list")), url)
            assertNotContains(client.get(of_set("detail")), url)
