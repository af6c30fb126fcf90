# General errors, row errors, and what onRowError and duplicates make of them.
- name: an id and a type from nowhere stop even a skipping load
  config: {onRowError: skip, federatedMappings: {federatedId: null, typePath: null}}
  csv: "sku,name\nA,Jar\n"
  fails: VALIDATING_DATA
  issues: [{row: null, mentions: [federatedId]}, {row: null, mentions: [typePath]}]
- name: headers alone give the id and the type
  config: {federatedMappings: {federatedId: null, typePath: null}}
  csv: "Federated ID,NAME,type path\nA,Jar,item:product\nB,Tee,Item:Product:Apparel\n"
  issueCount: 0
  entities: {A: {name: Jar}, B: {typePath: "item:product:apparel"}}
- name: a rule gives the id, and its empty answers are row errors
  config:
    onRowError: skip
    idPrefix: "k-"
    federatedMappings: {federatedId: null}
    conditionalColumns: [{toProperty: federatedId, conditions: [{conditional: "{no} !== ''", value: "{no} * 2"}]}]
  csv: "no,name\n21,Jar\n,Mug\n"
  counts: {created: 1, skipped: 1}
  issues: [{severity: error, row: 3, code: bad-id}]
  entities: {k-42: {name: Jar}}
- name: removing the mapped id is refused
  config: {propertiesToRemove: [federatedId]}
  csv: "sku,name\nA,Jar\n"
  fails: VALIDATING_DATA
  issues: [{row: null, mentions: [federatedId, remove]}]
- name: every bad id and type is listed
  config: {idPrefix: "k:", federatedMappings: {typePath: kind}}
  csv: "sku,name,kind\n ,Jar,item:product\nB,Mug,color\nC,Pot,item:prodct\nD,Pan,\nE,Cup,item:product\n"
  fails: VALIDATING_DATA
  issueCount: 4
  issues:
    - {row: 2, column: sku}
    - {row: 3, mentions: [color, item]}
    - {row: 4, mentions: ["item:prodct", "item:product"]}
    - {row: 5, mentions: [empty]}
- name: a type that a rule gives is checked as well
  config: {conditionalColumns: [{toProperty: typePath, default: "'item:{kind}'"}]}
  csv: "sku,name,kind\nA,Jar,product\nB,Mug,prop\n"
  fails: VALIDATING_DATA
  issues: [{severity: error, row: 3, mentions: ["item:prop"]}]
- name: a bad type from a rule is found before an unreadable value
  config: {conditionalColumns: [{toProperty: typePath, default: "'item:{kind}'"}]}
  csv: "sku,name,kind,price\nA,Jar,product,ask\nB,Mug,prop,4\n"
  fails: VALIDATING_DATA
- name: an entity moves down, keeps its type against an ancestor, and never moves sideways
  setup: {entityTypes: [{path: "item:product:tool", label: Tool}]}
  config: {onRowError: skip, federatedMappings: {typePath: kind}}
  before: ["sku,name,kind\nA,a,item:product\nB,b,item:product:apparel\nC,c,item:product:apparel\n"]
  csv: "sku,kind,price\nA,item:product:apparel,\nB,item:product,2\nC,item:product:tool,3\n"
  counts: {updated: 2, skipped: 1}
  issues: [{severity: error, row: 4, mentions: ["item:product:apparel", "item:product:tool"]}]
  entities:
    A: {typePath: "item:product:apparel"}
    B: {typePath: "item:product:apparel", price: 2}
    C: {typePath: "item:product:apparel", price: null}
- name: required values are needed to create, and are never cleared
  setup: &tools
    entityTypes:
      - path: item:tool
        label: Tool
        properties:
          - {slug: power, label: Power, type: number, required: true}
          - {slug: grip, label: Grip, type: single_select, optionSet: material, required: true}
  config: {onRowError: skipCell, federatedMappings: {typePath: "item:tool"}}
  before: ["sku,name,power,grip\nA,Saw,5,Oak\n"]
  csv: "sku,name,power,grip\nA,,,\nB,Awl,0,Oak\nC,Axe,,Oak\nD,,1,Oak\nE,Bit,lots,Oak\nF,Hoe,1,Tin\n"
  counts: {created: 1, unchanged: 1, skipped: 4}
  issues:
    - {severity: error, row: 4, mentions: [power]}
    - {severity: error, row: 5, mentions: [name]}
    - {severity: error, row: 6, mentions: [power]}
    - {severity: error, row: 7, mentions: [grip]}
  entities: {A: {name: Saw, power: 5, grip: oak}, B: {power: 0}}
- name: a column that is gone warns, and its values stay
  config: {propertiesToRemove: [sku, note]}
  before: ["sku,name,Price,note,Units in Stock\nA,Jar,4,x,1\n"]
  csv: "SKU,Name,stock\nA,Jar,1\n"
  issueCount: 1
  issues: [{severity: warning, row: null, mentions: [Price]}]
  entities: {A: {price: 4}}
- name: a mapped column that is gone stops even a skipping load
  config: {onRowError: skip, federatedMappings: {price: net price}}
  before: ["sku,name,Net Price\nA,Jar,4\n"]
  csv: "sku,name,Net Prices\nA,Jar,5\n"
  fails: VALIDATING_DATA
  issues: [{severity: error, row: null, mentions: [net price, Net Prices]}]
  entities: {A: {price: 4}}
- name: a dry run is not the last load
  config: {federatedMappings: {brand: Kiln}}
  before: [{csv: "sku,name,Kiln\nA,Jar,x\n", args: [--dry-run]}]
  csv: "sku,name\nA,Jar\n"
  entities: {A: {brand: Kiln}}
- name: every row is skipped
  config: {onRowError: skip}
  csv: "sku,name,price\n,Jar,4\nB,Mug,ask\nC,,5\n"
  fails: VALIDATING_DATA
  issues: [{severity: error, row: 2}, {severity: error, row: 3}, {severity: error, row: 4}]
  entities: {}
- name: every row is skipped before the six steps
  config: {onRowError: skip, conditionalColumns: [{toProperty: brand, default: "{name}.trim()"}]}
  csv: "sku,name\n,Jar\n,Mug\n"
  fails: VALIDATING_DATA
  entities: {}
- name: skipCell still skips a row with another fault
  config: {onRowError: skipCell, conditionalColumns: [{toProperty: stock, default: "{packs} * 6"}]}
  csv: "sku,name,price,link,packs\nA,Jar,ask,www.a.example,1\n,Mug,ask,,1\nC,Pot,4,,some\n"
  counts: {created: 1, skipped: 2}
  issues: [{severity: warning, row: 2, mentions: [ask, not stored]}, {severity: error, row: 4}]
  entities: {A: {price: null, link: null, stock: 6}}
- name: rows that store the same values count once
  csv: "sku,name,price,color,active,shelf\nA,Jar,4,Red,yes,1\n A,Jar,4.00,red,TRUE,2\na,Jar,5,,,3\n"
  counts: {created: 2, skipped: 0}
  issues: [{severity: warning, row: 3, mentions: ["2", "3"]}]
  entities: {A: {price: 4}, a: {price: 5}}
- name: skip leaves out every row of a conflicting id
  config: {onRowError: skip}
  csv: "sku,name,price\nA,Jar,4\nB,Mug,5\nA,Jar,4\nA,Jar,\n"
  counts: {created: 1, skipped: 3}
  issues: [{severity: error, row: 2, mentions: ["2", "4", "5", price]}, {severity: error, row: 5}]
  entities: {B: {}}
- name: a row skipped for a value has no values to conflict with
  config: {onRowError: skip}
  csv: "sku,name,price\nA,Jar,ask\nA,Lid,4\n"
  counts: {created: 1, skipped: 1}
  entities: {A: {name: Lid}}
- name: the first duplicate wins whole
  config: {duplicates: first}
  csv: "sku,name,price,brand\nA,Jar,4,\nA,Lid,5,Kiln\nA,Pot,6,Kiln\n"
  counts: {created: 1, skipped: 0}
  issues: [{severity: warning, mentions: ["2", "3", "4"]}]
  entities: {A: {name: Jar, price: 4, brand: null}}
- name: merge fills empty cells, and other conflicts stay errors
  config: {duplicates: merge, onRowError: skip}
  before: ["sku,name,brand,origin\nA,Jar,Kiln,Peru\n"]
  csv: |
    sku,name,brand,origin,materials,active
    A,,,,Steel|Oak,
    B,Mug,Kiln,,,
    A,Jar,Forge,,Oak|Nylon,false
    B,Mug,Forge,,,
    C,,,,,
    C,Pot,,,,
  counts: {created: 1, updated: 1, skipped: 2}
  issues: [{severity: error, row: 3, mentions: [brand]}, {severity: warning, row: 4}]
  entities: {A: {brand: Forge, origin: null, materials: [steel, oak, nylon], active: false}, C: {name: Pot}}
- name: rows of ids alone repeat and merge
  config: {duplicates: merge}
  csv: "sku,name\nA,\nA,Jar\nB,Mug\nB,Mug\n"
  entities: {A: {name: Jar}, B: {name: Mug}}
- name: an empty cell that is kept does not hide a conflict
  config: {emptyCells: keep}
  csv: "sku,name,price\nA,Jar,\nA,Jar,4\n"
  fails: VALIDATING_DATA
  issues: [{severity: error, mentions: [price]}]
