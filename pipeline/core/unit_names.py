"""How units are written in the languages of the EU, and in Norwegian, Russian, Ukrainian and Turkish."""

from itertools import product


def _forms(stems: str, endings: str = "") -> list[str]:
    """Each stem, alone and with each ending."""
    return [stem + ending for stem, ending in product(stems.split(), ["", *endings.split()])]


_SLAVIC = "a e i u y ů ov ów"
_CYRILLIC = "а и ы у ов ів"
_PREFIXES = {
    "": [""],
    "m": _forms("milli mili milí милли мили мілі"),
    "c": _forms("centi centí zenti senti sentti santi centy санти"),
    "d": _forms("deci dezi desi"),
    "k": _forms("kilo kiló quilo chilo кило кіло"),
    "M": _forms("mega méga мега"),
    "G": _forms("giga гига гіга"),
    "T": _forms("tera téra тера"),
}
# The words that take those prefixes.
_BASES = {
    "m": [
        *_forms("meter metre mètre metro", "s n"),
        *_forms("metr", f"{_SLAVIC} iä ai as"),
        *_forms("méter meeter meetrit metar метър μέτρα"),
        *_forms("метр", _CYRILLIC),
    ],
    "g": [
        *_forms("gram gramm", f"{_SLAVIC} s es o os as aa ai"),
        *_forms("грам грамм", _CYRILLIC),
        "γραμμάρια",
    ],
    "l": [
        *_forms("liter litre litro", "s n"),
        *_forms("litr", f"{_SLAVIC} aa ai as"),
        *_forms("liiter liitrit litar литър λίτρα λίτρο"),
        *_forms("литр літр", _CYRILLIC),
    ],
    "W": [*_forms("watt wat vatio", "s i ia y ów"), *_forms("ватт ват", _CYRILLIC)],
    "Wh": _forms("wattstunde wattheure watthour", "n s"),
    "J": _forms("joule", "s"),
    "V": [*_forms("volt voltio wolt", "s i ia y ów"), *_forms("вольт", _CYRILLIC)],
    "A": [*_forms("amp ampere ampère amper amperio", "s"), *_forms("ампер", _CYRILLIC)],
    "Ah": _forms("amperestunde", "n"),
    "Hz": _forms("hertz герц"),
    "B": [*_forms("byte octet", "s"), *_forms("байт", _CYRILLIC)],
    "bit": _forms("bit бит біт", "s"),
    "s": [
        *_forms("second seconde secondi segundo", "s n"),
        *_forms("sekund", "e en er a y ės"),
        *_forms("sekunti sekuntia secunde saniye másodperc"),
        *_forms("секунд", _CYRILLIC),
    ],
}
_OTHERS = {
    "mm": "мм χιλ", "cm": "cms см εκ", "m": "м mt mtr mtrs", "km": "км",
    "in": "ins inch inches \" '' ″ ” “ ’’ zoll pouce pouces po pulg pulgada pulgadas pollice pollici polegada "
    "polegadas duim tum tomme tommer tuuma tuumaa cale cali palec palce palců palcov hüvelyk inç inci дюйм дюйма "
    "дюймов дюйми дюймів инча",
    "ft": "foot feet ' ′ ’ fuß fuss pied pieds pies piedi pés voet fot fod фут фута футов футів",
    "mg": "мг", "g": "gr grs grm г гр γρ", "kg": "kgs kilo kilos kiloa quilos chili кг кило κιλά κιλό",
    "lb": "lbs pound pounds libra libras libbre", "oz": "ounce ounces unze unzen onza onzas унция унции унций",
    "ml": "мл", "l": "ltr ltrs lt л", "cm³": "cm3 ccm см³ см3", "m³": "m3 cbm м³ м3 куб.м kubikmeter",
    "mm²": "mm2 qmm мм² мм2 кв.мм", "cm²": "cm2 qcm см² см2 кв.см",
    "m²": "m2 qm sqm sq.m mq kvm м² м2 кв.м м.кв τ.μ quadratmeter kvadratmeter metrekare",
    "in²": "in2 sqin sq.in", "ft²": "ft2 sqft sq.ft",
    "mW": "мВт", "W": "Вт", "kW": "кВт", "MW": "МВт",
    "Wh": "Втч Вт·ч Вт·год", "kWh": "кВтч кВт·ч кВт·год", "J": "Дж", "kJ": "кДж", "kcal": "ккал",
    "mV": "мВ", "V": "В vac vdc", "kV": "кВ", "mA": "мА", "A": "А",
    "mAh": "мАч мА·ч мА·год мАгод", "Ah": "Ач А·ч А·год Агод",
    "Hz": "Гц", "kHz": "кГц", "MHz": "МГц", "GHz": "ГГц",
    "ms": "мс msec", "s": "sec secs sek seg сек",
    "min": "mins minute minutes minuten minuto minutos minuti minut minuty minuter minutter minuutti minuuttia perc "
    "dakika dk мин минут минута минуты минути хв хвилин хвилини λεπτά",
    "h": "hr hrs hour hours std stunde stunden heure heures hora horas ora ore uur uren tim timme timmar timer tunti "
    "tuntia tundi godz godzina godziny godzin hod hodina hodiny hodin hodín óra saat val ч час часа часов години "
    "годин година ώρα ώρες",
    "d": "day days tag tage tagen jour jours día días dia dias giorno giorni gg dag dagen dage dagar dager päivä "
    "päivää päeva pv dzień dni den dny dní dnů dana nap zile gün dienos dienas дн день дня дней дни дні днів ημέρες",
    "wk": "wks week weeks woche wochen semaine semaines semana semanas settimana settimane weken uge uger uke uker "
    "vecka veckor viikko viikkoa tydzień tygodnie tygodni týden týdny týdnů hét hafta săptămâni нед неделя недели "
    "недель тиждень тижні тижнів",
    "mo": "mos mth mths month months monat monate monaten mois mes mês meses mese mesi maand maanden mnd måned "
    "måneder mån månad månader kk kuukausi kuukautta kuud mies miesiąc miesiące miesięcy měs měsíc měsíce měsíců "
    "mesiace mesiacov mjeseci mesecev hónap luni lună ay mėn mēneši мес месяц месяца месяцев месеца міс місяць "
    "місяці місяців μήνες",
    "yr": "yrs year years jahr jahre jahren ans année années año años ano anos anno anni jaar år vuosi vuotta aastat "
    "rok roky roku rokov lata lat let godine év ani yıl metai gadi года лет рік роки років έτη χρόνια",
    "kB": "KB Ko КБ Кб кБ", "MB": "Mo МБ Мб", "GB": "Go ГБ Гб", "TB": "ТБ Тб",
    "Mbit": "Mb", "Gbit": "Gb",
    "°C": "℃ °С degC celsius", "°F": "℉ degF fahrenheit", "K": "°K kelvin",
}  # fmt: skip

# Letters and words that usually mean something else, and are units only where their family is expected.
IN_THEIR_FAMILY = {
    "length": {"cal": "in", "col": "in"},
    "duration": {
        "j": "d", "t": "h", "u": "h", "an": "yr", "y": "yr", "с": "s", "г": "yr", "р": "yr", "sa": "h", "sn": "s",
    },
    "data size": {"to": "TB", "o": "B", "б": "B"},
    "temperature": {"c": "°C", "с": "°C", "f": "°F", "к": "K"},
}  # fmt: skip
# The letters of a unit, in a case that makes them another: megavolts, millihertz, kilobits.
OTHER_UNITS = frozenset({"MV", "MA", "MAh", "mHz", "mJ", "mB", "b", "Kb", "kb", "Tb", "МВ", "МА", "мГц", "кв"})


def names_of(symbol: str) -> list[str]:
    """The ways to write a unit, other than its symbol."""
    prefix, base = ("", symbol) if symbol in _BASES else (symbol[0], symbol[1:])
    words = product(_PREFIXES.get(prefix, []), _BASES.get(base, []))
    return [*map("".join, words), *_OTHERS.get(symbol, "").split()]
