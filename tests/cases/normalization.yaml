# The 13 steps.
- name: all thirteen steps on one supplier
  adapter:
    columnMappings: {Artikel: name, colour_name: color, Gewicht: weight, Breite: width, Aktiv: active}
    valueMappings: {color: {Midnight: black}}
    transformRules:
      - {op: math, field: price, operation: percentage_add, value: 25}
      - {op: math, field: price, operation: round, value: 2}
    defaults: {brand: house brand}
  csv: |
    sku;Artikel;colour_name;Gewicht;Breite;launch;Aktiv;price;materials;description
    a-1;solid   oak;MIDNIGHT;1850 g;40 cm;30.03.2026;ja;$19.99;oak|steel;<p>Made to <b>last</b></p>
    a-2;SOLID OAK;Mauve;5.5 lbs;15.7 in;30-Mar-2026;non;8;Oak,Teak;
  steps:
    Whitespace Cleanup: [{Artikel: solid oak}, {description: null}]
    HTML Stripping: [{description: Made to last}]
    Column Mapping: [{color: MIDNIGHT, colour_name: ABSENT}]
    Value Mapping: [{color: black}]
    Multiselect Parsing: [{materials: [oak, steel]}]
    Approved Value Validation: [{color: black}, {color: null}]
    Case Normalization: [{name: Solid Oak}]
  issues: [{severity: warning, row: 3, mentions: [Mauve]}, {severity: warning, row: 3, mentions: [Teak]}]
  entities:
    a-1: {name: Solid Oak, color: black, weight: {value: 1.85, unit: kg}, width: {value: 400, unit: mm}, launch: "2026-03-30", active: true, price: 24.99, materials: [oak, steel], description: Made to last, brand: House Brand}
    a-2: {name: Solid Oak, color: null, weight: {value: 2.49}, width: {value: 399}, launch: "2026-03-30", active: false, price: 10, materials: [oak]}
- name: HTML goes and text stays
  adapter: {}
  csv: |
    sku|name|description
    A|a|<b>Load</b> <25kg and a < b; gap >2mm
    B|b|<ul><li>Wool</li><li>Silk</li></ul><b>Water</b>proof
    C|c|R&amp;D&nbsp;tested<script>track()</script><br>AT&T &copy=1
  entities:
    A: {description: Load <25kg and a < b; gap >2mm}
    B: {description: Wool Silk Waterproof}
    C: {description: R&D tested AT&T &copy=1}
- name: HTML is kept when asked
  adapter: {keepHtml: true}
  csv: "sku,name,description\nA,a,<p>Soft</p>\n"
  entities: {A: {description: <p>Soft</p>}}
- name: title case spares what it should
  adapter: {}
  csv: "sku,name,ean,link,description\nab-1x,men's USB-C hub for iPad,x1y,https://example.com/a,a small hub\nB,LED LAMP XL 40W,,,\n"
  entities:
    ab-1x: {name: Men's USB-C Hub For iPad, ean: x1y, link: "https://example.com/a", description: a small hub}
    B: {name: LED Lamp XL 40W}
- name: units in their usual spellings
  adapter: {}
  csv: "sku;name;width;volume\nA;a;37 INCH;0,75 l\nB;b;3/4 in;1,5 Liter\nC;c;26\";33cl\nD;d;12.5mm;\nE;e;123.4 in;\n"
  entities:
    A: {width: {value: 940}, volume: {value: 750, unit: ml}}
    B: {width: {value: 19.1}, volume: {value: 1500}}
    C: {width: {value: 660}, volume: {value: 330}}
    D: {width: {value: 12.5}}
    E: {width: {value: 3134}}
- name: a unit of another family is an error
  adapter: {}
  csv: "sku,name,width\nA,a,4 kg\n"
  fails: TRANSFORMING_DATA
  issues: [{severity: error, row: 2, mentions: [kg]}]
- name: a supplier's own boolean words
  adapter: {booleans: {truthy: [lagernd], falsy: [aus]}}
  csv: "sku,name,active\nA,a,Lagernd\nB,b,AUS\nC,c,oui\n"
  entities: {A: {active: true}, B: {active: false}, C: {active: true}}
- name: value mappings go exact, any case, wildcard, and into lists
  adapter:
    valueMappings:
      color: {"mid*": navy, Midnight: black, MIDNIGHT: red}
      materials: {Eiche: oak, "stahl*": steel}
  csv: "sku,name,color,materials\nA,a,Midnight,Eiche|Stahlrohr\nB,b,MIDNIGHT,\nC,c,Midsummer,\n"
  entities: {A: {color: black, materials: [oak, steel]}, B: {color: red}, C: {color: navy}}
- name: rules run in order and their case stays
  adapter:
    transformRules:
      - {op: concatenate, field: segment, fields: [brand, origin, name], separator: " "}
      - {op: slugify, field: segment}
      - {op: uppercase, field: brand}
      - {op: copy, field: ean, from: sku}
      - {op: prepend, field: ean, value: "X-"}
      - {op: append, field: origin, value: " import"}
      - {op: find_replace, field: description, find: colour, replace: color}
      - {op: math, field: price, operation: add, value: 0.2}
      - {op: set_value, field: active, value: false, when: "{stock} == 0"}
  csv: "sku,name,brand,origin,description,price,stock,active\n7,Oslo Chair (Black),Kiln,,deep colour,0.1,0,yes\n"
  entities:
    "7": {segment: kiln-oslo-chair-black, brand: KILN, ean: X-7, origin: null, description: deep color, price: 0.3, active: false}
- name: an unapproved value does not clear a stored one
  adapter: {}
  before: ["sku,name,color\nA,Jar,Red\n"]
  csv: "sku,name,color\nA,Jar,Crimson\n"
  entities: {A: {color: red}}
- name: a default for a missing column does not overwrite
  adapter: {defaults: {brand: House}}
  before: ["sku,name,brand\nA,Jar,Kiln\n"]
  csv: "sku,name\nA,Jar\nB,Mug\n"
  entities: {A: {brand: Kiln}, B: {brand: House}}
- name: a loader calls renamed columns by their headers
  adapter:
    columnMappings: {Nr: ean, Titel: name, Marke: brand, Land: origin, Breite: width, Aktiv: active}
    source: {decimalSeparator: ","}
  config:
    federatedMappings: {federatedId: Nr, description: Marke}
    propertiesToRemove: [Land]
    conditionalColumns:
      - {toProperty: segment, conditions: [{conditional: "{Aktiv}", value: "'{Breite} wide'"}], default: gone}
  csv: "Nr;Titel;Marke;Land;Breite;Aktiv\na-1;jar;kiln;de;1,5 cm;ja\na-2;mug;;de;;nein\n"
  entities:
    a-1: {ean: a-1, name: Jar, description: Kiln, origin: null, segment: 15 mm wide}
    a-2: {segment: gone}
- name: numbers are read once under decimal commas
  adapter:
    source: {decimalSeparator: ",", units: {weight: g}}
    valueMappings: {price: {ask: "1.125"}}
    transformRules:
      - {op: copy, field: stock, from: price}
      - {op: math, field: price, operation: multiply, value: 1.001}
      - {op: concatenate, field: width, fields: [Size, Unit]}
      - {op: conditional, field: volume, conditions: [{conditional: "{sku} == 'A'", value: "{stock} / 8"}], default: 1.125 l}
    defaults: {weight: 1.125}
  xlsx: [[sku, name, price, Size, Unit, weight], [A, a, "1.001", 1.125, m, 1.125], [B, b, ask, "1.125", mm, null]]
  entities:
    A: {stock: 1001, price: 1002.001, width: {value: 1125}, volume: {value: 125.125}, weight: {value: 0.001125}}
    B: {stock: 1.125, price: 1.126125, width: {value: 1125}, volume: {value: 1125}, weight: {value: 1.125}}
- name: only a cell that is stated empty clears a stored value
  adapter:
    valueMappings: {color: {none: null}}
    transformRules:
      - {op: set_value, field: origin, value: local, when: "{sku} == 'B'"}
      - {op: math, field: price, operation: add, value: 1}
    defaults: {brand: house, materials: steel}
  config: {onRowError: skipCell}
  before: ["sku,name,color,origin,price,brand,materials\nA,a,Red,far,1,kiln,oak\nB,b,Red,far,1,kiln,oak\n"]
  json: '[{"sku": "A", "color": "none", "price": "ask", "materials": ["Tin"]}, {"sku": "B", "brand": "", "price": null}]'
  entities:
    A: {color: null, origin: Far, price: 2, brand: Kiln, materials: [oak]}
    B: {color: red, origin: Local, price: null, brand: House, materials: [oak]}
- name: a row that divides by zero is skipped
  adapter: {transformRules: [{op: math, field: price, operation: divide, from: packs}]}
  config: {onRowError: skip}
  csv: "sku,name,price,packs\nA,a,6,0\nB,b,6,4\nC,c,10,3\n"
  counts: {created: 2, skipped: 1}
  issues: [{severity: error, row: 2, mentions: [zero, price]}]
  entities: {B: {price: 1.5}, C: {price: 3.333333333333333}}
- name: rules give the id and the type, and a subtype's properties are normalized
  adapter:
    columnMappings: {Stoff: fabricWeight}
    valueMappings: {Art: {"shirt*": "item:product:apparel", "*": "item:product"}}
    transformRules:
      - {op: concatenate, field: federatedId, fields: [brand, Nr], separator: "-"}
      - {op: copy, field: typePath, from: Art}
    defaults: {fabricWeight: 100}
  config: {federatedMappings: {federatedId: null, typePath: null}}
  csv: "Nr;name;brand;Art;Stoff\n1;a;kiln;Shirts;1,5\n2;b;kiln;Jars;\n"
  entities:
    kiln-1: {typePath: "item:product:apparel", brand: Kiln, fabricWeight: 1.5}
    kiln-2: {typePath: "item:product", fabricWeight: null}
- name: families and their options get title case
  adapter: {columnMappings: {Modell: itemFamilyFederatedId, Nr: itemOptionFederatedId, Titel: name, Farbe: optionName}}
  config: {federatedMappings: {federatedId: null, typePath: null}}
  csv: "Modell,Nr,Titel,Farbe\nm-a,m-a-red,OSLO CHAIR,dark red\nm-a,m-a-blue,oslo chair,blue\n"
  entities: {m-a: {name: Oslo Chair}, m-a-red: {parent: m-a, name: Dark Red}, m-a-blue: {name: Blue}}
