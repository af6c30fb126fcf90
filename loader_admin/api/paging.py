"""How lists are cut into pages."""

from rest_framework.pagination import PageNumberPagination


class Pages(PageNumberPagination):
    """Numbered pages, whose size the caller may choose."""

    page_size = 100
    page_size_query_param = "pageSize"
    max_page_size = 1000
