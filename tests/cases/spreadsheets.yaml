# A spreadsheet's cells mean what they show.
- name: a second sheet of products is not passed over
  xlsx: {Kitchen: [[sku, name], [A, Jar]], Garden: [[sku, name], [B, Hoe]]}
  fails: PARSING_CSV
  issues: [{severity: error, mentions: [Garden, sheet]}]
- name: a sheet of notes is
  xlsx: {Prices: [[sku, name], [A, Jar]], Terms: [[Delivery, 5 days], [Payment, 30 days]]}
  entities: {A: {}}
- name: cells mean what they show
  xlsx:
    - [sku, name, price, weight]
    - [{value: 420, format: "00000"}, Jar, {value: 0.125, format: "0%"}, {value: 750, format: '0 "g"'}]
  entities: {"00420": {price: 12.5, weight: {value: 0.75}}}
- name: a merged cell holds for all its rows
  xlsx: [[sku, name, brand], [A, Jar, {value: Kiln, merge: [1, 0]}], [B, Mug], [C, Pot]]
  entities: {A: {brand: Kiln}, B: {brand: Kiln}, C: {brand: null}}
- name: a formula that was never calculated is not zero
  xlsx: [[sku, name, stock, price], [A, Jar, 4, {formula: "=C2*2", value: 0}], [B, Mug, 5, {formula: "=C3*2", value: 0}]]
  config: {onRowError: skipCell}
  issues: [{row: 2, mentions: [formula]}]
  entities: {A: {price: null, stock: 4}, B: {price: null}}
- name: a cover sheet comes first
  xlsx: {Welcome: [[Price list 2027], [Valid from, January]], Prices: [[sku, name, price], [A, Jar, 4]]}
  config: {propertiesToRemove: [sku]}
  issueCount: 0
  entities: {A: {price: 4}}
- name: the stated sheet is read among several with the id column
  config: {source: {sheet: Garden}}
  xlsx: {Kitchen: [[sku, name], [A, Jar]], Garden: [[sku, name], [B, Hoe]]}
  entities: {B: {name: Hoe}}
- name: formats mean the same under a decimal comma
  config: {source: {decimalSeparator: ","}}
  xlsx:
    - [sku, name, price, stock, weight, width]
    - [A, Jar, {value: 0.01125, format: "0%"}, {value: 420, format: "00000"}, {value: 1.125, format: '0 "kg"'}, {value: 1.5, format: '# ?/?\"'}]
    - [B, Mug, {value: 1.2, format: "00.000"}, {value: 6, format: '0 "pcs"'}, {value: 1500, format: '0.0," kg"'}]
  entities:
    A: {price: 1.125, stock: 420, weight: {value: 1.125}, width: {value: 38.1}}
    B: {price: 1.2, stock: 6, weight: {value: 1.5}}
- name: a price keeps all its digits under a currency
  config: {source: {decimalSeparator: ","}}
  xlsx: [[sku, name, price], [A, Jar, {value: 1.125, format: "#,##0.00 [$€-407]"}], [B, Mug, {value: -2, format: '0 "€";(0 "€")'}]]
  entities: {A: {price: 1.125}, B: {price: -2}}
- name: a format's currency is checked like a typed one
  config: {source: {currency: EUR}, onRowError: skipCell}
  xlsx: [[sku, name, price], [A, Jar, {value: 4, format: "0.00 [$EUR]"}], [B, Mug, {value: 9.5, format: "0.00 [$USD]"}]]
  issues: [{row: 3, mentions: [9.5 USD]}]
  entities: {A: {price: 4}, B: {price: null}}
- name: a masked code is stored as it shows
  xlsx: [[sku, name, ean], [{value: 420, format: '"SKU-"0000'}, Jar, {value: 12345678905, format: "0000000000000"}], [{value: 84713000, format: "0000-00-00"}, Mug]]
  entities: {SKU-0420: {ean: "0012345678905"}, "8471-30-00": {}}
- name: a number that lost digits is no code, but still a number
  config: {onRowError: skipCell}
  xlsx:
    - [sku, name, ean, stock]
    - [A, Jar, {value: 4006380000000, format: "0.00E+00"}, {value: 12000, format: "0.00E+00"}]
    - [B, Mug, 1234567890123450000]
    - [C, Pot, {value: 4006381333931, format: "0.00E+00"}]
  issues: [{row: 2, mentions: ["4.00638E+12"]}, {row: 3, mentions: ["1.23456789012345E+18"]}]
  entities: {A: {ean: null, stock: 12000}, B: {ean: null}, C: {ean: "4006381333931"}}
- name: a merged weight clears nothing and keeps its format
  before: ["sku,name,weight\nA,Jar,1 kg\nB,Mug,1 kg\n"]
  xlsx: [[sku, name, weight], [A, Jar, {value: 750, format: '0 "g"', merge: [1, 0]}], [B, Mug]]
  entities: {A: {weight: {value: 0.75}}, B: {weight: {value: 0.75}}}
- name: a product that is two rows high is one product
  xlsx: [[sku, name], [{value: A, merge: [1, 0]}, {value: Jar, merge: [1, 0]}], [], [B, Mug]]
  config: {propertiesToRemove: [sku]}
  issueCount: 0
  entities: {A: {name: Jar}, B: {}}
- name: a calculated formula gives its value
  xlsx: [[sku, name, price], [A, {formula: '="Jar"', value: Jar}, {formula: "=1/8", value: 0.125, format: "0%"}]]
  entities: {A: {name: Jar, price: 12.5}}
- name: an error cell or an uncalculated formula leaves the stored text
  config: {onRowError: skipCell}
  before: ["sku,name,brand\nA,Jar,Kiln\nB,Mug,Kiln\n"]
  xlsx: [[sku, name, brand], [A, Jar, {formula: "=NA()", value: "#N/A"}], [B, Mug, {formula: "=C2", value: ""}]]
  issues: [{row: 2, mentions: ["#N/A"]}, {row: 3, mentions: [formula]}]
  entities: {A: {brand: Kiln}, B: {brand: Kiln}}
- name: hidden rows are loaded and listed
  xlsx: [[sku, name], [A, Jar], [{value: B, hidden: true}, Mug], [{value: C, hidden: true}, Pot]]
  config: {propertiesToRemove: [sku]}
  issueCount: 1
  issues: [{severity: warning, mentions: [hidden, "3", "4"]}]
  entities: {A: {}, B: {}, C: {}}
