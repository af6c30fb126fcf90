# Booleans, mappings, removals, labels and conditional columns.
- name: booleans are converted in every column and stored as each type needs
  csv: "sku,name,brand,active,other\nTRUE,False,tRuE,fAlSe,true\ntrue,Mug,yes,Yes,truer\n"
  steps:
    Convert Booleans: [{sku: true, name: false, brand: true, other: true}, {active: "Yes", other: truer}]
  entities: {"TRUE": {name: "False", brand: tRuE, active: false}, "true": {brand: "yes", active: true}}
- name: mappings swap and overwrite columns, whatever their order
  config: {federatedMappings: {brand: origin, origin: brand, segment: brand, name: " PRODUCT  title"}}
  csv: "sku,name,Product Title,brand,origin\nA,old,Jar,Peru,Kiln\n"
  entities: {A: {name: Jar, brand: Kiln, origin: Peru, segment: Peru}}
- name: an exact source beats one in another case
  config: {federatedMappings: {brand: maker, origin: Maker}}
  csv: "sku,name,Maker,maker\nA,Jar,Peru,Kiln\n"
  entities: {A: {brand: Kiln, origin: Peru}}
- name: constants of every type, under another notation
  config:
    source: {decimalSeparator: ",", dateOrder: DMY}
    federatedMappings:
      {price: "1.250", active: "TRUE", launch: "2026-03-04", width: 40 cm, Region: Europe, materials: "Oak|Steel", ean: "007"}
  csv: "sku;name\nA;Jar\n"
  entities:
    A: {price: 1.25, active: true, launch: "2026-03-04", width: {value: 400}, region: eu, materials: [oak, steel], ean: "007"}
- name: a constant that resembles a header is held
  config: {federatedMappings: {brand: Manufacturor}}
  csv: "sku,name,Manufacturer\nA,Jar,Kiln\n"
  issues: [{severity: warning, row: null, mentions: [Manufacturor, Manufacturer]}]
  held: [Manufacturor, Manufacturer]
  entities: {}
- name: the sources of mappings draw no warning
  config: {federatedMappings: {name: Title, price: Net, brand: Maker}}
  csv: "sku,Title,Net,Maker\nA,Jar,4,Kiln\n"
  issueCount: 0
- name: a mapped and removed original leaves its copy, and a removed property is not stored
  config: {federatedMappings: {price: Price, name: Title}, propertiesToRemove: [Price, SKU, title, brand, nothing]}
  csv: "sku,Title,Price,Brand\nA,Jar,4,Kiln\n"
  issueCount: 0
  entities: {A: {name: Jar, price: 4, brand: null}}
- name: a removed column is gone before the rules run
  config: {propertiesToRemove: [cost], conditionalColumns: [{toProperty: price, default: "{cost} * 2"}]}
  csv: "sku,name,cost\nA,Jar,4\n"
  fails: TRANSFORMING_DATA
  issues: [{severity: error, row: null, mentions: [cost]}]
- name: labels and slugs match in any case, and a near miss names its property
  csv: "sku,name,UNITS IN STOCK,barcode,LAUNCH,Colour\nA,Jar,3,007,2026-03-30,Red\n"
  issues: [{row: null, mentions: [Colour, Color]}]
  entities: {A: {stock: 3, ean: "007", launch: "2026-03-30", color: null}}
- name: the slug column wins on either side of the label column, even when empty
  csv: "sku,name,Units in Stock,stock,ean,Barcode\nA,Jar,1,2,,4\n"
  issues: [{severity: warning, mentions: [Units in Stock]}, {severity: warning, mentions: [Barcode]}]
  entities: {A: {stock: 2, ean: null}}
- name: a label column that loses to a mapping is named, though it is another mapping's source
  config: {federatedMappings: {price: Net, stock: Price}}
  csv: "sku,name,Price,Net\nA,Jar,10,8\n"
  issues: [{severity: warning, code: competing-columns, mentions: [Price, Net]}]
  entities: {A: {price: 8, stock: 10}}
- name: an option name without families is not dropped in silence
  csv: "sku,name,Option Name\nA,Jar,Tall\n"
  issues: [{severity: warning, row: null, mentions: [Option Name]}]
- name: one label means a property of each row's own type
  setup: &sizes
    entityTypes:
      - {path: "item:shoe", label: Shoe, properties: [{slug: shoeSize, label: Size, type: number}]}
      - path: item:sock
        label: Sock
        properties: [{slug: sockColor, label: Size, type: single_select, optionSet: color}]
  config: {federatedMappings: {typePath: kind}}
  csv: &sized "sku,name,kind,Size\nA,a,item:shoe,42\nB,b,item:sock,Navy Blue\nC,c,item:product,9\n"
  steps:
    Transform by Types (no warnings): [{shoeSize: "42"}, {sockColor: navy}]
  issues: [{severity: warning, mentions: [Size, "item:product"]}]
  entities: &sorted {A: {shoeSize: 42, sockColor: null}, B: {sockColor: navy, shoeSize: null}, C: {shoeSize: null}}
- name: a shared label waits for the type that a rule gives
  setup: *sizes
  config: {federatedMappings: {typePath: null}, conditionalColumns: [{toProperty: typePath, fromProperty: kind}]}
  csv: *sized
  steps:
    Transform by Types (no warnings): [{Size: "42", shoeSize: ABSENT}]
  entities: *sorted
- name: a value that a row's type does not store is not read
  config: {federatedMappings: {typePath: kind}}
  csv: "sku,name,kind,Fabric Weight\nA,Tee,item:product:apparel,180\nB,Jar,item:product,heavy\n"
  entities: {A: {fabricWeight: 180}, B: {fabricWeight: null}}
- name: rules see keys, lists, booleans and texts
  config:
    conditionalColumns:
      - toProperty: description
        default: "JSON.stringify([{Region}, {materials}, {active}, {Units in Stock}, {stock}, {width}, {brand}])"
  csv: "sku,name,Region,materials,active,Units in Stock,width,brand\nA,Jar,Europe,Oak|Steel,TRUE,7,400 mm,\n"
  entities: {A: {description: '["eu",["oak","steel"],true,"7","7","400 mm",""]'}}
- name: answers of every kind reach their properties
  config:
    source: {decimalSeparator: ","}
    conditionalColumns:
      - {toProperty: price, default: "{n} / 8"}
      - {toProperty: active, default: "{n} > 9"}
      - {toProperty: materials, default: "['Oak, oiled', {m}, {m}]"}
      - {toProperty: Launch Date, default: "'2026-03-0{n}'"}
      - {toProperty: color, default: Navy Blue}
      - {toProperty: width, default: "{n} + ' cm'"}
      - {toProperty: weight, default: "{n} / 2"}
      - {toProperty: brand, default: "{n} * 1e21"}
      - {toProperty: origin, default: "[{m}, {n}].join(', ')"}
      - {toProperty: segment, default: "{n} === '9'"}
      - {toProperty: stock, default: 0}
  csv: "sku;name;n;m\nA;Jar;9;steel\n"
  entities:
    A:
      {price: 1.125, active: false, materials: [oiled, steel], launch: "2026-03-09", color: navy, width: {value: 90},
       weight: {value: 4.5}, brand: "9000000000000000000000", origin: "steel, 9", segment: "true", stock: 0}
- name: null and undefined clear, and no matching condition keeps the cell
  config:
    conditionalColumns:
      - {toProperty: brand, default: "{name} === 'Jar' ? null : {brand}"}
      - {toProperty: origin, default: "{name} === 'Jar' ? undefined : {origin}"}
      - {toProperty: price, conditions: [{conditional: "{price} > 9", value: 9}, {conditional: "{price} > 5", value: 5}]}
  before: ["sku,name,brand,origin,price\nA,Old,Kiln,Peru,1\n"]
  csv: "sku,name,brand,origin,price\nA,Jar,Kiln,Peru,4\nB,Mug,Kiln,Peru,12\n"
  entities: {A: {brand: null, origin: null, price: 4}, B: {brand: Kiln, origin: Peru, price: 9}}
- name: a throw, an object and infinity are errors of their rows
  config:
    onRowError: skip
    conditionalColumns:
      - toProperty: price
        conditions:
          - {conditional: "{sku} === 'A'", value: "{name}.no.such"}
          - {conditional: "{sku} === 'B'", value: "({ a: {name} })"}
        default: "10 / {n}"
  csv: "sku,name,n\nA,a,1\nB,b,1\nC,c,0\nD,d,4\n"
  counts: {created: 1, skipped: 3}
  entities: {D: {price: 2.5}}
- name: a copy follows its column's notation, and a default fills its gaps
  config: {conditionalColumns: [{toProperty: price, fromProperty: net, default: 1.125}]}
  csv: "sku;name;Net\nA;a;1.250\nB;b;7,5\nC;c;\n"
  entities: {A: {price: 1250}, B: {price: 7.5}, C: {price: 1.125}}
- name: a rule that names a property by its label overwrites the file's column
  config: {conditionalColumns: [{toProperty: Units in Stock, default: "{stock} * 2"}]}
  csv: "sku,name,stock\nA,Jar,4\n"
  entities: {A: {stock: 8}}
- name: a rule mends an option before it is warned of
  config:
    propertiesToRemove: [sku]
    conditionalColumns: [{toProperty: color, conditions: [{conditional: "{color} === 'Rouge'", value: Red}]}]
  csv: "sku,name,Color\nA,Jar,Rouge\nB,Mug,Vert\n"
  issueCount: 1
  issues: [{severity: warning, row: 3, column: Color, mentions: [Vert]}]
  entities: {A: {color: red}, B: {color: null}}
- name: constants may be numbers and booleans, and are never code
  config: {federatedMappings: {stock: 5, active: false, brand: "{name} + 1 + 1", origin: ""}}
  csv: "sku,name,origin\nA,Jar,Peru\n"
  entities: {A: {stock: 5, active: false, brand: "{name} + 1 + 1", origin: null}}
- name: a mapping to a label beats the file's column of that label
  config: {federatedMappings: {Barcode: gtin}}
  csv: "sku,name,BARCODE,gtin\nA,Jar,1,2\n"
  issues: [{severity: warning, mentions: [BARCODE, gtin]}]
  entities: {A: {ean: "2"}}
- name: a header that is one type's slug is another's label
  setup:
    entityTypes:
      - {path: "item:shoe", label: Shoe, properties: [{slug: size, label: Shoe Size, type: number}]}
      - {path: "item:sock", label: Sock, properties: [{slug: sockSize, label: Size, type: string}]}
  config: {federatedMappings: {typePath: kind}}
  csv: "sku,name,kind,size\nA,a,item:shoe,42\nB,b,item:sock,M\n"
  issueCount: 0
  entities: {A: {size: 42}, B: {sockSize: M, size: null}}
- name: a rule's own column is named as such when nothing stores it
  config: {conditionalColumns: [{toProperty: spare, fromProperty: shelf}]}
  csv: "sku,name,shelf\nA,Jar,1\n"
  issues: [{mentions: [spare]}, {mentions: [shelf]}]
- name: a mapping to a misspelt property is named, though its source is stored
  config: {federatedMappings: {prise: stock}}
  csv: "sku,name,stock\nA,Jar,1\n"
  issues: [{mentions: [prise, Price]}]
