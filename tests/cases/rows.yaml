# Rows that are no product, rows that go missing, and what a skipped row leaves alone.
- name: totals in other languages, with grouped numbers and a currency
  csv: "sku;name;price\nA;Jar;1.000,50 €\nB;Mug;2,25 €\nZwischensumme;Küche;1.002,75 €\nC;Pot;3 €\nИтого:;;1.005,75 €\n"
  issues: [{severity: warning, code: total-row, mentions: ["4", "6"]}]
  counts: {created: 3, skipped: 0}
- name: a subtotal adds up the rows since the heading or subtotal before it
  csv: "sku,name,price\nA,Jar,4\nTotal Kitchen,1 item,4\nB,Hoe,7\nC,Axe,8\nTotal Garden,2 items,15\nD,Saw,9\nTools,,\nE,Awl,2\nSum,tools,2\nGrand total,all,30\n"
  entities: {A: {}, B: {}, C: {}, D: {}, E: {}}
- name: a total is found where the id is not the first column
  config: {federatedMappings: {name: Title}}
  csv: "Title,price,sku\nJar,4,A\nTotal,4,\nMug,5,B\n,9,TOTAL\n"
  entities: {A: {}, B: {}}
- name: a brand or a name may be Total
  csv: "brand,sku,name,price\nTotal,A,Total Quartz,4\nTotal,B,Total,4\nTotal,Total 5W30,Quartz,9\n"
  entities: {A: {}, B: {name: Total}, Total 5W30: {}}
- name: a stored product called Total gets its price from a file without names
  before: ["sku,name,price\nA,Jar,4\nTotal 5W30,Quartz,9\n"]
  csv: "sku,price\nA,5\nTotal 5W30,5\nTotal,10\n"
  entities: {A: {price: 5}, Total 5W30: {price: 5}}
- name: a total's words reach no adapter
  adapter: {columnMappings: {Nr: federatedId, Titel: name}}
  config: {federatedMappings: {federatedId: null}}
  csv: "Nr;Titel;price;stock\nA;Jar;4;1\nSumme;;4;eins\n"
  issueCount: 1
  entities: {A: {}}
- name: totals in a workbook
  xlsx: [[sku, name, price], [A, Jar, 1.125], [B, Mug, 2], [Total, all, 3.125]]
  entities: {A: {}, B: {}}
- name: totals in JSON
  json: '[{"sku": "A", "name": "Jar", "price": 4}, {"sku": "Total", "price": 4}]'
  entities: {A: {}}
- name: a stored id alone on its row is that entity's
  config: {idPrefix: k-}
  before: ["sku,name,brand\nA,Jar,Kiln\n"]
  csv: "sku,name,brand\nKitchen,,\nA,,\n"
  entities: {k-A: {name: Jar, brand: null}}
- name: in two columns one filled cell is no heading
  csv: "sku,name\nA,Jar\nB,\n"
  fails: VALIDATING_DATA
- name: a row with another delimiter is no footnote
  csv: "sku,name,price\nA,Jar,4\nB;Mug;5\n\"Prices in EUR, net, ex works\"\n"
  fails: VALIDATING_DATA
  issues: [{severity: error, row: 3}, {code: total-row, mentions: ["4"]}]
- name: a file of headings alone fails
  csv: "sku,name,price\nKitchen,,\nGarden,,\n"
  fails: PARSING_CSV
- name: joined files have their header again, in any case and behind a byte order mark
  csv: "sku,name,price\nA,Jar,4\n\uFEFFSKU,Name,Price\nB,Mug,5\n"
  entities: {A: {}, B: {price: 5}}
- name: a second header in another order fails
  csv: "sku,name,price,stock\nA,Jar,4,1\nsku,name,stock,price\nB,Mug,2,5\n"
  fails: PARSING_CSV
  issues: [{code: other-columns, row: 3}]
- name: a file cut off inside its last id fails under any onRowError
  config: {onRowError: skip}
  before: ["sku,name,price\nB,Mug,5\n"]
  csv: "sku,name,price\nA,Jar,4\nB"
  fails: PARSING_CSV
  entities: {B: {price: 5}}
- name: a whole last row needs no line end
  csv: "sku,name,price\nA,Jar,4\nB,Mug,"
  entities: {A: {}, B: {price: null}}
- name: nor does a short one where the writer drops separators
  csv: "sku,name,price\nA,Jar\nB,Mug,5\nC,Pot"
  entities: {A: {}, B: {}, C: {}}
- name: the row that shows a lost cell may come later
  config: {onRowError: skip}
  csv: "sku,name,brand,origin\nA,Kiln,Peru\nB,Mug,Kiln,Peru\nC,Pot,Kiln,\n"
  issues: [{code: lost-cell, row: 2}]
  entities: {B: {}, C: {}}
- name: a lost cell shows where every line ends in a separator
  csv: "sku;name;brand;\nA;Jar;Kiln;\nB;Kiln;\nC;Pot;Kiln;\nD;Pan;Kiln\n"
  fails: PARSING_CSV
  issueCount: 1
  issues: [{code: lost-cell, row: 3}]
- name: a lost cell shows by a number among the names
  csv: "sku,name,price,stock\nA,Jar,4,1\nB,5,2\nC,Pot,6,3\n"
  fails: PARSING_CSV
  issues: [{code: lost-cell, row: 3}]
- name: a skipped row of a merged id clears neither a value nor a list's member
  config: {onRowError: skip, duplicates: merge}
  before: ["sku,name,brand,materials,price\nA,Jar,Kiln,Oak,\nA,Jar,,Steel,4\nB,Mug,Kiln,,\n"]
  csv: "sku,name,brand,materials,price\nA,Jar,Kiln,Oak,ask\nA,Jar,,Steel|Nylon,5\nB,Mug,,,\n"
  issues: [{code: value-kept, row: 3, mentions: [brand]}]
  entities: {A: {brand: Kiln, materials: [oak, steel, nylon], price: 5}, B: {brand: null}}
- name: nor does a skipped cell
  config: {onRowError: skipCell, duplicates: merge}
  before: ["sku,name,price,stock\nA,Jar,4,1\n"]
  csv: "sku,name,price,stock\nA,Jar,ask,\nA,Jar,,\n"
  entities: {A: {price: 4, stock: null}}
- name: a row that cannot be split may be any family's
  setup: &styles
    entityTypes: [{path: "item:style", properties: [{slug: maker, type: string, level: family}]}]
  config: &families
    onRowError: skip
    federatedMappings: {federatedId: null, typePath: "item:style", itemFamilyFederatedId: style, itemOptionFederatedId: sku, optionName: shade}
  before: &loom ["name,style,maker,sku,shade\nTee,T,Loom,T-R,Red\n,T,,T-B,Blue\n"]
  csv: "name,style,maker,sku,shade\nTee, plain,T,Loom,T-R,Red\n,T,,T-B,Blue\n"
  some: {T: {maker: Loom}}
- name: a family whose rows all load is cleared
  setup: *styles
  config: *families
  before: *loom
  csv: "name,style,maker,sku,shade\nTee,T,,T-R,Red\n,T,,T-B,Blue\nCap,C,,C-R,\n"
  some: {T: {maker: null}}
- name: where the last row counts and is skipped, the first does not
  config: {onRowError: skip, duplicates: last}
  before: ["sku,name,price\nA,Jar,9\n"]
  csv: "sku,name,price\nA,Jar,4\nA,Jar,ask\nB,Mug,ask\nB,Mug,5\n"
  counts: {skipped: 3}
  entities: {A: {price: 9}, B: {price: 5}}
- name: a message about differing rows shows the difference, though it is on a late row
  csv: "sku,name,price\nA,Jar,4\nA,Jar,4\nA,Jar,4\nA,Jar,4\nA,Jar,4\nA,Jar,4\nA,Jar,4\nA,Jar,4\nA,Jar,4\nA,Jar,4\nA,Jar,\n"
  fails: VALIDATING_DATA
  issues: [{mentions: ['price: "4" on row 2, an empty cell on row 12']}]
- name: options that differ in their own name are not said to differ in their family's
  setup: *styles
  config: {<<: *families, onRowError: stop}
  csv: "name,style,sku,shade\nTee,T,T-R,Red\nTee,T,T-R,Rose\n"
  fails: VALIDATING_DATA
  issues: [{mentions: ['differ in shade: "Red" on row 2, "Rose" on row 3']}]
- name: a column that only a subtype has is not stored, as its warning says
  csv: "sku,name,fabricWeight\nA,Tee,180\n"
  issues: [{code: unknown-column, column: fabricWeight}]
  entities: {A: {fabricWeight: null}}
- name: a column that is not stored shows a decimal comma
  csv: "sku\tname\tprice\tEK\nA\tSofa\t1.200\t\nB\tJar\t4\t899,50\n"
  entities: {A: {price: 1200}, B: {}}
- name: a column that is not stored shows a decimal point
  csv: "sku,name,stock,List price\nA,Sofa,\"1,200\",\"1,299.50\"\n"
  entities: {A: {stock: 1200}}
- name: a code or a list in a column that is not stored shows no decimal mark
  csv: "sku;name;price;Group;Sizes\nA;Sofa;1.200;31.10;38,40\nB;Bed;4;31.20;S\n"
  fails: TRANSFORMING_DATA
- name: a skipped row with an unreadable family id clears nothing
  setup: {entityTypes: [{path: "item:style", properties: [{slug: maker, type: string, level: family}]}]}
  config:
    onRowError: skip
    federatedMappings: {federatedId: null, typePath: "item:style", itemFamilyFederatedId: style, itemOptionFederatedId: sku, optionName: sku}
  before: ["style,name,maker,sku\nT,Tee,Loom,T-R\nT,,,T-B\n"]
  csv: "style,name,maker,sku\n#N/A,Tee,Loom,T-R\nT,,,T-B\n"
  some: {T: {maker: Loom}}
- name: a unit in Cyrillic, in a header or a cell
  config: {federatedMappings: {weight: "Вес, г"}}
  csv: "sku;name;Вес, г\nA;Банка;750\nB;Мешок;2,5 кг\n"
  entities: {A: {weight: {value: 0.75}}, B: {weight: {value: 2.5}}}
