"""Sound inputs for the fuzzer to start from, and the words that mean something in each."""

import struct
from datetime import datetime

from tests.guards.mutation import words
from tests.pipeline.formats.workbooks import ods, ods_cell, xls, xlsx

CSV = [
    'sku,name,price,launch,width,materials,active\nA,"Jar, tall",4.5,2026-03-30,40 cm,Oak|Steel,yes\nB,3" Mug,2,,,,\n',
    'sep=;\r\nPrices;;\r\n\r\nsku;name;price;;name\r\nA;"say ""hi""\r\nagain";1.234,5;x;\'=1\r\nTotal;;9\r\n',
    "sku\tname\tdescription\tWeight (g)\tcolor\nA\tCafé\t<p>Big &amp; <b>tall</b></p>\t3/4\tRed\n",
]
JSON = [
    '[{"sku": "A", "name": "Jar\\u00e9", "price": 31.10, "materials": ["oak", null], "active": true}, {"sku": 2e3}]',
    '{"meta": {"n": 2}, "data": {"products": [{"sku": "A", "images": [{"url": "a"}, {"url": []}]}, {"sku": "B"}]}}',
    '{"sku": "A", "name": "Jar", "cost": {"net": 1}}\n{"sku": "B", "name": "Mug", "name": "Cup"}\n',
]
XML = [
    '<?xml version="1.0" encoding="ISO-8859-1"?>\n<feed xmlns:g="x"><item sku="A"><name>Jar</name>'
    '<g:price currency="EUR">4.50</g:price><tags>a</tags><tags>b</tags></item><item sku="B"><name/></item></feed>',
    "<!DOCTYPE p><p><i><sku>A</sku><name><![CDATA[<Jar>]]></name><info>A <b>big</b> &#233;</info></i><!-- x --></p>",
]
TEXT_WORDS = words(
    'sku name price "" sep= \\ud800 \\u0000 null true [[ ]] {"a": {} [] <a> </a> <a/> &x; &#0; &#xD800; <![CDATA[ ]]> '
    "<!-- <?x?> xmlns:a= a:b utf-16 utf-7 idna punycode rot13 hex unicode_escape undefined cp037 Total ^a.*$ * row"
)
SOURCES = [
    *[{}] * 6,
    *({"encoding": name} for name in words("utf-16 utf-32 utf-7 cp1251 shift_jis idna punycode unicode_escape")),
    *({"delimiter": mark} for mark in " \t\\]^a\x1a"),
    *({"headerRow": row} for row in (2, 10**20)),
    {"sheet": "2"},
]

_ROWS = [["sku", "name", "price", "launch"], ["A", "Jar", 4.5, datetime(2026, 3, 30)], ["B", True, "=1/0", 1e20]]
_ODS_TYPES = ['"float" office:value="4.5"', '"date" office:date-value="2026-03-30"', '"time" office:time-value="PT1H"']
PACKED = [
    xlsx(_ROWS, [["other"]]),
    ods(
        "".join(map(ods_cell, _ROWS[0])),
        ods_cell("A", 'office:value-type="string" table:number-columns-repeated="2"')
        + "".join(ods_cell("1", f"office:value-type={kind}") for kind in _ODS_TYPES),
    ),
]
XLS = xls(
    (0x204, struct.pack("<HHHHB", 0, 0, 0, 3, 0) + b"sku"),
    (0x203, struct.pack("<HHHd", 1, 0, 0, 4.5)),
    (0x205, struct.pack("<HHHBB", 2, 0, 0, 42, 1)),
    (0x27E, struct.pack("<HHHI", 3, 1, 0, 402)),
)
SHEET_WORDS = words("A1 XFD1048576 ZZZZ9 A0 e s b d n str inlineStr _xD800_ _x0000_ #N/A 0000-00-00 PT99999999999H 60")

VALUES = [
    *("1,234.56", "1.234,56", "1 250,00", "2.5E-3", "$29.99", "680.51 EUR,768.34 USD", "12 %", "5,-", "1,00,000"),
    *("2026-03-30T10:00:00Z", "30.03.2026", "04/05/26", "March 30, 2026", "Mon 30-Mar-2026 9 PM", "46111", "20260330"),
    *("40 cm", "0,75 l", '26"', "1 3/4 in", "5' 3\"", "5 lb 3 oz", "½ in", "yes", "Oak, oiled|steel", "https://a.b/c"),
]
VALUE_WORDS = words("e E9999 e-9999 /0 0/0 00 0000 02-29 EUR € kg ft mm ¾ ⁄ − ’ http:// [:: @ Sept T24:00")

EXPRESSIONS = [
    '{price} > 4 && {name} === \'Jar {size}\' ? `a ${ {price} * 2 } {name}` : "b\\"{name}"',
    "/^[a/]{2,3}\\p{L}{name}$/iu.test({name}) /* {no} */ // {no}",
    "[{name}, {price}].map((x) => { return x / 2 / {price} }).concat({ a: 1 }.a++)",
]
EXPRESSION_WORDS = words("{name} {} ${ ( ) /* */ // => \\u{ \\u{110000} \\p{ return typeof __cell0 }); ({ ++ 1n ?. ...")

YAML_WORDS = [*words("&a *a <<: !!str !!python/none ! --- ... %YAML ? - ~ null >- |+ \\ud800 \\U99999999"), "\n  "]
ODD_VALUES = [
    None,
    True,
    -1,
    0,
    10**30,
    1.5,
    1e300,
    "",
    " ",
    "{",
    "(",
    "a" * 300,
    "item",
    "a:b",
    [],
    [[]],
    {},
    {"": ""},
]
