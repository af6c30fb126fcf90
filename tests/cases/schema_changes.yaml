# Changing the schema after data is in.
- name: text becomes options, one for each value in any case
  before:
    - "sku,name,brand\nA,Jar,Kiln\nB,Mug,KILN\nC,Pot,Kiln\nD,Lid,Old Forge\n"
    - run: [convert, "item:product", brand, --type, single_select]
  csv: "sku,name,brand\nE,Cup,old forge\n"
  issueCount: 0
  entities: {A: {brand: kiln}, B: {brand: kiln}, C: {}, D: {brand: old-forge}, E: {brand: old-forge}}
- name: text joins the options of a set that exists
  before: ["sku,name,segment\nA,Jar,navy blue\nB,Mug,Teal\n"]
  run: [convert, "item:product", segment, --type, single_select, --option-set, color]
  entities: {A: {segment: navy}, B: {segment: teal}}
- name: one option becomes several
  before: ["sku,name,color\nA,Jar,Red\n", {run: [convert, item, color, --type, multi_select]}]
  csv: "sku,name,color\nB,Mug,Red|Black\n"
  entities: {A: {color: [red]}, B: {color: [red, black]}}
- name: several options do not fit into one
  before: ["sku,name,materials\nA,Jar,Oak\nB,Mug,Oak|Steel\n"]
  run: [convert, item, materials, --type, single_select]
  fails: TRANSFORMING_DATA
  issues: [{mentions: [B]}]
  entities: {A: {materials: [oak]}, B: {}}
- name: an option becomes its label
  before: ["sku,name,color\nA,Jar,navy\n"]
  run: [convert, item, color, --type, string]
  entities: {A: {color: Navy Blue}}
- name: each supplier's texts have their own notation
  others: {dealer: {}}
  before: ["sku,name,segment\nA,Jar,\"1,250\"\nB,Mug,\"2,5\"\n", {loader: dealer, csv: "sku,name,segment\nC,Pot,\"1,250\"\nD,Lid,\"1,250.5\"\n"}]
  run: [convert, item, segment, --type, number]
  entities: {A: {segment: 1.25}, B: {}, C: {segment: 1250}, D: {}}
- name: every value that cannot be converted is listed
  before: ["sku,name,segment\nA,Jar,12\nB,Mug,big\nC,Pot,small\n"]
  run: [convert, item, segment, --type, number]
  fails: TRANSFORMING_DATA
  issueCount: 2
  entities: {A: {segment: "12"}, B: {segment: big}, C: {}}
- name: unreadable values are dropped if asked, and come back with an undo
  before: ["sku,name,segment\nA,Jar,12.50\nB,Mug,big\n", {run: [convert, item, segment, --type, number, --drop-unreadable]}, "sku,name,segment\nC,Pot,7\n"]
  undo: 2
  entities: {A: {segment: "12.50"}, B: {segment: big}, C: {segment: "7"}}
- name: outranked values and corrections are converted too
  others: {dealer: {}}
  before:
    - "sku,name,width\nA,Jar,40 cm\n"
    - {loader: dealer, csv: "sku,width\nA,41 cm\n"}
    - run: [edit, A, width=42 cm]
    - run: [convert, item, width, --unit, m]
    - run: [edit, A, --release, width]
  loader: dealer
  csv: "sku,width,stock\nA,,1\n"
  entities: {A: {width: {value: 0.4, unit: m}}}
- name: a larger unit gets the decimals that it needs
  setup: {entityTypes: [{path: "item:product", properties: [{slug: depth, type: measurement, unit: mm, precision: 0}]}]}
  before: ["sku,name,depth\nA,Jar,405 mm\n"]
  run: [convert, item, depth, --unit, cm]
  entities: {A: {depth: {value: 40.5, unit: cm}}}
- name: a precision rounds what is stored
  before: ["sku,name,price\nA,Jar,4.567\n"]
  run: [convert, item, price, --precision, "2"]
  entities: {A: {price: 4.57}}
- name: a number gets a unit
  before: ["sku,name,stock\nA,Jar,4\n"]
  run: [convert, item, stock, --unit, kg]
  entities: {A: {stock: {value: 4, unit: kg}}}
- name: a rule's bare number keeps its meaning under a new unit
  adapter: {defaults: {width: 400}}
  before: ["sku,name\nA,Jar\n", {run: [convert, item, width, --unit, cm]}]
  csv: "sku,name\nB,Mug\n"
  entities: {A: {width: {value: 40, unit: cm}}, B: {width: {value: 40, unit: cm}}}
- name: a load that waited for review keeps its meaning under a new unit
  adapter: {defaults: {width: 400}}
  before: [{csv: "sku,name\nA,Jar\n", args: [--dry-run]}, {run: [convert, item, width, --unit, cm]}, {approve: 1, held: []}]
  approve: 1
  entities: {A: {width: {value: 40, unit: cm}}}
- name: a new unit waits where a rule calculates with the property
  adapter: {transformRules: [{op: math, field: width, operation: add, value: 20}]}
  before: ["sku,name,width\nA,Jar,40 cm\n"]
  run: [convert, item, width, --unit, cm]
  held: [calculates with width]
- name: a slug is converted in every type that has it
  setup: {entityTypes: [{path: "item:part", properties: [{slug: width, type: measurement, unit: mm}]}]}
  config: {federatedMappings: {typePath: kind}}
  before: ["sku,name,kind,width\nA,Jar,item:product,4 cm\nB,Bolt,item:part,5 cm\n"]
  run: [convert, "item:product", width, --unit, cm]
  entities: {A: {width: {value: 4}}, B: {width: {value: 5}}}
- name: a load from before a conversion is still undone
  before: ["sku,name,width\nA,Jar,4 cm\n", "sku,name,width\nA,Jar,5 cm\nB,Mug,6 cm\n", {run: [convert, item, width, --unit, cm]}]
  undo: 2
  issueCount: 0
  entities: {A: {width: {value: 4, unit: cm}}}
- name: a conversion is not undone past a later one
  before: ["sku,name,width\nA,Jar,4 cm\n", {run: [convert, item, width, --unit, cm]}, {run: [convert, item, width, --unit, m]}]
  undo: 2
  fails: VALIDATING_DATA
  entities: {A: {width: {unit: m}}}
- name: options' values move to their family
  config: &family {federatedMappings: {federatedId: null, itemFamilyFederatedId: style, itemOptionFederatedId: sku}}
  before: [&tees "style,sku,name,optionName,brand\nF,A,Tee,S,Kiln\nF,B,Tee,M,Kiln\n", {run: [convert, item, brand, --level, family]}]
  csv: *tees
  counts: {unchanged: 3}
  entities: {F: {brand: Kiln}, A: {brand: null}, B: {brand: null}}
- name: options that differ cannot share a value
  config: *family
  before: ["style,sku,name,optionName,brand\nF,A,Tee,S,Kiln\nF,B,Tee,M,Loom\n"]
  run: [convert, item, brand, --level, family]
  fails: TRANSFORMING_DATA
  issues: [{mentions: [F, Kiln, Loom]}]
- name: undoing a new level gives each option the family's later value
  config: *family
  before: [*tees, {run: [convert, item, brand, --level, family]}, "style,sku,name,optionName,brand\nF,A,Tee,S,Loom\n"]
  undo: 2
  entities: {F: {brand: null}, A: {brand: Loom}, B: {brand: Loom}}
- name: a list keeps a merged option once
  before: ["sku,name,materials\nA,Jar,Nylon|Oak|Polyester\n"]
  run: [merge-options, material, Nylon, polyester]
  entities: {A: {materials: [polyester, oak]}}
- name: a merge of options is undone
  adapter: {defaults: {color: navy}}
  before: ["sku,name,color\nA,Jar,Navy Blue\nB,Mug,Black\n", {run: [merge-options, color, navy, black]}, {undo: 2}]
  csv: "sku,name\nC,Pot\n"
  entities: {A: {color: navy}, B: {color: black}, C: {color: navy}}
- name: merged properties keep loading, by header and by mapping
  setup: &hinta {entityTypes: [{path: "item:product", properties: [{slug: hinta, label: Hinta, type: string}]}]}
  adapter: {columnMappings: {Hinta EUR: hinta}}
  others: {dealer: {}}
  before:
    - "sku,name,Hinta EUR\nA,Jar,4.5\n"
    - run: [merge-properties, item, hinta, price]
    - {loader: dealer, csv: "sku,name,Hinta\nB,Mug,6\n"}
  csv: "sku,name,Hinta EUR\nC,Pot,7\n"
  entities: {A: {price: 4.5, hinta: null}, B: {price: 6}, C: {price: 7}}
- name: properties that disagree in one source are not merged
  setup: *hinta
  before: ["sku,name,hinta,price\nA,Jar,4,4\nB,Mug,5,6\n"]
  run: [merge-properties, item, hinta, price]
  fails: TRANSFORMING_DATA
  issueCount: 1
- name: a merge of properties is undone, with its rules
  setup: *hinta
  adapter: {columnMappings: {Hinta EUR: hinta}}
  before: ["sku,name,Hinta EUR\nA,Jar,4.50\n", {run: [merge-properties, item, hinta, price]}, {undo: 2}]
  csv: "sku,name,Hinta EUR\nC,Pot,7\n"
  entities: {A: {price: null, hinta: "4.50"}, C: {price: null, hinta: "7"}}
- name: entities move with their properties and their loader
  setup: &alko {entityTypes: [{path: "item:alko", properties: [{slug: proof, type: number}, {slug: price, type: number}]}]}
  config: &of_alko {federatedMappings: {typePath: "item:alko"}}
  before: ["sku,name,proof,price\nA,Gin,40,9\n", {run: [move, "item:alko", "item:product"]}]
  csv: "sku,name,proof\nA,Gin,40\nB,Rum,38\n"
  counts: {unchanged: 1, created: 1}
  entities: {A: {typePath: "item:product", proof: 40, price: 9}, B: {typePath: "item:product", proof: 38}}
- name: a move is undone, with its loader
  setup: *alko
  config: *of_alko
  before: ["sku,name,proof\nA,Gin,40\n", {run: [move, "item:alko", "item:product"]}, {undo: 2}]
  csv: "sku,name,proof\nB,Rum,38\n"
  entities: {A: {typePath: "item:alko", proof: 40}, B: {typePath: "item:alko"}}
- name: a dry run changes neither values nor schema
  before: ["sku,name,width\nA,Jar,4 cm\n", {run: [convert, item, width, --unit, cm, --dry-run]}]
  csv: "sku,name,width\nB,Mug,5 cm\n"
  entities: {A: {width: {value: 40, unit: mm}}, B: {width: {value: 50}}}
- name: a file with a column for both merged properties keeps its values
  before: ["sku,name,segment,brand\nA,Jar,Kiln,\nB,Mug,,Loom\n", {run: [merge-properties, item, segment, brand]}]
  csv: "sku,name,segment,brand\nA,Jar,Kiln,\nB,Mug,,Loom\n"
  counts: {unchanged: 2}
  entities: {A: {brand: Kiln}, B: {brand: Loom}}
- name: a merge of properties is not undone past a load that may have given either
  before: ["sku,name,segment\nA,Jar,Kiln\n", {run: [merge-properties, item, segment, brand]}, "sku,name,segment\nA,Jar,Kiln\n"]
  undo: 2
  fails: VALIDATING_DATA
  issues: [{mentions: [either property]}]
  entities: {A: {brand: Kiln, segment: null}}
- name: a correction is not undone past a new level
  setup: {entityTypes: [{path: "item:product", properties: [{slug: brand, type: string}]}]}
  config: {federatedMappings: {federatedId: null, itemFamilyFederatedId: style, itemOptionFederatedId: sku}}
  before: ["style,sku,name,optionName,brand\nF,A,Tee,S,Oak\n", {run: [edit, A, brand=Elm]}, {run: [convert, item, brand, --level, family]}]
  undo: 2
  fails: VALIDATING_DATA
  issues: [{mentions: [another level]}]
- name: a correction that makes options agree outlasts what is dropped beneath it
  setup: {entityTypes: [{path: "item:product", properties: [{slug: brand, type: string}]}]}
  config: {federatedMappings: {federatedId: null, itemFamilyFederatedId: style, itemOptionFederatedId: sku}}
  before: ["style,sku,name,optionName,brand\nF,A,Tee,S,Oak\nF,B,Tee,M,Elm\n", {run: [edit, B, brand=Oak]}]
  run: [convert, item, brand, --level, family, --drop-unreadable]
  entities: {F: {brand: Oak}, A: {brand: null}, B: {brand: null}}
- name: a loader no longer puts on the family what has become each option's own
  setup: {entityTypes: [{path: "item:product", properties: [{slug: brand, type: string, level: family}]}]}
  config: {onFamily: [brand], federatedMappings: {federatedId: null, itemFamilyFederatedId: style, itemOptionFederatedId: sku}}
  before: ["style,sku,name,optionName,brand\nF,A,Tee,S,Oak\n", {run: [convert, item, brand, --level, option]}]
  csv: "style,sku,name,optionName,brand\nF,A,Tee,S,Elm\n"
  entities: {F: {brand: null}, A: {brand: Elm}}
