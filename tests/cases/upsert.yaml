# What a load does to stored entities.
- name: ids are text, compared exactly
  config: {idPrefix: "k:"}
  before: ["sku,name\n1e5,a\n100000,b\nab,c\n"]
  csv: "sku,name\n1e5,a\nab,c\n1E5,d\n\" 100000 \",b\nAB,e\nk:ab,f\n"
  counts: {created: 3, updated: 0, unchanged: 3}
  some: {"k:1e5": {name: a}, "k:1E5": {name: d}, "k:k:ab": {name: f}}
- name: another spelling of every value changes nothing
  before: ["sku,name,price,active,launch,width,color,materials\nA,Café,1250.5,true,2026-03-30,400 mm,navy,oak|steel\n"]
  csv: "materials;Color;width;launch;active;price;name;sku\nOak, Steel;navy blue;0,4 m;30.03.26;JA;1.250,50;Cafe\u0301;A\n"
  counts: {updated: 0, unchanged: 1}
- name: empty cells clear every type, but never the name
  before: [&full "sku,name,price,active,launch,width,color,materials,link\nA,Jar,4,no,2026-03-30,4 mm,red,oak,http://a.example\n"]
  csv: &blank "sku,name,price,active,launch,width,color,materials,link\nA,,,,,,,|,\n"
  counts: {updated: 1}
  entities: {A: {name: Jar, price: null, active: null, launch: null, width: null, color: null, materials: null, link: null}}
- name: empty cells keep every type when asked
  config: {emptyCells: keep}
  before: [*full]
  csv: *blank
  counts: {unchanged: 1}
- name: refused cells of every type keep what is stored
  config: {onRowError: skipCell}
  before: [*full]
  csv: "sku,price,active,launch,width,color,materials,link\nA,NaN,maybe,2026-02-30,4 kg,pink,tin|lead,ftp://a.example\n"
  counts: {unchanged: 1, skipped: 0}
- name: a list is replaced by its known members, and their order counts
  before: ["sku,name,materials\nA,a,Oak|Steel\nB,b,Oak|Steel\n"]
  csv: "sku,materials\nA,Steel|Oak\nB,Tin|Nylon\n"
  counts: {updated: 2}
  issues: [{severity: warning, row: 3, mentions: [Tin]}]
  entities: {A: {materials: [steel, oak]}, B: {materials: [nylon]}}
- name: text that looks like the stored form stays text through an update
  before: ["sku,name,brand,description,origin\n\"A\"\"\\\",a,null,\"x,\n\"\"brand\"\":null,\n}\",Peru\n"]
  csv: "sku,origin,segment\n\"A\"\"\\\",,\"\\u0041\x01\t\u2028😀\\\"\n"
  counts: {updated: 1}
  entities:
    "A\"\\": {brand: "null", description: "x,\n\"brand\":null,\n}", origin: null, segment: "\\u0041\x01\t\u2028😀\\"}
- name: a failed load writes none of its good rows
  before: ["sku,name,price\nA,Jar,4\n"]
  csv: "sku,name,price\nA,Jar,5\nB,Mug,6\nC,,7\n"
  fails: VALIDATING_DATA
  entities: {A: {price: 4}}
- name: a missing JSON key leaves a value alone, and a null clears it
  before: ["sku,name,price,brand\nA,a,4,Kiln\nB,b,5,Kiln\n"]
  json: '[{"sku": "A", "price": null}, {"sku": "B", "brand": "Forge"}]'
  entities: {A: {price: null, brand: Kiln}, B: {price: 5, brand: Forge}}
- name: slugs may be the words that a record uses for itself
  setup:
    entityTypes:
      - path: item:odd
        label: Odd
        properties: [{slug: id, type: string}, {slug: type, type: string}, {slug: row, type: number}, {slug: index, type: list}]
  config: {duplicates: merge, federatedMappings: {typePath: "item:odd"}}
  before: ["sku,name,id,type,row,index\nA,a,1,x,1,p\n"]
  csv: "sku,id,type,row,index\nA,2,,2,q\nA,,y,,r\n"
  entities: {A: {id: "2", type: "y", row: 2, index: [q, r]}}
