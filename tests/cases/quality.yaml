# Rules for values, lookups, price endings and category trees.
- name: each rule refuses a cell, and a value just on its limit passes
  setup: &ruled
    entityTypes:
      - path: item:product
        properties:
          - {slug: price, type: number, min: 0, max: 99.5}
          - {slug: width, type: measurement, unit: mm, max: 1000}
          - {slug: ean, type: string, format: gtin}
          - {slug: origin, type: string, pattern: "[A-Z]{2}"}
          - {slug: tags, type: list, maxLength: 3}
  config: {onRowError: skipCell}
  csv: |
    sku,name,price,width,ean,origin,tags
    A,a,0,1 m,96385074,DE,abc|äöü
    B,b,-0.01,100.1 cm,96385075,DEU,ab|abcd
    C,c,99.51,,123,,
  issues:
    - {row: 3, mentions: ["-0.01", at least 0]}
    - {row: 3, mentions: [1001 mm, at most 1000 mm]}
    - {row: 3, mentions: [check digit]}
    - {row: 3, mentions: [DEU]}
    - {row: 3, mentions: [abcd]}
    - {row: 4, mentions: ["at most 99.5"]}
    - {row: 4, mentions: ["8, 12, 13 or 14 digits"]}
  entities:
    A: {price: 0, ean: "96385074", origin: DE, tags: [abc, äöü]}
    B: {price: null, width: null, ean: null, origin: null, tags: null}
    C: {price: null, ean: null}
- name: what a rule works out is held to the rules too
  setup: *ruled
  config: {onRowError: skip}
  adapter: {transformRules: [{op: math, field: price, operation: subtract, value: 5}]}
  csv: "sku,name,price\nA,a,4\nB,b,100\n"
  issues: [{severity: error, row: 2, mentions: ["-1"]}]
  entities: {B: {price: 95}}
- name: a subtype has rules of its own
  setup: {entityTypes: [{path: "item:product:apparel", properties: [{slug: price, type: number, max: 10}]}]}
  config: {onRowError: skipCell, federatedMappings: {typePath: kind}}
  csv: "sku,name,kind,price\nA,a,item:product,50\nB,b,item:product:apparel,50\n"
  entities: {A: {price: 50}, B: {price: null}}
- name: a correction is held to the rules
  setup: *ruled
  before: ["sku,name,price\nA,a,4\n"]
  run: [edit, A, price=-4]
  fails: TRANSFORMING_DATA
  entities: {A: {price: 4}}
- name: a new rule changes no stored value, and does not stop its conversion
  before: ["sku,name,width\nA,a,2 m\n", {apply: *ruled}, {run: [convert, "item:product", width, --unit, cm]}]
  config: {onRowError: skipCell}
  csv: "sku,name,width\nB,b,101 cm\nC,c,100 cm\n"
  issues: [{row: 2, mentions: [at most 100 cm]}]
  entities: {A: {width: {value: 200, unit: cm}}, B: {width: null}, C: {width: {value: 100, unit: cm}}}
- name: a unique value stays with the entity that has it, and goes to none of two newcomers
  setup: &unique {entityTypes: [{path: "item:product", properties: [{slug: ean, type: string, unique: true}]}]}
  config: {onRowError: skipCell}
  before: ["sku,name,ean\nA,a,1\nB,b,2\n"]
  csv: "sku,name,ean\nB,b2,1\nC,c,3\nD,d,3\nE,e,4\n"
  issues: [{row: 2, mentions: ['"A"']}, {row: 3, mentions: ['"D"']}, {row: 4, mentions: ['"C"']}]
  entities: {A: {ean: "1"}, B: {name: b2, ean: "2"}, C: {ean: null}, D: {ean: null}, E: {ean: "4"}}
- name: two entities can swap their unique values
  setup: *unique
  before: ["sku,name,ean\nA,a,1\nB,b,2\n"]
  csv: "sku,ean\nA,2\nB,1\n"
  entities: {A: {ean: "2"}, B: {ean: "1"}}
- name: a value is not free where the row that gives it up is skipped
  setup: *unique
  config: {onRowError: skip}
  before: ["sku,name,ean\nA,a,1\nB,b,2\nC,c,3\n"]
  csv: "sku,name,ean\nB,b,1\nD,d,2\nE,e,5\n"
  issues: [{severity: error, row: 2}, {severity: error, row: 3, mentions: ['"B"']}]
  entities: {A: {ean: "1"}, B: {ean: "2"}, C: {ean: "3"}, E: {ean: "5"}}
- name: a repeated unique value fails a load that stops at a row error
  setup: *unique
  config: {onRowError: stop}
  csv: "sku,name,ean\nA,a,1\nB,b,1\nC,c,2\n"
  fails: TRANSFORMING_DATA
  entities: {}
- name: a correction cannot repeat a unique value
  setup: *unique
  before: ["sku,name,ean\nA,a,1\nB,b,2\n"]
  run: [edit, B, ean=1]
  fails: TRANSFORMING_DATA
  entities: {A: {ean: "1"}, B: {ean: "2"}}
- name: endings round up, and a floor raises
  adapter:
    transformRules:
      - {op: math, field: price, operation: ending, value: 0.99}
      - {op: math, field: stock, operation: ending, value: 9}
      - {op: math, field: weight, operation: at_least, value: 1}
  csv: "sku,name,price,stock,weight\nA,a,12.99,14,500 g\nB,b,12.991,19,2 kg\nC,c,0,20,\nD,d,0.2,1,1 kg\n"
  entities:
    A: {price: 12.99, stock: 19, weight: {value: 1, unit: kg}}
    B: {price: 13.99, stock: 19, weight: {value: 2, unit: kg}}
    C: {price: 0, stock: 29, weight: null}
    D: {price: 0.99, stock: 9}
- name: a lookup's row answers to any case and to an option's other names
  setup: &margins {lookups: [{name: Margins, rows: {Navy Blue: 2, red: 1.5, Straße: 3}}]}
  config:
    onRowError: skip
    conditionalColumns: [{toProperty: stock, default: "lookup('MARGINS', {color}) * lookup('margins', {origin})"}]
  adapter: {transformRules: [{op: lookup, field: price, table: margins, from: color, operation: multiply}]}
  csv: "sku,name,color,origin,price\nA,a,navy,STRASSE,10\nB,b,RED,straße,10\nC,c,Green,red,10\nD,d,,red,10\nE,e,red,x,1\n"
  issues:
    - {severity: error, row: 4, mentions: [Margins, green]}
    - {severity: error, row: 5, mentions: [empty]}
    - {severity: error, row: 6, mentions: ['no row for "']}
  entities: {A: {price: 20, stock: 6}, B: {price: 15, stock: 4.5}}
- name: a lookup sets a value, and a word is no factor
  setup: {lookups: [{name: makers, rows: {K: KILN works}, default: Other}]}
  config: {onRowError: skip}
  adapter:
    transformRules:
      - {op: lookup, field: brand, table: makers, from: origin}
      - {op: lookup, field: price, table: makers, from: origin, operation: multiply}
  csv: "sku,name,origin,price\nA,a,k,\nB,b,z,\nC,c,k,5\n"
  issues: [{severity: error, row: 4, mentions: [no number]}]
  entities: {A: {brand: KILN works}, B: {brand: Other}}
- name: a category is found by its path, the end of it, or a leaf that no other has
  setup: &tree
    optionSets:
      - slug: category
        options:
          - {key: kitchen, label: Kitchen}
          - {key: garden, label: Garden}
          - {key: k-tools, label: Tools, parent: kitchen}
          - {key: g-tools, label: Tools, parent: garden}
          - {key: hoes, label: Hoes, parent: g-tools}
    entityTypes: [{path: "item:product", properties: [{slug: category, type: single_select, optionSet: category}]}]
  csv: "sku,name,category\nA,a,garden›tools\nB,b,Tools > Hoes\nC,c,HOES\nD,d,Kitchen / Tools\nE,e,Tools\nF,f,Kitchen > Hoes\n"
  issues: [{row: 6, mentions: ["Kitchen > Tools", "Garden > Tools"]}, {row: 7, mentions: [not an option]}]
  entities:
    A: {category: g-tools}
    B: {category: hoes}
    C: {category: hoes}
    D: {category: k-tools}
    E: {category: null}
    F: {category: null}
- name: merging a category takes those below it along
  setup: *tree
  before: ["sku,name,category\nA,a,Garden > Tools\n", {run: [merge-options, category, g-tools, k-tools]}]
  csv: "sku,name,category\nB,b,Kitchen > Tools > Hoes\n"
  entities: {A: {category: k-tools}, B: {category: hoes}}
