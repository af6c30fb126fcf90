# Validation, the six steps and the upsert.
- name: each of the six steps shows its own result
  config:
    federatedMappings: {name: Style Name, origin: PLM, typePath: null}
    propertiesToRemove: [tempCalc]
    conditionalColumns:
      - {toProperty: typePath, default: "item:product:apparel"}
      - toProperty: segment
        conditions: [{conditional: "{gender} === 'M' && {age} > 18", value: Adult Mens}]
        default: Other
      - {toProperty: brand, default: "{sku}.split('-')[0]"}
  csv: |
    sku,Style Name,Fabric Weight,Region,Active,gender,age,tempCalc
    AB-1,Field Shirt,180,North America,TRUE,M,30,x
    CD-2,Kids Tee,120,europe,false,M,9,y
  steps:
    Convert Booleans: [{Active: true, age: "30"}, {Active: false}]
    Apply Federated Mappings: [{name: Field Shirt, Style Name: Field Shirt, origin: PLM, tempCalc: x}]
    Remove Unwanted Properties: [{sku: AB-1, tempCalc: ABSENT}]
    Transform by Types (no warnings): [{fabricWeight: "180", Fabric Weight: ABSENT, region: na}]
    Evaluate Conditional Columns: [{segment: Adult Mens, brand: AB}, {segment: Other}]
    Transform by Types (with warnings): [{region: na}, {region: eu}]
  counts: {created: 2, updated: 0, unchanged: 0}
  issues: [{severity: warning, row: null, mentions: [gender]}]
  entities:
    AB-1: {typePath: "item:product:apparel", name: Field Shirt, fabricWeight: 180, region: na, active: true, origin: PLM}
    CD-2: {segment: Other, brand: CD, region: eu, active: false}
- name: a second load creates, updates and leaves alone
  before: ["sku,name,price,brand\nA,Jar,4,Kiln\nB,Mug,5,Kiln\nC,Pot,6,Kiln\n"]
  csv: "sku,name,price\nA,Jar,4.00\n\"B \",Mug,5.5\nD,Pan,7\n"
  counts: {created: 1, updated: 1, unchanged: 1}
  entities: {A: {price: 4}, B: {price: 5.5, brand: Kiln}, C: {price: 6}, D: {brand: null}}
- name: ids and prices alone update, and zero and false are values
  before: ["sku,name,price,active\nA,Jar,9,true\n"]
  csv: "sku,price,active\nA,0,0\n"
  entities: {A: {name: Jar, price: 0, active: false}}
- name: a new entity needs a name
  csv: "sku,price\nA,3\n"
  fails: VALIDATING_DATA
  issues: [{severity: error, mentions: [name]}]
- name: an empty cell clears
  before: ["sku,name,brand\nA,Jar,Kiln\n"]
  csv: "sku,name,brand\nA,Jar,\n"
  entities: {A: {brand: null}}
- name: an empty cell keeps when asked
  config: {emptyCells: keep}
  before: ["sku,name,brand\nA,Jar,Kiln\n"]
  csv: "sku,name,brand\nA,Jar,\n"
  counts: {unchanged: 1}
  entities: {A: {brand: Kiln}}
- name: an unknown option warns and keeps the stored value
  before: ["sku,name,color\nA,Jar,Red\n"]
  csv: "sku,name,color,Old Code\nA,Jar,Rde,Z9\n"
  issues: [{severity: warning, row: 2, mentions: [Rde]}, {severity: warning, mentions: [archived]}]
  entities: {A: {color: red, oldCode: null}}
- name: a mapped slug beats a label column
  config: {federatedMappings: {price: Net}}
  csv: "sku,name,Price,Net\nA,Jar,10,8\n"
  entities: {A: {price: 8}}
- name: an id mapped from a missing column is refused
  csv: "article,name\nA,Jar\n"
  fails: VALIDATING_DATA
  issues: [{severity: error, mentions: [sku]}]
- name: one id on differing rows is refused
  csv: "sku,name,price\nB,Mug,5\nC,Pot,6\nB,Mug,9\n"
  fails: VALIDATING_DATA
  issues: [{severity: error, mentions: ["2", "4"]}]
- name: the last duplicate wins when asked
  config: {duplicates: last}
  csv: "sku,name,price\nB,Mug,5\nB,Mug,9\n"
  entities: {B: {price: 9}}
- name: a bad value stops the load and every one is listed
  csv: "sku,name,price,active\nA,Jar,4,yes\n\nB,Mug,ask,no\nC,Pot,6,soon\n"
  fails: TRANSFORMING_DATA
  issues: [{severity: error, row: 4, mentions: [ask]}, {severity: error, row: 5, mentions: [soon]}]
- name: bad rows are skipped when asked
  config: {onRowError: skip}
  csv: "sku,name,price\nA,Jar,4\nB,Mug,ask\n,Pot,6\n"
  counts: {created: 1, skipped: 2}
  entities: {A: {price: 4}}
- name: a row's own type decides its properties
  config:
    federatedMappings: {typePath: null}
    conditionalColumns:
      - toProperty: typePath
        conditions: [{conditional: "{kind} === 'shirt'", value: "item:product:apparel"}]
        default: "item:product"
  csv: "sku,name,kind,Fabric Weight\nA,Shirt,shirt,180\nB,Jar,jar,5\n"
  entities: {A: {fabricWeight: 180}, B: {typePath: "item:product", fabricWeight: null}}
- name: an unknown type is refused
  config: {federatedMappings: {typePath: "item:prodcut"}}
  csv: "sku,name\nA,Jar\n"
  fails: VALIDATING_DATA
  issues: [{severity: error, mentions: ["item:prodcut"]}]
- name: a cell is never code
  config: {conditionalColumns: [{toProperty: brand, default: "{name} + '!'"}, {toProperty: origin, default: "'by {name}'"}]}
  csv: "sku,name\nA,it's {sku} ' + (1+1) + '\n"
  entities: {A: {brand: "it's {sku} ' + (1+1) + '!", origin: "by it's {sku} ' + (1+1) + '"}}
- name: expressions see spaces in names, regex braces and earlier results
  config:
    conditionalColumns:
      - {toProperty: stock, default: "{Pack Size} * 2"}
      - {toProperty: origin, fromProperty: Pack Size}
      - toProperty: segment
        conditions: [{conditional: "/^\\d{3}$/.test({sku}) && {stock} === 12", value: dozen}]
  csv: "sku,name,Pack Size\n101,Eggs,6\n1020,Figs,6\n"
  entities: {"101": {stock: 12, origin: "6", segment: dozen}, "1020": {segment: null}}
- name: a missing column in an expression is named
  config: {conditionalColumns: [{toProperty: brand, default: "{maker}.trim()"}]}
  csv: "sku,name\nA,Jar\n"
  fails: TRANSFORMING_DATA
  issues: [{severity: error, mentions: [maker]}]
- name: subtracting texts is an error, not NaN
  config: {conditionalColumns: [{toProperty: brand, default: "{sku}-{name}"}]}
  csv: "sku,name\nA,Jar\n"
  fails: TRANSFORMING_DATA
  issues: [{severity: error, row: 2}]
- name: an endless expression is stopped
  config: {conditionalColumns: [{toProperty: brand, default: "(() => { for (;;) {sku}.length; })()"}]}
  csv: "sku,name\nA,Jar\n"
  fails: TRANSFORMING_DATA
  issues: [{severity: error, mentions: [time]}]
- name: an unknown column is one warning, and blank rows are none
  config: {propertiesToRemove: [sku]}
  csv: "sku,name,shelf\nA,Jar,1\n\n,,\nB,Mug,2\nC,Pot,3\n"
  issueCount: 1
  issues: [{severity: warning, row: null, mentions: [shelf]}]
  total: 3
- name: a renamed header does not become a constant
  config: {federatedMappings: {name: Title}}
  before: ["sku,Title\nA,Jar\n"]
  csv: "sku,Product\nA,Jar\n"
  fails: VALIDATING_DATA
  issues: [{severity: error, mentions: [Title]}]
  entities: {A: {name: Jar}}
- name: no matching condition leaves a stored value alone
  config: {conditionalColumns: [{toProperty: segment, conditions: [{conditional: "{price} > 100", value: premium}]}]}
  before: ["sku,name,price\nA,Jar,200\n"]
  csv: "sku,name,price\nA,Jar,90\n"
  entities: {A: {price: 90, segment: premium}}
- name: duplicates merge their lists, under a prefix
  config: {duplicates: merge, idPrefix: "kiln:"}
  csv: "sku,name,materials,price\nA,Jar,Oak,\nA,Jar,Steel,4\n"
  entities: {"kiln:A": {materials: [oak, steel], price: 4}}
- name: only the bad cell is skipped when asked
  config: {onRowError: skipCell}
  before: ["sku,name,price,stock\nA,Jar,4,1\n"]
  csv: "sku,name,price,stock\nA,Jar,ask,2\n"
  issues: [{severity: warning, row: 2, mentions: [ask]}]
  entities: {A: {price: 4, stock: 2}}
