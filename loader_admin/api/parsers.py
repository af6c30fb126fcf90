"""Reading a request's JSON."""

import json
from typing import Any

from rest_framework import parsers
from rest_framework.exceptions import ParseError


class JSONParser(parsers.JSONParser):
    """A parser that also refuses the JSON that could be neither stored nor quoted in an answer."""

    def parse(self, *args: Any, **kwargs: Any) -> Any:
        try:
            data = super().parse(*args, **kwargs)
            json.dumps(data, ensure_ascii=False).encode()
        except UnicodeEncodeError:
            raise ParseError("This JSON has a \\u escape that is only half of a character.") from None
        except RecursionError:
            raise ParseError("This JSON is nested too deeply.") from None
        return data
