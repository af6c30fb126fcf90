"""Words for true and false."""

from collections.abc import Sequence

from pipeline.core.names import caseless
from pipeline.core.table import Kind
from pipeline.values.cells import Parser, Unreadable

_TRUE = "true t yes y 1 1.0 on active enabled ja oui si sí sì sim wahr vrai"
_FALSE = "false f no n 0 0.0 off inactive disabled nein nee nej non não nao falsch faux"


class BooleanParser(Parser):
    """Reads words as true or false. A supplier's own words win over the usual ones."""

    kind = Kind.BOOLEAN

    def __init__(self, truthy: Sequence[str] = (), falsy: Sequence[str] = ()) -> None:
        meanings = ((_TRUE.split(), "true"), (_FALSE.split(), "false"), (truthy, "true"), (falsy, "false"))
        self._words = {caseless(word): meaning for words, meaning in meanings for word in words}
        self.settled = None if truthy or falsy else "^(?:true|false)$"

    def parse(self, text: str) -> str:
        meaning = self._words.get(caseless(text))
        if meaning is None:
            raise Unreadable("is neither true nor false. Write yes or no, or add the word to the adapter's booleans.")
        return meaning
