# Nested JSON and XML: the id decides what a row is, and selectors pick from lists.
- name: an id inside a list makes a row of each entry
  config: {federatedMappings: {federatedId: variants.sku, name: title, price: variants.price, link: "images[1].src"}}
  json: |
    {"products": [
      {"title": "Tee", "images": [{"src": "https://example.com/1.jpg"}, {"src": "https://example.com/2.jpg"}],
       "variants": [{"sku": "T-S", "price": 9.125}, {"sku": "T-M", "price": "10"}]},
      {"title": "Cap", "images": [], "variants": [{"sku": "C", "price": "4"}]}]}
  entities: {T-S: {name: Tee, price: 9.125, link: "https://example.com/1.jpg"}, T-M: {name: Tee, price: 10}, C: {link: null}}
- name: one product, whose variants name more known columns than it does
  config: &variants {federatedMappings: {federatedId: variants.sku, name: title}}
  json: '{"title": "Tee", "variants": [{"sku": "A", "price": 1, "stock": 2, "name": "S"}, {"sku": "B"}]}'
  entities: {A: {name: Tee}, B: {name: Tee}}
- name: one product under a key, with one variant
  config: *variants
  json: '{"product": {"title": "Tee", "variants": [{"sku": "A", "price": 1}], "images": [{"name": "a", "width": 1}]}}'
  entities: {A: {name: Tee}}
- name: one XML product with one variant
  config: {federatedMappings: {federatedId: variants.variant.sku, name: title, price: variants.variant.price}}
  xml: '<c><p><title>Tee</title><variants><variant sku="A"><price>4</price><stock>1</stock><color>Red</color></variant></variants></p></c>'
  entities: {A: {name: Tee, price: 4}}
- name: lists within lists, as a family
  config:
    federatedMappings:
      {federatedId: null, itemFamilyFederatedId: style, itemOptionFederatedId: colors.sizes.sku, optionName: colors.sizes.sku, color: colors.name, stock: colors.sizes.stock}
  json: |
    [{"style": "T", "name": "Tee", "colors": [
      {"name": "Red", "sizes": [{"sku": "R-S", "stock": 1}, {"sku": "R-M"}]},
      {"name": "Black", "sizes": [{"sku": "B-S", "stock": 3}]}]},
     {"style": "C", "name": "Cap", "colors": []}]
  entities: {T: {name: Tee}, C: {name: Cap}, R-S: {color: red, stock: 1}, R-M: {color: red, stock: null}, B-S: {color: black}}
- name: a product without variants is a row without an id
  config: {onRowError: skip, federatedMappings: {federatedId: variants.sku, name: title}}
  json: '[{"title": "Tee", "variants": [{"sku": "A"}, null, {"sku": "B"}]}, {"title": "Cap", "variants": []}, {"title": "Hat"}]'
  issues: [{code: bad-id, row: 3}, {code: bad-id, row: 4}]
  entities: {A: {}, B: {}}
- name: products within their categories carry the category's values
  config: {federatedMappings: {federatedId: product.sku, name: product.name, segment: title}}
  xml: '<c><category title="Kitchen"><product sku="A" name="Jar"/><product sku="B" name="Mug"/></category><category title="Garden"><product sku="C" name="Hoe"/></category></c>'
  entities: {A: {segment: Kitchen}, B: {name: Mug, segment: Kitchen}, C: {segment: Garden}}
- name: ids in two lists are not paired
  config:
    federatedMappings: {federatedId: null, itemFamilyFederatedId: colors.code, itemOptionFederatedId: sizes.code}
  json: '[{"name": "Tee", "colors": [{"code": "R"}, {"code": "B"}], "sizes": [{"code": "S"}, {"code": "M"}]}]'
  fails: VALIDATING_DATA
  issues: [{code: list-for-one-value, row: 1, mentions: ["[1]"]}]
- name: an id that a selector picks makes no further rows
  config: {federatedMappings: {federatedId: "codes[type=sku].value", ean: "codes[type=ean]"}}
  json: '[{"name": "Jar", "codes": [{"type": "ean", "value": "007"}, {"type": "sku", "value": "A"}]}]'
  entities: {A: {ean: "007"}}
- name: a feed of one item
  config: &google {federatedMappings: {federatedId: id, name: title}}
  xml: |
    <rss xmlns:g="http://base.google.com/ns/1.0"><channel><title>Shop</title><link>https://example.com</link>
    <description>All</description><item><g:id>A</g:id><title>Jar</title></item></channel></rss>
  entities: {A: {name: Jar}}
- name: an Atom feed of one entry, with an id of its own
  config: *google
  xml: '<feed><id>F</id><title>Shop</title><link>https://example.com</link><entry><id>A</id><title>Jar</title></entry></feed>'
  entities: {A: {name: Jar}}
- name: a JSON feed of one item
  json: '{"name": "Shop", "link": "https://example.com", "description": "All", "items": [{"sku": "A", "name": "Jar"}]}'
  entities: {A: {name: Jar}}
- name: one product stays the row though its variants have more known names
  xml: '<c><product sku="A" name="Tee"><v sku="1" name="S" price="2"/><v sku="2" name="M" price="3"/></product></c>'
  entities: {A: {}}
- name: other records with the id column do not stand in for products without it
  xml: '<c><p code="A" name="Jar" price="4"/><p code="B" name="Mug" price="5"/><old><item sku="X" name="Pot"/></old></c>'
  fails: VALIDATING_DATA

- name: selectors pick from name-and-value lists
  config: {federatedMappings: {federatedId: id, color: "param[name=Color]", weight: "param[name=Weight]"}}
  xml: |
    <offers>
      <offer id="A"><name>Jar</name><param name="Weight" unit="g">750</param><param name="Color">Red</param></offer>
      <offer id="B"><name>Mug</name><param name="color">Black</param></offer>
    </offers>
  entities: {A: {color: red, weight: {value: 0.75}}, B: {color: black, weight: null}}
- name: no match is an absent cell, also where no record has one
  config: {federatedMappings: {brand: "param[name=Brand]", origin: "param[3]"}}
  before: [{xml: '<c><p sku="A" name="Jar"><param name="Brand">Kiln</param></p></c>'}]
  xml: '<c><p sku="A" name="Jar"/></c>'
  issues: [{code: no-match, mentions: ["param[name=Brand]", "param[3]"]}]
  entities: {A: {brand: Kiln, origin: null}}
- name: a list where one value is needed shows a selector for the JSON list
  config: {federatedMappings: {link: images.src}}
  json: '[{"sku": "A", "name": "Jar", "images": [{"src": "https://example.com/1"}, {"src": "https://example.com/2"}]}]'
  fails: TRANSFORMING_DATA
  issues: [{row: 1, mentions: ["images[1].src"]}]
- name: and for the repeated XML element, with a test
  adapter: {columnMappings: {images.image: link, param: price}}
  xml: |
    <c><p sku="A" name="Jar"><images><image>https://example.com/1</image><image>https://example.com/2</image></images>
    <param name="Net">4</param><param name="Gross">5</param></p></c>
  fails: TRANSFORMING_DATA
  issues: [{severity: error, mentions: ["images.image[1]"]}, {severity: error, mentions: ["param[1]", "param[name="]}]
- name: two tests and a child
  config: {federatedMappings: {price: "PRICE[price_type=net_list][CURRENCY=EUR].AMOUNT"}}
  xml: |
    <c><p sku="A" name="Jar">
      <PRICE price_type="nrp"><CURRENCY>EUR</CURRENCY><AMOUNT>9</AMOUNT></PRICE>
      <PRICE price_type="net_list"><CURRENCY>USD</CURRENCY><AMOUNT>5</AMOUNT></PRICE>
      <PRICE price_type="net_list"><CURRENCY>EUR</CURRENCY><AMOUNT>4</AMOUNT></PRICE></p></c>
  entities: {A: {price: 4}}
- name: selectors that differ only in case or spacing stay apart
  adapter: {columnMappings: {"p[n=mW]": brand, "p[n=MW]": origin, "p[n=A B]": segment, "p[n=AB]": ean}}
  xml: '<c><i sku="A" name="Jar"><p n="MW">1</p><p n="mW">2</p><p n="AB">3</p><p n="A B">4</p></i><i sku="B" name="Mug"><p n="MW">5</p></i></c>'
  entities: {A: {brand: "2", origin: "1", segment: "4", ean: "3"}, B: {brand: null, origin: "5"}}
- name: selectors in an adapter's rules, in expressions and in conditional columns
  adapter:
    columnMappings: {"a[k=colour].v": color, "a[k=color].v": color}
    transformRules: [{op: set_value, field: origin, value: "Far", when: "{a[k=far].v} === 'yes'"}]
  config:
    conditionalColumns:
      - {toProperty: brand, fromProperty: "tags[2]"}
      - {toProperty: price, default: "{a[k=net].v} * 2"}
      - {toProperty: segment, conditions: [{conditional: "{a[k=none].v}", value: Some}], default: None}
  json: '[{"sku": "A", "name": "Jar", "tags": ["x", "Kiln"], "a": [{"k": "net", "v": 2.5}, {"k": "far", "v": "yes"}, {"k": "color", "v": "Red"}]}]'
  entities: {A: {brand: Kiln, price: 5, origin: Far, color: red, segment: None}}
- name: a selector within the rows' list picks from the row's own entry
  config: {federatedMappings: {federatedId: v.sku, color: "v.o[name=Color].value", brand: "v[1].sku"}}
  json: '[{"name": "Tee", "v": [{"sku": "A", "o": [{"name": "Color", "value": "Red"}]}, {"sku": "B", "o": [{"name": "Color", "value": "Black"}]}]}]'
  entities: {A: {color: red, brand: A}, B: {color: black, brand: A}}
- name: a selector may spell out prefixes, attributes and quotes
  config: {federatedMappings: {brand: "g:detail[g:name='Made by'].g:value", origin: "param[@name=\"From [1]\"]"}}
  xml: '<c xmlns:g="g"><p sku="A" name="Jar"><g:detail><g:name>Made by</g:name><g:value>Kiln</g:value></g:detail><param name="From [1]">Peru</param></p></c>'
  entities: {A: {brand: Kiln, origin: Peru}}
- name: several matches are a list
  config: {onRowError: skipCell, federatedMappings: {materials: "p[n=Material]", brand: "p[n=Brand]"}}
  xml: '<c><i sku="A" name="Jar"><p n="Material">Oak</p><p n="Material">Steel</p><p n="Brand">x</p><p n="Brand">y</p></i></c>'
  issues: [{row: 1, mentions: [list]}]
  entities: {A: {materials: [oak, steel], brand: null}}
- name: a mistyped selector is no constant
  config: {federatedMappings: {brand: "tags[0]"}}
  json: '[{"sku": "A", "name": "Jar", "tags": ["x"]}]'
  fails: VALIDATING_DATA
  issues: [{mentions: ["tags[0]", from 1]}]
- name: a selector is no constant in a file without lists
  config: {federatedMappings: {brand: "param[name=Brand]"}}
  csv: "sku,name\nA,Jar\n"
  fails: VALIDATING_DATA
- name: a header may look like a selector, and a constant may hold brackets
  config: {federatedMappings: {brand: "attr[1]", origin: "Season [2026]"}}
  csv: "sku,name,attr[1]\nA,Jar,Kiln\n"
  entities: {A: {brand: Kiln, origin: "Season [2026]"}}

- name: a unit attribute gives each row's unit, and a number stays a number
  xml: |
    <r><p sku="A" name="Jar"><weight unit="g">750</weight><stock unit="kg">5</stock></p>
    <p sku="B" name="Mug"><weight unit="KGM">0.5</weight></p><p sku="C" name="Pot"><weight unit="g">2 kg</weight></p></r>
  issues: [{code: unknown-column, column: stock.unit}]
  issueCount: 1
  entities: {A: {weight: {value: 0.75}, stock: 5}, B: {weight: {value: 0.5}}, C: {weight: {value: 2}}}
- name: a unit beside a JSON number, whatever the decimal mark
  config: {source: {decimalSeparator: ","}, federatedMappings: {weight: mass.value, width: dimensions.w}}
  json: '[{"sku": "A", "name": "Jar", "mass": {"value": 1.125, "unit": "kg"}, "dimensions": {"w": 12, "unit": "cm"}, "volume": 2, "volume_unit": "l"}]'
  issueCount: 0
  entities: {A: {weight: {value: 1.125}, width: {value: 120}, volume: {value: 2000}}}
- name: a unit that is none is an error
  xml: '<r><p sku="A" name="Jar"><weight unit="sacks">2</weight></p></r>'
  fails: TRANSFORMING_DATA
  issues: [{row: 1, mentions: [2 sacks]}]
- name: a rule that reads the unit itself gets the bare number
  config: {conditionalColumns: [{toProperty: weight, default: "`{weight} {weight.unit}`"}]}
  xml: '<r><p sku="A" name="Jar"><weight unit="g">750</weight></p></r>'
  entities: {A: {weight: {value: 0.75}}}
- name: the currency beside a selector's amount is watched
  config: {federatedMappings: {price: "cost[type=net]"}}
  before: [{xml: '<r><p sku="A" name="Jar"><cost type="net" currency="EUR">4</cost><cost type="list" currency="EUR">5</cost></p></r>'}]
  xml: '<r><p sku="A" name="Jar"><cost type="net" currency="USD">4.1</cost><cost type="list" currency="EUR">5</cost></p></r>'
  held: [USD]

- name: unknown columns are one warning, without those that mappings copy
  config: {federatedMappings: {name: Title}}
  csv: "sku,Title,Shelf,Pricee,Aisle\nA,Jar,1,2,3\n"
  issueCount: 1
  issues: [{code: unknown-column, mentions: [3 columns, Shelf, Aisle, '"Price" (price)']}]
- name: a DTD whose entities are never used is passed over
  xml: |
    <?xml version="1.0"?>
    <!-- It's <!DOCTYPE x> that follows -->
    <!DOCTYPE c SYSTEM "c.dtd" [<!ENTITY % more SYSTEM "more.dtd"> %more; <!ENTITY a "]>"> <!-- don't ]> --> ]>
    <c><p sku="A" name="Salt &amp; P&#233;pper"/></c>
  entities: {A: {name: Salt & Pépper}}
- name: an entity in an attribute is not dropped
  xml: '<!DOCTYPE c SYSTEM "c.dtd"><c><p sku="A" name="Caf&eacute;"/></c>'
  fails: PARSING_CSV
  issues: [{mentions: [entities]}]
