# Files and values as people really write them.
- name: text is never retyped
  csv: "sku,name,origin,brand\n00420,None,NA,TRUE\n420,Latch,null,\n31.10,Washer,,\n31.1,Nut,,\n"
  entities: {"00420": {name: None, origin: NA, brand: "TRUE"}, "420": {origin: "null"}, "31.10": {}, "31.1": {}}
- name: a number may have an exponent
  csv: "sku,name,price\nA,Jar,2.5E-3\n"
  entities: {A: {price: 0.0025}}
- name: inch marks and backslashes are text
  csv: "sku,name\nA,Pipe 3/4\" brass\nB,\"ends with \\\"\nC,Rod 12\"\n"
  entities: {A: {name: Pipe 3/4" brass}, B: {name: "ends with \\"}, C: {name: Rod 12"}}
- name: text after a closing quote loads with a warning
  csv: "sku,name,price\nA,\"Big\" chair,5\nB,Stool,6\n"
  issues: [{severity: warning, row: 2, mentions: [quote]}]
  entities: {A: {price: 5}, B: {name: Stool}}
- name: an unclosed quote fails where it opens
  csv: "sku,name\nA,Jar\nB,\"Mug\nC,Pot\n"
  fails: PARSING_CSV
  issues: [{severity: error, row: 3}]
- name: a bare comma does not shift columns
  csv: "sku,name,price\nA,Soft, warm,20\nB,Mug,5\nC,Pot,6\n"
  fails: PARSING_CSV
  issues: [{severity: error, row: 2}]
- name: an empty file fails
  csv: ""
  fails: PARSING_CSV
- name: a header alone fails
  csv: "sku,name\n"
  fails: PARSING_CSV
- name: semicolons win though commas outnumber them
  csv: "sku;name;price\r\nA;Mug, blue, tall, thin;3,50\r\n;;\r\n"
  entities: {A: {name: "Mug, blue, tall, thin", price: 3.5}}
- name: a sep line
  csv: "sep=;\nsku;name\nA;Mug, blue\n"
  entities: {A: {name: "Mug, blue"}}
- name: a BOM before a quoted header, padding and no-break spaces
  csv: "\uFEFF\"SKU\", Name ,\"Launch\nDate\",color\nA\u00A0, \"Jar, tall\",2026-03-30,Red\u00A0\n"
  entities: {A: {name: "Jar, tall", launch: "2026-03-30", color: red}}
- name: Windows-1252 is read and named
  csv: "sku;name\nA;Crème brûlée 5 €\n"
  encoding: cp1252
  issues: [{severity: warning, mentions: ["1252"]}]
  entities: {A: {name: Crème brûlée 5 €}}
- name: UTF-16 with tabs
  csv: "sku\tname\r\nA\tKübel\r\n"
  encoding: utf-16
  entities: {A: {name: Kübel}}
- name: a stated encoding
  config: {source: {encoding: cp1251}}
  csv: "sku;name\nA;Стол\n"
  encoding: cp1251
  entities: {A: {name: Стол}}
- name: a title above the header
  csv: "Spring price list\n\nsku;name;price\nA;Jar;4\n"
  entities: {A: {price: 4}}
- name: a repeated header is kept apart
  csv: "sku,name,brand,brand\nA,Jar,Kiln,Forge\n"
  issues: [{severity: warning, mentions: [brand]}]
  entities: {A: {brand: Kiln}}
- name: decimal commas and grouping
  csv: "sku;name;price\nA;a;7,5\nB;b;1.234,56\nC;c;1\u202F250,00\nD;d;1.250\nE;e;148,75 DKK\n"
  entities: {A: {price: 7.5}, B: {price: 1234.56}, C: {price: 1250}, D: {price: 1250}, E: {price: 148.75}}
- name: a thousands comma follows its column
  csv: "sku,name,price\nA,a,\"2,400\"\nB,b,$310.50\n"
  entities: {A: {price: 2400}, B: {price: 310.5}}
- name: a lone ambiguous number names the setting
  csv: "sku,name,price\nA,a,\"2,400\"\n"
  fails: TRANSFORMING_DATA
  issues: [{severity: error, row: 2, mentions: [decimalSeparator]}]
- name: dates in many spellings
  csv: "sku;name;launch\nA;a;03/30/2026\nB;b;30.03.2026\nC;c;30-Mar-2026\nD;d;March 30, 2026\nE;e;20260330\nF;f;2026-03-30T23:30:00-05:00\nG;g;46111\n"
  entities: {A: &day {launch: "2026-03-30"}, B: *day, C: *day, D: *day, E: *day, F: *day, G: *day}
- name: day and month follow their column
  csv: "sku,name,launch\nA,a,04/05/2025\nB,b,23/05/2025\n"
  entities: {A: {launch: "2025-05-04"}, B: {launch: "2025-05-23"}}
- name: a lone ambiguous date names the setting
  csv: "sku,name,launch\nA,a,04/05/2025\n"
  fails: TRANSFORMING_DATA
  issues: [{severity: error, row: 2, mentions: [dateOrder]}]
- name: an option label may hold a comma
  csv: "sku;name;materials\nA;a;Oak, oiled\nB;b;Oak, STEEL, oak\nC;c;Oak, oiled|Steel\n"
  entities: {A: {materials: [oiled]}, B: {materials: [oak, steel]}, C: {materials: [oiled, steel]}}
- name: spreadsheet numbers and dates keep their meaning
  config: {source: {decimalSeparator: ",", dateOrder: MDY}}
  xlsx: [[sku, name, price, launch], [12, Jar, 1.125, 2025-05-04], [], ["12.0", Mug, "1,125"]]
  entities: {"12": {price: 1.125, launch: "2025-05-04"}, "12.0": {price: 1.125}}
- name: bare numbers take the stated unit, and placeholders are empty
  config: {source: {units: {volume: l}, emptyValues: [unknown]}}
  csv: "sku;name;volume;price\nA;Wine;0,75;Unknown\n"
  entities: {A: {volume: {value: 750, unit: ml}, price: null}}
- name: two currencies in a column are refused
  csv: "sku,name,price\nA,a,10 EUR\nB,b,12 USD\n"
  fails: TRANSFORMING_DATA
  issues: [{severity: error, mentions: [currency]}]
