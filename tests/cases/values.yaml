# Values of each property type, through a whole load.
- name: numbers in many spellings
  csv: "sku;name;price\nA;a;1,234.56\nB;b;1'250.00\nC;c;-3\nD;d;$29.99\nE;e;12 %\nF;f;-0\nG;g;+.5\nH;h;007\n"
  entities:
    {A: {price: 1234.56}, B: {price: 1250}, C: {price: -3}, D: {price: 29.99}, E: {price: 12}, F: {price: 0}, G: {price: 0.5}, H: {price: 7}}
- name: words and ranges are not numbers
  config: {onRowError: skip}
  csv: "sku;name;price\nA;a;NaN\nB;b;Infinity\nC;c;TRUE\nD;d;10-12\nE;e;12 pcs\nF;f;1e999\nG;g;1.2.3\nH;h;-\nI;i;0x10\nJ;j;12 PCS\nK;k;1\n"
  counts: {created: 1, skipped: 10}
- name: a point is a grouping mark beside another column's decimal commas
  csv: "sku;name;price;weight\nA;a;1.250;2 kg\nB;b;3;0,5 kg\n"
  entities: {A: {price: 1250}, B: {price: 3}}
- name: a column that is not stored says nothing about the decimal mark
  csv: "sku|name|price|shelf|brand\nA|a|1.250|0,5|0,5\n"
  entities: {A: {price: 1.25}}
- name: evidence for both notations leaves only the doubtful cells in error
  config: {onRowError: skip}
  csv: "sku;name;price;launch\nA;a;7,5;23/05/2026\nB;b;7.5;05/23/2026\nC;c;2,400;\nD;d;;04/05/2026\nE;e;;05/05/2026\n"
  issues: [{row: 4, mentions: [decimalSeparator]}, {row: 5, mentions: [dateOrder]}]
  entities: {A: {price: 7.5}, B: {price: 7.5}, E: {launch: "2026-05-05"}}
- name: a cell against a setting names the setting
  config: {source: {decimalSeparator: ".", dateOrder: MDY}}
  csv: "sku;name;price;launch\nA;a;7,5;23/05/2026\n"
  fails: TRANSFORMING_DATA
  issues: [{row: 2, mentions: [decimalSeparator]}, {row: 2, mentions: [dateOrder]}]
- name: a stated currency picks its amount
  config: {onRowError: skip, source: {currency: USD}}
  csv: "sku;name;price;stock\nA;a;680.51 EUR,768.34 USD;3\nB;b;5 EUR;1\nC;c;$4;1\n"
  issues: [{severity: error, row: 3, mentions: [USD]}]
  entities: {A: {price: 768.34, stock: 3}, C: {price: 4}}
- name: dates with short years, dots and times
  csv: "sku;name;launch\nA;a;04.05.68\nB;b;04.05.69\nC;c;30 March 2026\nD;d;2026/03/30 23:59\nE;e;03-30-2026\nF;f;2024.02.29\n"
  entities:
    A: {launch: "2068-05-04"}
    B: {launch: "1969-05-04"}
    C: &day {launch: "2026-03-30"}
    D: *day
    E: *day
    F: {launch: "2024-02-29"}
- name: measurements convert and round
  csv: "sku;name;width;weight;volume\nA;a;15.7 in;5.5 lbs;1,5 Liter\nB;b;123.4 INCH;1234.5678 g;0,75 l\nC;c;3/4 in;;\nD;d;26\";;\n"
  entities:
    A: {width: {value: 399, unit: mm}, weight: {value: 2.49, unit: kg}, volume: {value: 1500, unit: ml}}
    B: {width: {value: 3134}, weight: {value: 1.2345678}, volume: {value: 750}}
    C: {width: {value: 19.1}}
    D: {width: {value: 660}}
- name: a bare number takes the setting's unit, else the header's, else its column's
  config: {federatedMappings: {weight: Weight (g), width: Width (cm)}, source: {units: {Width (cm): m}}}
  csv: "sku,name,Weight (g),Width (cm),volume\nA,a,500,2,0.33\nB,b,2 kg,2 cm,1 l\n"
  entities: {A: {weight: {value: 0.5}, width: {value: 2000}, volume: {value: 330}}, B: {weight: {value: 2}, width: {value: 20}}}
- name: precision rounds half up, and lists split
  setup:
    entityTypes:
      - path: item:part
        label: Part
        properties:
          - {slug: cost, label: Cost, type: number, precision: 2}
          - {slug: depth, label: Depth, type: measurement, unit: mm, precision: 1}
          - {slug: images, label: Images, type: list}
  config: {federatedMappings: {typePath: "item:part"}}
  csv: "sku\tname\tcost\tdepth\timages\nA\ta\t1.005\t15.7 in\ta,1.png | b.png\nB\tb\t-2.675\t1.25 mm\tTRUE\nC\tc\t-0.001\t\tS, M,, L\n"
  entities:
    A: {cost: 1.01, depth: {value: 398.8}, images: ["a,1.png", b.png]}
    B: {cost: -2.68, depth: {value: 1.3}, images: ["TRUE"]}
    C: {cost: 0, images: [S, M, L]}
- name: an option is its key, else a label, else a key in another case
  setup:
    optionSets:
      - slug: grade
        name: Grade
        options: [{key: a, label: B}, {key: b, label: Best}, {key: "yes", label: "True"}, {key: z, label: Old, archived: true}]
    entityTypes:
      - {path: "item:egg", label: Egg, properties: [{slug: grade, label: Grade, type: single_select, optionSet: grade}]}
  config: {federatedMappings: {typePath: "item:egg"}}
  csv: "sku,name,grade\n1,a,b\n2,a,B\n3,a,A\n4,a,TRUE\n5,a,Old\n"
  issues: [{severity: warning, row: 6, mentions: [Old]}]
  entities: {"1": {grade: b}, "2": {grade: a}, "3": {grade: a}, "4": {grade: "yes"}, "5": {grade: null}}
- name: placeholders are empty except in text
  config: {source: {emptyValues: [n/a]}, propertiesToRemove: [sku]}
  csv: "sku,name,brand,price,active,launch,width,color,materials\nn/a,N/A,n/a,N/A,n/a,n/a,n/a,n/a,n/a\n"
  issueCount: 0
  entities: {n/a: {name: N/A, brand: n/a, price: null, active: null, color: null, materials: null}}
- name: typed spreadsheet cells go into text and booleans
  config: {source: {units: {width: mm}}}
  xlsx: [[sku, name, ean, brand, active, launch, width], [1, 2.5, 4006381333931, true, 1, 46111, 12]]
  entities: {"1": {name: "2.5", ean: "4006381333931", active: true, launch: "2026-03-30", width: {value: 12}}}
- name: each row is rounded to its own type's precision
  setup:
    entityTypes:
      - {path: "item:bolt", label: Bolt, properties: [{slug: cost, label: Cost, type: number, precision: 0}]}
      - {path: "item:nut", label: Nut, properties: [{slug: cost, label: Cost, type: number, precision: 2}]}
      - {path: "item:pin", label: Pin, properties: [{slug: cost, label: Cost, type: number}]}
  config: {federatedMappings: {typePath: kind}}
  csv: "sku,name,kind,cost\nA,a,item:bolt,1.4951\nB,b,item:nut,1.4951\nC,c,item:pin,1.4951\n"
  entities: {A: {cost: 1}, B: {cost: 1.5}, C: {cost: 1.4951}}
- name: a list in JSON's notation keeps the separators in its members
  setup:
    entityTypes: [{path: "item:product", properties: [{slug: tags, type: list}]}]
  csv: |
    sku,name,tags
    A,Jar,"[""S|M"", "" a;b "", """"]"
    B,Mug,"[""S"", 5"
  entities: {A: {tags: ["S|M", "a;b"]}, B: {tags: ['["S"', "5"]}}
