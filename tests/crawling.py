import html
import re
from collections import Counter
from urllib.parse import urljoin, urlsplit

from django.urls import resolve

# Swagger UI is not our markup.
NOT_OURS = ("api",)
TRIES_FOR_A_ROUTE = 8


def crawl(get_text, *unlinked):
    """The route's name, the address and the text of each page that links reach from Home."""
    urls, tries = ["/", *unlinked], Counter()
    for url in urls:
        text = get_text(url)
        yield resolve(urlsplit(url).path).view_name, url, text
        for link in re.findall(r'<a [^>]*href="([/?][^"#]*)', text):
            link = urljoin(url, html.unescape(link))
            route = resolve(urlsplit(link).path)
            if route.namespace not in NOT_OURS and link not in urls and tries[route.view_name] < TRIES_FOR_A_ROUTE:
                tries[route.view_name] += 1
                urls.append(link)
