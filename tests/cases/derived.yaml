# What a rule makes of a cell is as safe as the cell would be.
- name: a markup on a cost in another currency is converted
  setup: &euros
    entityTypes:
      - path: "item:product"
        properties:
          - {slug: price, label: Price, type: number, currency: EUR}
          - {slug: listUsd, type: number, currency: USD}
          - {slug: purchase, type: number}
  config:
    source: &kroner {exchangeRates: {DKK: 0.134}}
    conditionalColumns: &doubled [{toProperty: price, default: "{cost} * 2"}]
  csv: "sku,name,cost\nA,Jar,100 DKK\nB,Mug,€5\nC,Pot,\n"
  entities: {A: {price: 26.8}, B: {price: 10}, C: {price: null}}
- name: without a rate it is an error that warns of converting twice
  setup: *euros
  config: {conditionalColumns: [{toProperty: price, default: "{Cost (USD)} * 0.92"}]}
  csv: "sku,name,Cost (USD)\nA,Jar,10\n"
  fails: TRANSFORMING_DATA
  issues: [{row: 2, mentions: [USD, exchangeRates, twice]}]
- name: a foreign amount is no word to isNaN
  setup: *euros
  config: {onRowError: skip, conditionalColumns: [{toProperty: price, default: "isNaN({cost}) ? 0 : {cost} * 2"}]}
  csv: "sku,name,cost\nA,Jar,10 USD\nB,Mug,ask\nC,Pot,4 EUR\n"
  issues: [{row: 2, mentions: [exchangeRates]}]
  entities: {B: {price: 0}, C: {price: 8}}
- name: bare numbers and the property's own currency need no setting
  setup: *euros
  config: {conditionalColumns: [{toProperty: price, default: "({Cost (EUR)} - {rebate}) * {pack}"}]}
  csv: "sku,name,Cost (EUR),rebate,pack\nA,Jar,10,1,6\n"
  entities: {A: {price: 54}}
- name: a condition, and a cell that a value only compares, stay in the file's currency
  setup: *euros
  config:
    conditionalColumns:
      - {toProperty: price, conditions: [{conditional: "{cost} > 100", value: 0}], default: "{cost} > 50 ? 3 : 5"}
  csv: "sku,name,cost\nA,Jar,200 DKK\nB,Mug,60 DKK\n"
  entities: {A: {price: 0}, B: {price: 3}}
- name: a property with a currency of its own is converted by hand
  setup: *euros
  config: {conditionalColumns: [{toProperty: listUsd, default: "{price} * 1.1"}]}
  csv: "sku,name,price\nA,Jar,10 EUR\n"
  entities: {A: {price: 10, listUsd: 11}}
- name: a property without one is converted for the rule alone
  setup: *euros
  config: {source: *kroner, conditionalColumns: &from-purchase [{toProperty: price, default: "{purchase} * 2"}]}
  csv: &purchase "sku,name,purchase\nA,Jar,100 DKK\n"
  entities: {A: {price: 26.8, purchase: 100}}
- name: also once an adapter has read it
  setup: *euros
  adapter: {source: *kroner}
  config: {conditionalColumns: *from-purchase}
  csv: *purchase
  entities: {A: {price: 26.8, purchase: 100}}
- name: a cost is converted once on its way through a helper column
  setup: *euros
  config:
    source: *kroner
    conditionalColumns: [{toProperty: net, default: "{cost} * 2"}, {toProperty: price, default: "{net} + 1"}]
  csv: &cost "sku,name,cost\nA,Jar,100 DKK\n"
  entities: {A: {price: 27.8}}
- name: a cell that becomes the value takes its header's currency along
  setup: *euros
  config:
    source: *kroner
    conditionalColumns: [{toProperty: price, default: "{market} === 'DK' ? {Net (DKK)} : {Net (EUR)} || 1"}]
  xlsx: [[sku, name, market, Net (DKK), Net (EUR)], [A, Jar, DK, 100.125, 100.125], [B, Mug, DE, 100, 100], [C, Pot, DE, 5]]
  entities: {A: {price: 13.41675}, B: {price: 100}, C: {price: 1}}
- name: the source's currency is that of a bare cost, and not of a factor
  setup: *euros
  config:
    source: &all-kroner {currency: DKK, exchangeRates: {DKK: 0.134}}
    conditionalColumns:
      - {toProperty: price, default: "{cost} * 2"}
      - {toProperty: price, default: "{price} - {price} * {discount} / 100"}
  csv: "sku,name,cost,discount\nA,Jar,100,50\n"
  entities: {A: {price: 13.4}}
- name: of two bare factors, neither is taken for the amount
  setup: *euros
  config: {source: *all-kroner, conditionalColumns: [{toProperty: price, default: "{cost} * {pack}"}]}
  csv: "sku,name,cost,pack\nA,Jar,100,6\n"
  fails: TRANSFORMING_DATA
  issues: [{row: 2, mentions: [DKK, factor]}]
- name: nor is a number from which a helper column is made
  setup: *euros
  config:
    source: *all-kroner
    conditionalColumns: [{toProperty: up, default: "1 + {tax} / 100"}, {toProperty: price, default: "{price} * {up}"}]
  csv: "sku,name,price,tax\nA,Jar,100,25\n"
  fails: TRANSFORMING_DATA
  issues: [{row: 2, mentions: [DKK, factor]}]
- name: math converts the column that it adds, and not the one that it divides by
  setup: *euros
  adapter:
    source: *all-kroner
    transformRules:
      - {op: math, field: price, operation: add, from: freight}
      - {op: math, field: price, operation: divide, from: pack}
  csv: "sku,name,price,freight,pack\nA,Jar,10 EUR,100 DKK,2\nB,Mug,10 EUR,200 DKK,1\n"
  entities: {A: {price: 11.7}, B: {price: 36.8}}
- name: math refuses an operand without a rate
  setup: *euros
  adapter: {transformRules: [{op: math, field: price, operation: add, from: Freight (USD)}]}
  csv: "sku,name,price,Freight (USD)\nA,Jar,10,2\n"
  fails: TRANSFORMING_DATA
  issues: [{row: 2, mentions: [exchangeRates]}]
- name: a copy is converted before math
  setup: *euros
  adapter:
    source: *kroner
    transformRules: &copied [{op: copy, field: price, from: cost}, &twice {op: math, field: price, operation: multiply, value: 2}]
  csv: *cost
  entities: {A: {price: 26.8}}
- name: so is the copy of a property
  setup: *euros
  adapter: {source: *kroner, transformRules: [{op: copy, field: price, from: purchase}, *twice]}
  csv: *purchase
  entities: {A: {price: 26.8, purchase: 100}}
- name: math converts a column that is copied afterwards
  setup: *euros
  adapter: {source: *kroner, transformRules: [{<<: *twice, field: cost}, {op: copy, field: price, from: cost}]}
  csv: *cost
  entities: {A: {price: 26.8}}
- name: set_value converts its operands
  setup: *euros
  adapter: {source: *kroner, transformRules: &set [{op: set_value, field: price, value: "{cost} * 2"}]}
  csv: *cost
  entities: {A: {price: 26.8}}
- name: a change in a cost's currency is held
  config: {conditionalColumns: *doubled}
  before: &in-euros ["sku,name,cost\nA,Jar,10 EUR\n"]
  csv: &in-kroner "sku,name,cost\nA,Jar,75 DKK\n"
  held: [DKK, EUR, cost, rate of its own]
- {name: so it is under set_value, adapter: {transformRules: *set}, before: *in-euros, csv: *in-kroner, held: [DKK]}
- {name: and under copy and math, adapter: {transformRules: *copied}, before: *in-euros, csv: *in-kroner, held: [DKK]}
- name: the rate that the review saves converts the cost
  config: {source: {currency: EUR, exchangeRates: {DKK: 0.134}}, conditionalColumns: *doubled}
  before: *in-euros
  csv: *in-kroner
  entities: {A: {price: 20.1}}
- name: a cost that keeps its currency is not held
  config: {conditionalColumns: *doubled}
  before: *in-euros
  csv: "sku,name,cost\nA,Jar,€11\n"
  entities: {A: {price: 22}}
- name: a sum of two currencies is held
  adapter: &freight {transformRules: [{op: math, field: price, operation: add, from: freight}]}
  csv: &mixed "sku,name,price,freight\nA,Jar,10 EUR,20 DKK\n"
  held: [freight, DKK, EUR]
- name: and once approved is not asked about again
  adapter: *freight
  before: [{csv: *mixed, held: []}, {approve: 1}]
  csv: "sku,name,price,freight\nA,Jar,11 EUR,20 DKK\n"
  entities: {A: {price: 31}}
- name: a shortened code is no part of an id
  config:
    onRowError: skip
    federatedMappings: {federatedId: null}
    conditionalColumns: &joined [{toProperty: federatedId, default: "{a} + ' ' + {b}"}]
  csv: "a,b,name\n4.00638E+12,R,Jar\nR,\"4,1E+12\",Mug\n4E+12,R,Pot\n12E3,R,Pan\nCAT5E+10M,R,Cable\n"
  issues: [{row: 2, mentions: ["4.00638E+12 R", digits]}, {row: 3}, {row: 4}]
  entities: {12E3 R: {}, CAT5E+10M R: {}}
- name: an id may be made from a date column
  config: {federatedMappings: {federatedId: null}, conditionalColumns: *joined}
  xlsx: [[a, b, name], [2026-03-30, R, Jar]]
  entities: {2026-03-30 R: {}}
- name: a text rule does not hide a shortened code
  adapter:
    transformRules:
      - {op: prepend, field: ean, value: "0"}
      - {op: slugify, field: origin}
      - {op: find_replace, field: brand, find: ".", replace: ""}
      - {op: append, field: segment, value: "-R"}
  config: {onRowError: skip}
  csv: |
    sku,name,ean,origin,brand,segment
    A,Jar,4.00638E+12,,,
    B,Mug,4.1E+12,,,
    C,Pot,,4.00638E+12,,
    D,Pan,,,4.00638E+12,
    E,Cup,,,,4E+12
    F,Lid,400638133393,,,
  counts: {skipped: 5}
  entities: {F: {ean: "0400638133393"}}
- name: a stated figure is no shortened code
  csv: "sku,name,brand,origin,segment,ean,description\nA,Flora 1.5E+10 CFU,1.5E+10 CFU,>1.0E+12,2.5E+09/g,1E+06-1E+09,Was 4.00638E+12 once\n"
  entities: {A: {name: Flora 1.5E+10 CFU, brand: 1.5E+10 CFU, origin: ">1.0E+12", segment: 2.5E+09/g, ean: 1E+06-1E+09}}
- name: a number in quotes is compared as a number, and a year with a date as text
  config:
    conditionalColumns:
      - {toProperty: segment, conditions: [{conditional: "{price} >= '600'", value: premium}], default: core}
      - {toProperty: origin, conditions: [{conditional: "{launch} >= '2026'", value: new}], default: old}
  csv: "sku;name;price;launch\nA;Sofa;1.299,00;2026-03-30\nB;Mug;7,50;2025-01-31\n"
  entities: {A: {segment: premium, origin: new}, B: {segment: core, origin: old}}
