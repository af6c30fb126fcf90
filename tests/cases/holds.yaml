# Codes, currencies, decimal marks and units that are read right, refused or held.
- name: a shortened id is its row's error even where cells are skipped
  config: {onRowError: skipCell}
  csv: "sku,name\n\"4,00638E+12\",Jar\n12E3,Mug\n#REF!,Pot\n"
  counts: {skipped: 2}
  entities: {"12E3": {}}
- name: a date cell is no id
  xlsx: [[sku, name], [2026-03-10, Jar]]
  fails: VALIDATING_DATA
  issues: [{row: 2, mentions: [date]}]
- name: an id may be typed like a date
  csv: "sku,name\n2026-03-10,Jar\n"
  entities: {"2026-03-10": {}}
- name: a JSON number that lost its digits is no code, and one that kept them is
  config: {onRowError: skipCell}
  json: '[{"sku": "A", "name": "a", "ean": 4.00638e12, "price": 4.00638e12}, {"sku": "B", "name": "b", "ean": 4.006381333931E12}]'
  entities: {A: {ean: null, price: 4006380000000}, B: {ean: "4006381333931"}}
- name: a list is joined into no id, name or text
  config: {onRowError: skip}
  json: '[{"sku": ["A", "B"], "name": "a"}, {"sku": "C", "name": ["c", "d"]}, {"sku": "E", "name": "e", "brand": ["x", "y"]}, {"sku": ["F"], "name": ["f"], "brand": ["x"]}]'
  entities: {F: {name: f, brand: x}}
- name: text marks and invisible characters go in every format, and joiners stay
  json: '[{"sku": "''030236", "name": "\u200eA\u200db \ud83d\udc69\u200d\ud83d\udd27\u200f", "brand": "''12", "origin": "\u0027\u0027123", "materials": "Oak\u200b|\u200bSteel"}]'
  entities: {"030236": {name: "A\u200Db \U0001F469\u200D\U0001F527", brand: "'12", origin: "'123", materials: [oak, steel]}}
- name: a spreadsheet's error is unreadable in any language and for any property
  config: {onRowError: skipCell}
  adapter: {valueMappings: {origin: {"*": Peru}}}
  before: ["sku,name,brand,origin,color,materials,description\nA,Jar,Kiln,x,Red,Oak,Tall\n"]
  csv: "sku,name,brand,origin,color,materials,description\nA,#NV,#BEZUG!,#N/A,#N/A,#REF!,#VALUE!\n"
  counts: {unchanged: 1}
  issues: [{row: 2, code: refused-cell, mentions: [origin]}, {code: refused-cell, mentions: [color]}]
- name: unless it is said to mean empty
  config: {source: {emptyValues: ["#n/a"]}}
  before: ["sku,name,brand,price\nA,Jar,Kiln,4\n"]
  csv: "sku,name,brand,price\nA,Jar,#N/A,#N/A\n"
  entities: {A: {brand: null, price: null}}
- name: a mapping can leave the stored value, in spite of a default
  adapter: {valueMappings: {price: {unchanged: (keep stored)}, materials: {"?": (keep stored)}}, defaults: {price: 1}}
  before: ["sku,name,price,materials\nA,Jar,4,Oak|Steel\n"]
  csv: "sku,name,price,materials\nA,Jar,Unchanged,Oak|?\n"
  counts: {unchanged: 1}
- name: a sign fits every currency that uses it
  setup: {entityTypes: [{path: "item:product", properties: [{slug: price, type: number, currency: CAD}]}]}
  config: {onRowError: skip}
  csv: "sku,name,price\nA,a,$4\nB,b,US$5\nC,c,6 CAD\nD,d,€7\n"
  entities: {A: {price: 4}, C: {price: 6}}
- name: a header says which dollar is meant
  setup: {entityTypes: [{path: "item:product", properties: [{slug: price, type: number, currency: USD}]}]}
  config: {federatedMappings: {price: price_cad}}
  csv: "sku,name,price_cad\nA,a,$4\n"
  fails: TRANSFORMING_DATA
- name: a header's currency is converted once, also through an adapter and from a workbook
  setup: &euros
    entityTypes: [{path: "item:product", properties: [{slug: price, type: number, currency: EUR, precision: 2}]}]
  adapter:
    source: {exchangeRates: {usd: 0.5}}
    columnMappings: {Price (USD): price}
    transformRules: [{op: math, field: price, operation: add, value: 1}]
    valueMappings: {price: {ask: "20"}}
  xlsx: [[sku, name, Price (USD)], [A, a, 10], [B, b, "12.25"], [C, c, 8 EUR], [D, d, ask]]
  entities: {A: {price: 6}, B: {price: 7.13}, C: {price: 9}, D: {price: 21}}
- name: the source's currency is that of bare numbers
  setup: *euros
  config: {source: {currency: DKK, exchangeRates: {DKK: 0.134}}}
  csv: "sku,name,price,stock\nA,a,100,100\nB,b,10 kr,1\n"
  entities: {A: {price: 13.4, stock: 100}, B: {price: 1.34}}
- name: a bare number among another currency's is not taken for the property's
  setup: *euros
  config: {source: {exchangeRates: {USD: 0.5}}, onRowError: skip}
  csv: "sku,name,price\nA,a,10 USD\nB,b,12\n"
  entities: {A: {price: 5}}
- name: each type keeps its own currency
  setup:
    entityTypes:
      - {path: "item:eu", properties: [{slug: cost, type: number, currency: EUR}]}
      - {path: "item:us", properties: [{slug: cost, type: number, currency: USD}]}
  config: {federatedMappings: {typePath: kind}, onRowError: skip}
  csv: "sku,name,kind,cost\nA,a,item:eu,4 EUR\nB,b,item:us,5 USD\nC,c,item:us,6 EUR\n"
  entities: {A: {cost: 4}, B: {cost: 5}}
- name: a change of currency in the header is held, also after a file that names none
  adapter: {columnMappings: {Price (EUR): price, Price (SEK): price}}
  before: ["sku,name,Price (EUR)\nA,Jar,10\n", "sku,price\nA,11\n"]
  csv: "sku,name,Price (SEK)\nA,Jar,30\n"
  held: [SEK, EUR, '"11" → "30"']
- name: another spelling of a currency is not
  before: ["sku,name,price\nA,Jar,10 EUR\n"]
  csv: "sku,name,price\nA,Jar,€11\n"
  entities: {A: {price: 11}}
- name: a first file is held to the other loaders' currency
  others: {forge: {}}
  before: ["sku,name,price\nA,Jar,10 EUR\n"]
  loader: forge
  csv: "sku,name,price\nB,Anvil,75 DKK\n"
  held: [DKK, case]
- name: an approved currency is not asked about again
  before: ["sku,name,price\nA,Jar,10 EUR\n", {csv: "sku,price\nA,30 DKK\n", held: []}, {approve: 2}]
  csv: "sku,price\nA,31 DKK\n"
  entities: {A: {price: 31}}
- name: a change in a column of currencies is held
  before: ["sku,name,price,Currency\nA,Jar,10,EUR\n"]
  csv: "sku,name,price,Currency\nA,Jar,30,dkk\n"
  held: [DKK]
- name: so is an attribute that is not the property's currency
  setup: *euros
  xml: '<items><item sku="A"><name>Jar</name><price currency="USD">4</price></item></items>'
  held: [USD, EUR]
- name: a mapping for an amount finds it, and only it
  adapter: {valueMappings: {price: {"£17.00": "19.90"}, width: {"50": 5 cm}}}
  csv: "sku,name,price,width\nA,a,£17.00,50\nB,b,17.00,50 cm\n"
  entities: {A: {price: 19.9, width: {value: 50}}, B: {price: 17, width: {value: 500}}}
- name: with nothing to go on, a point in a semicolon file names the setting
  csv: "sku;name;price\nA;Sofa;1.200\n"
  fails: TRANSFORMING_DATA
  issues: [{severity: error, row: 2, mentions: [decimalSeparator]}]
- name: the file's own columns come before the last file
  before: ["sku;name;price\nA;Sofa;1.150,50\n"]
  csv: "sku;name;price;weight\nA;Sofa;1.200;2.5 kg\n"
  entities: {A: {price: 1.2}}
- name: columns that disagree decide nothing
  csv: "sku;name;price;weight;stock\nA;Sofa;1,5;2.5 kg;1.200\n"
  fails: TRANSFORMING_DATA
  issues: [{severity: error, mentions: [stock, decimalSeparator]}]
- name: a setting that the file contradicts decides nothing
  config: {source: {decimalSeparator: ",", dateOrder: DMY}, onRowError: skipCell}
  csv: "sku|name|price|stock|launch\nA|a|4.95|1.250|03/30/2026\nB|b|5|3|04/05/2026\n"
  entities: {A: {price: null, stock: null}, B: {price: 5, launch: null}}
- name: full-width digits are digits
  csv: "sku,name,price,width,launch\nA,a,￥１，２３４．５,４０ｃｍ,２０２６／０３／３０\n"
  entities: {A: {price: 1234.5, width: {value: 400}, launch: "2026-03-30"}}
- name: a bare number follows a unit that stands later, through an adapter
  adapter: {}
  csv: "sku,name,weight\nA,a,750\nB,b,0\nC,c,500 g\n"
  entities: {A: {weight: {value: 0.75}}, B: {weight: {value: 0}}, C: {weight: {value: 0.5}}}
- name: zero needs no unit
  csv: "sku,name,weight,width\nA,a,0,0\nB,b,,2 cm\nC,c,,1 m\n"
  entities: {A: {weight: {value: 0}, width: {value: 0}}, B: {}, C: {}}
- name: a ratio in a header gives no unit
  config: {federatedMappings: {volume: kcal/100 ml}}
  csv: "sku,name,kcal/100 ml\nA,a,45\n"
  held: [unit]
- name: a column that is not stored needs no unit
  adapter: {}
  config: {propertiesToRemove: [weight]}
  csv: "sku,name,weight\nA,a,750\n"
  entities: {A: {weight: null}}
- name: an approved fixed text is not asked about again
  config: {federatedMappings: {origin: Brandt}}
  before: [{csv: "sku,name,brand\nA,Jar,Kiln\n", held: []}, {approve: 1}]
  csv: "sku,name,brand\nB,Mug,Kiln\n"
  entities: {A: {}, B: {origin: Brandt}}
- name: case and spacing make no other name
  others: {forge: {}}
  before: ["sku,name\n1001,Oak Jar\n"]
  loader: forge
  csv: "sku,name\n1001,OAKJAR\n"
  entities: {"1001": {name: OAKJAR}}
- name: a loader that has written an entity may rename it, whoever wrote it since
  others: {forge: {}}
  before: ["sku,name\n1001,Jar\n", {csv: "sku,price\n1001,4\n", loader: forge}, "sku,stock\n1001,3\n"]
  loader: forge
  csv: "sku,name\n1001,Anvil\n"
  entities: {"1001": {name: Anvil}}
- name: one whose row was only skipped may not
  others: {forge: {onRowError: skip}}
  before: ["sku,name\n1001,Jar\n", {csv: "sku,name,price\n1001,Anvil,ask\n1002,Tongs,4\n", loader: forge}]
  loader: forge
  csv: "sku,name,price\n1001,Anvil,250\n"
  held: [idPrefix, '"Jar" → "Anvil"']
- name: ids in another case are held, under a prefix too
  config: {idPrefix: k-}
  before: ["sku,name\nab1,Jar\n007,Mug\n"]
  csv: "sku,name\nAB1,Jar\n7,Mug\n"
  held: [2 products, k-AB1, k-007]
- name: a code that loses its zeros is held
  before: ["sku,name,ean\nA,Jar,0012345678905\nB,Mug,01\n"]
  csv: "sku,name,ean\nA,Jar,12345678905\nB,Mug,2\n"
  held: [1 stored code, "0012345678905"]
- name: grams for kilos are held
  before: [{csv: "sku,name,weight\nS{n},Jar,{n} kg\n", repeat: 20}]
  csv: "sku,name,weight\nS{n},Jar,{n} g\n"
  repeat: 20
  held: [20 of the 20, maxShiftPercent, '"10 kg" → "0.01 kg"']
- name: so are zeros
  before: &thirty [{csv: "sku,name,price\nS{n},Rioja Reserva {n},{n}\n", repeat: 30}]
  csv: "sku,price\nS{n},0\n"
  repeat: 30
  held: [maxShiftPercent]
- name: but not fewer than twenty
  before: *thirty
  csv: "sku,name,price\nS{n},Anvil,0\n"
  repeat: 19
  counts: {updated: 19}
- name: nor with the guards off
  config: {guards: {maxShiftPercent: 100, maxRenamePercent: 100}}
  before: *thirty
  csv: "sku,name,price\nS{n},Anvil,0\n"
  repeat: 30
  counts: {updated: 30}
- name: a new vintage is no new name
  before: *thirty
  csv: "sku,name\nS{n},Rioja Reserva 20{n}\n"
  repeat: 30
  counts: {updated: 30}
- name: a column of units that contradicts the setting holds the load
  adapter: {columnMappings: {Gewicht: weight}, ignoredColumns: [Einheit], source: {units: {Gewicht: kg}}}
  csv: "sku;name;Gewicht;Einheit\nA;Jar;750;g\nB;Sack;2;kg\n"
  held: [1 number, Einheit]
  entities: {}
- name: a column of units that agrees, or is about something else, holds nothing
  config: {source: {units: {weight: g, width: mm}}}
  csv: "sku,name,weight,weight unit,width,Unit,volume (ml),Pack,Pack unit\nA,Jar,750,G,40,kg,5,2,m\nB,Mug,2 kg,g,4,l,5,1,pcs\n"
  entities: {A: {weight: {value: 0.75}}, B: {weight: {value: 2}}}
- name: a sales unit that was approved as unrelated is not asked about again
  config: {source: {units: {width: mm}}}
  before: [{csv: "sku,name,width,Unit\nA,Cloth,1400,m\n", held: []}, {approve: 1}]
  csv: "sku,name,width,Unit\nA,Cloth,1500,m\n"
  entities: {A: {width: {value: 1500}}}
- name: a remembered unit against the column's own is an error
  before: [{csv: "sku,name,width\nA,Jar,400\n", held: []}, {approve: 1}]
  csv: "sku,name,width\nA,Jar,40 cm\nB,Mug,50\n"
  fails: TRANSFORMING_DATA
  issues: [{row: 3, mentions: [units]}]
- name: a format's unit that is not read is an error, and takes no neighbour's
  config: {onRowError: skip}
  xlsx:
    - [sku, name, weight]
    - [A, Sand, {value: 2, format: '0 "t"'}]
    - [B, Sack, {value: 5, format: '0 "kg"'}]
    - [C, Jar, {value: 750, format: '0 "г"'}]
  entities: {B: {weight: {value: 5}}, C: {weight: {value: 0.75}}}
- name: zeros lost in the second part of an id hold the load
  config: {federatedMappings: {federatedId: null}, conditionalColumns: [{toProperty: federatedId, default: "{b} + '|' + {a}"}]}
  before: ["a,b,name\n00420,R,Jar\n"]
  csv: "a,b,name\n420,R,Jar\n"
  held: ["R|00420"]
- name: a mapping that is one word of a header holds the load
  config: {federatedMappings: {name: Product}}
  csv: "sku,Product Name\nA,Jar\nB,Mug\n"
  held: [Product Name]
- name: a fixed brand that stands in the id's header holds nothing
  config: {federatedMappings: {federatedId: Acme Art. No., brand: Acme}}
  csv: "Acme Art. No.,name\nA,Jar\n"
  entities: {A: {brand: Acme}}
- name: a new vintage in Chinese is no new name
  before: [{csv: "sku,name\nS{n},城堡干红葡萄酒2020年\n", repeat: 24}]
  csv: "sku,name\nS{n},城堡干红葡萄酒2021年\n"
  repeat: 24
  counts: {updated: 24}
