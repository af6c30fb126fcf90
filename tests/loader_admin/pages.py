"""Reading a form as a browser would."""

from html.parser import HTMLParser


class Page(HTMLParser):
    """The `fields` that a browser would post from a page, and the `errors` beside them."""

    def __init__(self, response, status=200):
        super().__init__()
        assert status in (None, response.status_code)
        self.fields, self.errors, self.templates, self.name, self.reading = {}, {}, 0, None, None
        self.feed(response.text)

    def handle_starttag(self, tag, attrs):
        attrs = dict(attrs)
        self.templates += tag == "template"
        self.reading = None
        if self.templates or attrs.get("type") == "search" or attrs.get("id") == "sample-file":
            return
        if tag in ("input", "select", "textarea"):
            self.name = attrs["name"]
        if tag == "input" and (attrs.get("type") not in ("checkbox", "radio") or "checked" in attrs):
            self.fields[self.name] = attrs.get("value", "on" if attrs.get("type") == "checkbox" else "")
        elif tag == "option" and self.name and ("selected" in attrs or self.name not in self.fields):
            self.fields[self.name] = attrs["value"]
        elif tag == "textarea" or attrs.get("class") == "field-error":
            self.reading = self.fields if tag == "textarea" else self.errors

    def handle_endtag(self, tag):
        self.templates -= tag == "template"
        self.reading = None

    def handle_data(self, data):
        if self.reading is not None:
            self.reading[self.name] = data.removeprefix("\n").replace("\n", "\r\n")


def fields(client, address):
    return Page(client.get(address)).fields
