"""The answers that a review offers for its holds."""

from collections.abc import Callable
from contextlib import suppress
from decimal import Decimal

from loader_admin.infra.access import Role
from loader_admin.infra.storage import on_disk
from loader_admin.services.assist.fixes.fix import TYPED, UNCHOSEN, Answers, Fix, FixableLoad, Question
from loader_admin.services.assist.guided.proposing import prefix_for
from pipeline.catalog.guards import Hold
from pipeline.catalog.guards.currency import CurrencyGuard
from pipeline.catalog.guards.identity import ForeignNameGuard
from pipeline.catalog.guards.reading import ConstantGuard, EncodingGuard, UnitGuard
from pipeline.catalog.guards.unit_column import UnitColumnGuard
from pipeline.core.currencies import codes_of
from pipeline.core.issues import StopLoad
from pipeline.core.names import quote
from pipeline.core.units import UNITS, symbols_of
from pipeline.definitions.base import Invalid
from pipeline.formats.files import unpacked
from pipeline.formats.text import ENCODING_NAMES, words_by_encoding
from pipeline.values.numbers import amounts


def answer_to(load: FixableLoad, hold: Hold) -> Fix | None:
    offer = _ANSWERS.get(hold.guard)
    return offer(load, hold) if offer else None


def _unit(load: FixableLoad, hold: Hold) -> Fix:
    header = hold.subject
    family = UNITS[hold.values[0]].family
    choices = UNCHOSEN | {symbol: symbol for symbol in symbols_of(family)}
    return Fix(
        key=f"{hold.guard}-{header}",
        title="Name the unit",
        effect="It holds for every later file. A value that names its own unit keeps it.",
        role=load.adapter_role,
        save=lambda answers: load.save_source({"units": {header: answers["unit"].choice}}),
        questions=[Question(key="unit", label=f"The numbers in {quote(header)} are in", choices=choices)],
    )


def _encoding(load: FixableLoad, hold: Hold) -> Fix:
    feed, source, limits = load.feed, load.rules.source, load.rules.limits
    readings: dict[str, list[str]] = {}
    # The archive's member may have been changed since.
    with suppress(StopLoad), on_disk(feed.file.name) as path, unpacked(path, feed.filename, source, limits) as plain:
        readings = words_by_encoding(plain.path)
    choices = {name: f"{', '.join(words)} ({ENCODING_NAMES[name]})" for name, words in readings.items()}
    question = Question(key="encoding", label="The words should read", choices=UNCHOSEN | choices)
    effect = "It holds for every later file that is not in UTF-8."
    return load.source_fix("Choose how the letters are read", effect, question)


def _exchange_rate(load: FixableLoad, hold: Hold) -> Fix:
    new, earlier = hold.values
    codes = sorted(codes_of(new))

    def save(answers: Answers) -> None:
        if "code" not in answers and len(codes) > 1:
            raise Invalid.at("Choose one.", "code")
        code = answers["code"].choice if len(codes) > 1 else codes[0]
        rate = _rate(answers["rate"].text if "rate" in answers else "")
        load.save_source({"currency": earlier, "exchangeRates": {code: float(rate)}})

    which = Question(key="code", label=f"{new} stands for", choices=UNCHOSEN | {code: code for code in codes})
    rate = Question(key="rate", label=f"1 {new} in {earlier} is", choices={TYPED: ""}, proposal=TYPED)
    return Fix(
        key=f"rate-{new}",
        title=f"Convert {new} to {earlier}",
        effect="The rate holds for every later file, until you change it in the source settings.",
        role=load.source_role("currency"),
        save=save,
        questions=[which, rate] if len(codes) > 1 else [rate],
    )


def _rate(typed: str) -> Decimal:
    """The exchange rate that was typed. No rate has a grouping mark, so `1,085` is a little over one."""
    found = amounts(typed.strip())
    rate = min(found[0].readings.values()) if len(found) == 1 else Decimal(0)
    if not 0 < rate < 10**9:
        raise Invalid.at("Give a number above zero, such as 0.134.", "rate")
    return rate


def _id_prefix(load: FixableLoad, hold: Hold) -> Fix:
    def save(answers: Answers) -> None:
        if not answers["prefix"].text:
            raise Invalid.at("Type the prefix.", "prefix")
        load.save_settings(id_prefix=answers["prefix"].text)

    prefix = prefix_for(load.config.name)
    question = Question(
        key="prefix",
        label="Its ids",
        choices={"": "Stay as they are", TYPED: "Get a prefix"},
        text=prefix,
        text_label="Put in front of every id",
    )
    return Fix(
        key="idPrefix",
        title="Keep this supplier’s ids apart",
        effect="Every id in its files gets the prefix, so products that it has loaded before are created anew.",
        role=Role.ADMIN,
        save=save,
        questions=[question],
    )


def _mapping(load: FixableLoad, hold: Hold) -> Fix:
    target = hold.subject
    header = hold.values[0]

    def save(answers: Answers) -> None:
        load.save_settings(federated_mappings=load.read_rules().config.federated_mappings | {target: header})

    return Fix(
        key=f"mapping-{target}",
        title=f"Take {target} from the column {quote(header)}",
        effect="The loader’s mapping is corrected.",
        role=Role.ADMIN,
        save=save,
    )


_ANSWERS: dict[str, Callable[[FixableLoad, Hold], Fix]] = {
    UnitGuard.key: _unit,
    UnitColumnGuard.key: _unit,
    EncodingGuard.key: _encoding,
    CurrencyGuard.key: _exchange_rate,
    ForeignNameGuard.key: _id_prefix,
    ConstantGuard.key: _mapping,
}
