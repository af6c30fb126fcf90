from django.core.files.uploadedfile import SimpleUploadedFile

from loader_admin.models import LoaderProcess
from loader_admin.services.processes import actions
from tests.loader_admin.pages import Page
from tests.loading import finish


class Guide:
    """A file's way through the pages, as a browser takes it."""

    def __init__(self, client, content, filename="Lumen.csv", **reading):
        self.client = client
        file = SimpleUploadedFile(filename, content.encode() if isinstance(content, str) else content)
        self.first_url = client.post("/first-load/", {"file": file}).url
        self.first_page = client.get(self.first_url, reading)
        self.url = None

    def open_columns(self):
        settings = Page(self.first_page).fields
        ticked = self.first_page.context["form"].data
        settings |= {name: ticked.getlist(name) for name in ("sheet", "fill_down")}
        self.page = self.client.get(f"{self.first_url}columns/", settings)
        self.url = f"{self.first_url}columns/?{self.page.request['QUERY_STRING']}"
        return self

    @property
    def plan(self):
        return self.page.context["plan"]

    def column(self, header):
        return next(column for column in self.plan.columns if column.header == header)

    @property
    def targets(self):
        return {column.header: column.target for column in self.plan.columns}

    @property
    def questions(self):
        return [problem.path[-1] for problem in self.page.context["problems"]]

    def send(self, **changes):
        data = Page(self.page, status=None).fields
        data |= {"id_columns": self.plan.id_columns, "shown_keys": self.plan.key_columns}
        self.page = self.client.post(self.url, data | changes)
        return self

    def load(self):
        assert self.send(save="").page.status_code == 302, self.page.context["problems"]
        process = finish(LoaderProcess.objects.first())
        actions.approve(process, None)
        return finish(process)
