# Values as other countries write them, and the split rule, through a whole load.
- name: accountants' negatives, other months and sums of units
  csv: "sku;name;stock;launch;width\nA;a;(12);3 févr. 2026;5 ft 10 in\nB;b;5-;12. Oktober 2026;2 Zoll\n"
  entities: {A: {stock: -12, launch: "2026-02-03", width: {value: 1778}}, B: {stock: -5, launch: "2026-10-12", width: {value: 50.8}}}
- name: Russian signs, months and units
  config: {federatedMappings: {weight: "Вес, гр"}}
  csv: "sku;name;price;launch;Вес, гр\nA;a;1 200 руб.;12 октября 2026 г.;750\nB;b;99,50 р.;1 мая 2026;1 кг 200 г\n"
  entities: {A: {price: 1200, launch: "2026-10-12", weight: {value: 0.75}}, B: {price: 99.5, weight: {value: 1.2}}}
- name: a change from one local sign to another holds the load
  before: ["sku;name;price\nA;a;12,50 TL\n"]
  csv: "sku;name;price\nA;a;SR 12,50\n"
  held: [SAR, TRY]
- name: one cell of three sizes
  adapter: {transformRules: [{op: split, field: width, from: Size, separator: x, part: 2}]}
  csv: "sku,name,Size\nA,Box,40 x 30 x 20 cm\nB,Tin,8×6×2 cm\nC,Rod,1 m\n"
  entities: {A: {width: {value: 300}}, B: {width: {value: 60}}, C: {}}
- name: the parts of a cell have its header's unit and its column's decimal mark
  adapter:
    transformRules:
      - {op: split, field: width, from: Size (cm), separator: x, part: 1}
      - {op: math, field: width, operation: multiply, value: 2}
  csv: "sku|name|Size (cm)\nA|Box|1,250 x 3\nB|Tin|8,5 x 6\n"
  entities: {A: {width: {value: 25}}, B: {width: {value: 170}}}
- name: a split under a condition joins another column's values
  adapter: {transformRules: [{op: split, field: width, from: Size (cm), separator: x, part: 1, when: "!{width}"}]}
  csv: "sku;name;width;Size (cm)\nA;Box;2 m;\nB;Tin;;8,5 x 6\n"
  entities: {A: {width: {value: 2000}}, B: {width: {value: 85}}}
- name: parts without any unit hold the load
  adapter: {transformRules: [{op: split, field: width, from: Size, separator: x, part: 1}]}
  csv: "sku,name,Size\nA,Box,40 x 30\n"
  held: [Size]
- name: a part that cannot be read is an error in the file's column
  adapter: {transformRules: [{op: split, field: width, from: Size, separator: x, part: 1}]}
  config: {onRowError: skip}
  csv: "sku,name,Size\nA,Box,4 x 3 yd\nB,Tin,4 x 3 cm\n"
  issues: [{severity: error, row: 2, mentions: [Size, 4 yd]}]
  entities: {B: {width: {value: 40}}}
- name: conditions compare temperatures and tell mW from MW
  config:
    conditionalColumns:
      - {toProperty: stock, default: "asNumber({Temp}, '°F')"}
      - {toProperty: price, default: "asNumber({Power}, 'mW')"}
  csv: "sku,name,Temp,Power\nA,a,0 °C,2 MW\nB,b,32 °F,1.5 Watt\n"
  entities: {A: {stock: 32, price: 2000000000}, B: {stock: 32, price: 1500}}
