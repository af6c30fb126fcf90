# What a cell means in an expression, a built condition and a text rule.
- name: a condition reads a number as the file writes it
  config: &premium
    conditionalColumns: [{toProperty: segment, conditions: [{conditional: "{price} >= 600", value: premium}], default: core}]
  csv: "sku;name;price\nA;Sofa;1.299,00\nB;Mug;3,50\n"
  entities: {A: {price: 1299, segment: premium}, B: {segment: core}}
- name: a later row settles the number of an earlier one
  config: *premium
  csv: "sku,name,price\nA,Sofa,1.200\nB,Mug,\"3,50\"\n"
  entities: {A: {price: 1200, segment: premium}, B: {segment: core}}
- name: a spreadsheet's number has a point under any setting
  config: {<<: *premium, source: {decimalSeparator: ","}}
  xlsx: [[sku, name, price], [A, Mug, 1.125], [B, Sofa, "1.125"]]
  entities: {A: {segment: core}, B: {segment: premium}}
- name: a column that is no property follows the stored ones
  config: &doubled {conditionalColumns: [{toProperty: price, default: "{cost} * 2"}]}
  csv: "sku,name,cost,weight\nA,Sofa,1.200,3 kg\nB,Mug,4,\"0,5 kg\"\n"
  entities: {A: {price: 2400}, B: {price: 8}}
- name: so it does after an adapter
  adapter: {}
  config: *doubled
  csv: "sku,name,cost,weight\nA,Sofa,1.200,3 kg\nB,Mug,4,\"0,5 kg\"\n"
  entities: {A: {price: 2400}, B: {price: 8}}
- name: an unreadable cell in arithmetic is its row's error
  config: {<<: *doubled, onRowError: skip}
  csv: "sku,name,cost\nA,Sofa,ask\nB,Mug,€4.50\n"
  issues: [{severity: error, row: 2, mentions: [ask, cost]}]
  entities: {B: {price: 9}}
- name: a column that only an expression reads has no say in the others
  config: {conditionalColumns: [{toProperty: segment, default: "{version} > 2 ? 'new' : 'old'"}]}
  csv: "sku,name,version,price\nA,Jar,\"2,5\",1.125\n"
  entities: {A: {segment: new, price: 1.125}}
- name: an adapter's rules read a column that is no property
  adapter:
    transformRules:
      - {op: copy, field: net, from: Cost}
      - {op: set_value, field: price, value: "{net} * 2", when: "{Pack} > 1000"}
  csv: "sku,name,Cost,Pack\nA,Sofa,1.200,1.500\nB,Mug,\"3,5\",\"2,5\"\n"
  entities: {A: {price: 2400}, B: {price: null}}
- name: a rule reads a column as the rules before it left it
  adapter:
    transformRules:
      - {op: find_replace, field: cost, find: "from "}
      - {op: find_replace, field: pack, find: ",", replace: "."}
      - {op: set_value, field: price, value: "{cost} * 2"}
      - {op: math, field: pack, operation: multiply, value: 8}
      - {op: copy, field: stock, from: pack}
  csv: "sku;name;cost;pack\nA;Sofa;from 1.200;1,250\nB;Mug;from 3,5;0,5\n"
  entities: {A: {price: 2400, stock: 10}, B: {price: 7, stock: 4}}
- name: a text that one definition makes is read by its whole column in the next
  config:
    conditionalColumns:
      - {toProperty: net, default: "{offer}.replace('from ', '')"}
      - {toProperty: price, default: "{net} * 2"}
  csv: "sku,name,offer\nA,Sofa,from 1.200\nB,Mug,\"from 3,5\"\n"
  entities: {A: {price: 2400}, B: {price: 7}}
- name: a number that an earlier definition gave is compared with a cell's number
  config:
    conditionalColumns:
      - {toProperty: gross, default: "{cost} * 2"}
      - {toProperty: active, default: "{gross} === {price}"}
  csv: "sku;name;cost;price\nA;Sofa;600;1.200,00\nB;Mug;2;3,50\n"
  entities: {A: {active: true}, B: {active: false}}
- name: a number that an expression writes out keeps its point
  config:
    source: {decimalSeparator: ","}
    conditionalColumns:
      - {toProperty: price, default: "({cost} * 1.25).toFixed(3)"}
      - {toProperty: weight, default: "{cost} * 1.125 + ' kg'"}
  csv: "sku;name;cost\nA;Jar;1\n"
  entities: {A: {price: 1.25, weight: {value: 1.125}}}
- name: two cells are compared as numbers, measurements or dates
  config:
    conditionalColumns:
      - {toProperty: segment, default: "[{price} > {cost}, {width} > {depth}, {launch} > {ordered}].join()"}
  csv: "sku;name;price;cost;width;depth;launch;ordered\nA;Jar;100;99,5;1,2 m;90 cm;01.04.2026;30.03.2026\nB;Mug;9;10;9 cm;1 m;30.03.2026;01.04.2026\n"
  entities: {A: {segment: "true,true,true"}, B: {segment: "false,false,false"}}
- name: a word for empty is empty to the builder, and no zero
  config:
    source: {emptyValues: [n/a, "#N/A"]}
    conditionalColumns:
      - toProperty: segment
        conditions: [{conditional: "{price} < 5", value: cheap}, {conditional: '{stock} === ""', value: unknown}]
        default: other
  csv: "sku,name,price,stock\nA,Jar,n/a,n/a\nB,Mug,9,#N/A\nC,Pot,9,1\n"
  entities: {A: {segment: unknown}, B: {segment: unknown}, C: {segment: other}}

- name: is yes holds for any word for yes
  config:
    conditionalColumns:
      - {toProperty: segment, conditions: [{conditional: 'isSame({active}, "yes")', value: live}], default: idle}
      - {toProperty: brand, conditions: [{conditional: 'isSame({eco}, "no")', value: plain}], default: green}
      - {toProperty: origin, conditions: [{conditional: 'isSame({active}, "Y") && !isSame({eco}, "Y")', value: a}], default: b}
  csv: "sku,name,active,eco\nA,Jar,Y,nein\nB,Mug,ja,1\nC,Pot,N,\n"
  entities:
    A: {segment: live, brand: plain, origin: a}
    B: {segment: live, brand: green, origin: a}
    C: {segment: idle, brand: green, origin: b}
- name: is yes holds for the adapter's own words
  adapter:
    booleans: {truthy: [x]}
    transformRules: [{op: set_value, field: brand, value: Green, when: 'isSame({eco}, "yes")'}]
  config:
    conditionalColumns:
      - {toProperty: segment, conditions: [{conditional: 'isSame({eco}, "yes") && isSame({active}, "x")', value: eco}]}
  csv: "sku,name,eco,active\nA,Jar,X,ja\nB,Mug,no,ja\n"
  entities: {A: {brand: Green, segment: eco}, B: {brand: null, segment: null}}
- name: a loader's condition sees an option's label
  config:
    conditionalColumns:
      - {toProperty: segment, conditions: [{conditional: &blue 'String({color}).toLowerCase().includes("Blue".toLowerCase())', value: Blue}]}
      - {toProperty: brand, conditions: [{conditional: &america 'isSame({region}, "North America")', value: West}]}
      - {toProperty: origin, conditions: [{conditional: &steel 'isSame({materials}, "steel") && !String({materials}).toLowerCase().startsWith("ny")', value: Mill}]}
  csv: &options "sku,name,color,region,materials\nA,Jar,Navy Blue,na,Oak|Steel\nB,Mug,navy,North America,Steel|Nylon\nC,Pot,Red,Europe,Oak\n"
  entities: &seen
    A: {segment: Blue, brand: West, origin: Mill}
    B: {segment: Blue, brand: West, origin: null}
    C: {segment: null, brand: null, origin: null}
- name: so does an adapter's
  adapter:
    transformRules:
      - {op: set_value, field: segment, value: Blue, when: *blue}
      - {op: set_value, field: brand, value: West, when: *america}
      - {op: set_value, field: origin, value: Mill, when: *steel}
  csv: *options
  entities: *seen
- name: built conditions read numbers, measurements and dates as the file writes them
  config:
    conditionalColumns:
      - {toProperty: segment, conditions: [{conditional: "asNumber({price}) >= 600 && isSame({price}, \"1200\")", value: a}]}
      - {toProperty: brand, conditions: [{conditional: 'asNumber({width}, "cm") > 100', value: a}]}
      - {toProperty: origin, conditions: [{conditional: 'asDate({launch}) > "2026-05-01"', value: a}]}
  csv: "sku;name;price;width;launch\nA;Sofa;1.200;1.200;04/05/2026\nB;Mug;3,50;80,5 mm;30/03/2026\n"
  entities: {A: {price: 1200, segment: a, brand: a, origin: a}, B: {segment: null, brand: null, origin: null}}

- name: text rules leave a spreadsheet's error as it is
  adapter:
    transformRules:
      - {op: prepend, field: brand, value: "By "}
      - {op: slugify, field: brand}
      - {op: truncate, field: brand, length: 3}
      - {op: find_replace, field: brand, find: "#"}
      - {op: regex_replace, field: brand, find: "^#(.*)$", replace: "$1"}
      - {op: regex_replace, field: brand, find: "\\D+", replace: "x"}
  config: {onRowError: skip}
  csv: "sku,name,brand\nA,Jar,#N/A\nB,Mug,Kiln\n"
  issues: [{severity: error, row: 2, mentions: ["#N/A"]}]
  entities: {B: {brand: x}}
- name: a rule that names the error replaces it
  adapter:
    transformRules:
      - {op: find_replace, field: brand, find: "#N/A", replace: Unknown}
      - {op: regex_replace, field: origin, find: "^#.*"}
  csv: "sku,name,brand,origin\nA,Jar,#N/A,#REF!\n"
  entities: {A: {brand: Unknown, origin: null}}
- name: an error goes through a concatenation and a value, and fails a condition
  adapter: {transformRules: [{op: concatenate, field: brand, fields: [name, a]}]}
  config:
    onRowError: skip
    conditionalColumns:
      - {toProperty: origin, default: "'From {b}'"}
      - {toProperty: segment, conditions: [{conditional: "{c} === 'x'", value: x}]}
      - {toProperty: ean, default: "{d} === '#N/A' ? 'none' : {d}"}
      - {toProperty: helper, fromProperty: d, default: unused}
  csv: "sku,name,a,b,c,d\nA,Jar,#N/A,2,3,4\nB,Mug,1,#REF!,3,4\nC,Pot,1,2,#DIV/0!,4\nD,Pan,1,2,3,#N/A\n"
  issues:
    - {severity: error, row: 2, mentions: ["#N/A"]}
    - {severity: error, row: 3, mentions: ["#REF!"]}
    - {severity: error, row: 4, code: expression-failed, mentions: ["#DIV/0!"]}
  entities: {D: {ean: none}}
- name: a refused cell gives no partial text
  adapter:
    valueMappings: {finish: {unchanged: "(keep stored)"}}
    transformRules: [{op: concatenate, field: description, fields: [name, finish]}]
  config: {conditionalColumns: [{toProperty: segment, default: "{name} + ' ' + {color}"}]}
  csv: "sku,name,finish,color\nA,Jar,unchanged,Mauve\nB,Mug,matt,Red\n"
  entities: {A: {description: null, segment: null}, B: {description: Mug matt, segment: Mug red}}
- name: a list is joined only where that was asked for
  adapter: {transformRules: [{op: concatenate, field: brand, fields: [name, a]}]}
  config:
    onRowError: skip
    conditionalColumns:
      - {toProperty: origin, default: "'From {b}' + {c}"}
      - {toProperty: segment, default: "[{d}].flat().join('/') + ' of {materials}'"}
  json: >
    [{"sku": "A", "name": "Jar", "a": ["x", "y"]}, {"sku": "B", "name": "Mug", "b": ["x", "y"]},
     {"sku": "C", "name": "Pot", "c": ["x", "y"]},
     {"sku": "D", "name": "Pan", "a": ["x"], "b": ["x"], "d": ["x", "y"], "materials": ["Oak", "Steel"]}]
  issues: [{row: 1, mentions: [list]}, {row: 2, mentions: [list]}, {row: 3, mentions: [list]}]
  entities: {D: {brand: Pan X, origin: From x, segment: "x/y of oak, steel"}}
- name: an empty factor gives no number, and an empty term counts as 0
  config:
    conditionalColumns:
      - {toProperty: price, default: "(Math.round({cost} * {rate} * 100) / 100).toFixed(2)"}
      - {toProperty: stock, default: "{rate} * (10 - {cost} / 2)"}
      - {toProperty: brand, default: "({cost} || 0) * 2"}
      - {toProperty: origin, default: "{rate} > 1 ? Number({cost}) : 0"}
      - {toProperty: segment, default: none, conditions: [{conditional: "{cost} * 2", value: some}]}
  csv: "sku,name,cost,rate\nA,Jar,4,2\nB,Mug,,2\nC,Pot,0,1\n"
  entities:
    A: {price: 8, stock: 16, brand: "8", origin: "4", segment: some}
    B: {price: null, stock: 20, brand: "0", origin: null, segment: none}
    C: {price: 0, stock: 10, brand: "0", origin: "0", segment: none}

- name: a plus that joins two numbers never gives a stored number, and still joins texts and units
  config:
    onRowError: skip
    conditionalColumns:
      - {toProperty: price, conditions: [{conditional: "{sku} === 'A'", value: "{cost} + {freight}"}], default: "Number({cost}) + Number({freight})"}
      - {toProperty: stock, conditions: [{conditional: "{sku} === 'B'", value: "{cost} + 5"}], default: "{price} + 5"}
      - {toProperty: origin, conditions: [{conditional: "{sku} === 'C'", value: "({cost} + {freight}) * 2"}]}
      - {toProperty: volume, conditions: [{conditional: "{sku} === 'D'", value: "{cost} + {freight} + ' ml'"}]}
      - {toProperty: brand, default: "{cost} + {freight}"}
      - {toProperty: width, default: "{cost} + {unit}"}
      - {toProperty: weight, default: "{cost} + '.' + {freight} + ' kg'"}
  csv: "sku,name,cost,freight,unit\nA,Jar,10,2,mm\nB,Mug,10,2,mm\nC,Pot,10,2,mm\nD,Cup,10,2,mm\nE,Pan,10,2,mm\n"
  ids: [E]
  entities:
    E: {price: 12, stock: 17, brand: "102", width: {value: 10, unit: mm}, weight: {value: 10.2, unit: kg}}
