# Files made of several parts: groups of records, joined exports, and the lines that a report puts between them.
- name: XML products in sibling groups all load
  xml: "<c><kitchen><p><sku>A</sku><name>Jar</name></p><p><sku>C</sku><name>Pot</name></p></kitchen><garden><p><sku>B</sku><name>Hoe</name><price>7</price></p></garden></c>"
  issues: [{code: nested-records, mentions: [c.kitchen.p, c.garden.p]}]
  entities: {A: {}, B: {price: 7}, C: {}}
- name: an XML element with the products' fields is a product
  xml: "<c><product><sku>A</sku><name>Jar</name></product><bundle><sku>B</sku><name>Set</name></bundle><product><sku>C</sku><name>Pot</name></product></c>"
  entities: {A: {}, B: {name: Set}, C: {}}
- name: XML products at several depths all load
  xml: '<c><p sku="A" name="Jar"/><p sku="B" name="Mug"/><more><sale><p sku="C" name="Pot"/></sale></more></c>'
  entities: {A: {}, B: {}, C: {}}
- name: JSON products in several lists, and one by itself, all load
  json: '{"kitchen":[{"sku":"A","name":"Jar"},{"sku":"C","name":"Pot"}],"out":{"garden":[null,{"sku":"B","name":"Hoe"}]},"gift":{"sku":"D","name":"Set"}}'
  issues: [{code: nested-records, mentions: [kitchen, out.garden, gift]}]
  entities: {A: {}, B: {}, C: {}, D: {}}
- name: a list with some of the products' fields fails
  json: '{"products":[{"sku":"A","name":"Jar","price":4}],"sets":[{"sku":"B","name":"Set","parts":2}]}'
  fails: PARSING_CSV
  issues: [{code: several-lists, mentions: [products, sets]}]
- name: withdrawn products are not loaded with the others
  xml: '<c><new><p sku="A" name="Jar"/><p sku="B" name="Mug"/></new><deleted><p sku="C" name="Pot"/></deleted></c>'
  fails: PARSING_CSV
  issues: [{code: several-lists, mentions: [c.deleted.p]}]
- name: two lists of ids and names alone cannot be told apart
  config: &by_id {federatedMappings: {federatedId: id}}
  json: '{"brands":[{"id":"1","name":"Kiln"},{"id":"2","name":"Forge"}],"products":[{"id":"A","name":"Jar"}]}'
  fails: PARSING_CSV
  issues: [{code: several-lists}]
- name: a Yandex feed's shop, currencies, categories and gifts are no products
  config: *by_id
  xml: |
    <yml_catalog><shop><name>Shop</name><currencies><currency id="RUR" rate="1"/></currencies>
    <categories><category id="1">Kitchen</category><category id="2" parentId="1">Jars</category></categories>
    <offers><offer id="A"><name>Jar</name><price>4</price></offer><offer id="B"><name>Mug</name><price>5</price></offer></offers>
    <gifts><gift id="9"><name>Pen</name></gift></gifts></shop></yml_catalog>
  entities: {A: {}, B: {}}
- name: categories are no products though both are called item
  config: *by_id
  xml: '<c><categories><item id="1" name="Kitchen"/><item id="2" name="Garden"/></categories><products><item id="A" name="Jar" price="4"/></products></c>'
  entities: {A: {}}
- name: JSON categories and brands are no products
  config: *by_id
  json: '{"categories":[{"id":1,"name":"Kitchen","description":"x"}],"brands":[{"id":2,"name":"Kiln"}],"products":[{"id":"A","name":"Jar","description":"y","price":4}]}'
  entities: {A: {}}
- name: variants and references stay out of the rows
  xml: '<c><top><p sku="A"/></top><p sku="A" name="Jar"><p sku="A-1" name="Small"/><p sku="A-2" name="Tall"/></p><p sku="B" name="Mug"/></c>'
  entities: {A: {}, B: {}}
- name: a second header that names more columns fails
  csv: "sku,name,brand\nA,Jar,K\nB,Mug,K\nsku,name,brand,origin\nC,Pot,L,DE\n"
  fails: PARSING_CSV
  issues: [{code: other-columns, row: 4}]
- name: so it does in a workbook, below a title
  xlsx: [[Spring], [sku, name, Lager 1], [A, Jar, 4], [], [Autumn], [name, sku, price, stock], [Pot, C, 5, 1]]
  fails: PARSING_CSV
  issues: [{code: other-columns, row: 6}]
- name: and where the first header names only the id
  csv: "sku,Titel,Preis\nA,Jar,4\nsku,name,price\nC,Pot,5\n"
  fails: PARSING_CSV
  issues: [{code: other-columns, row: 3}]
- name: a second header with an unknown column more fails under any onRowError
  config: {onRowError: skip}
  csv: "sku,name\nA,Jar\nsku,name,shelf\nC,Pot,7\n"
  fails: PARSING_CSV
  issues: [{code: other-columns, row: 3}]
- name: a header of two rows is no joined file
  csv: "SKU,Name,Sales,\nsku,name,price,stock\nA,Jar,4,1\n"
  entities: {A: {price: 4}}
- name: nor are titles, a summary and a legend above the header
  csv: "Price list,Spring\nBrand,Stock\nKiln,40\nsku,our number\nname,as on the box\nsku,name,price\nA,Jar,4\n"
  entities: {A: {price: 4}}
- name: nor is a title that gives the list's own id
  config: *by_id
  csv: "ID,4711\nPrinted,30.03.2026\nid,name,price\nA,Jar,4\n"
  entities: {A: {price: 4}}
- name: headerRow chooses the second table
  config: {source: {headerRow: 3}}
  csv: "sku,name\nA,Jar\nsku,name,brand\nC,Pot,L\n"
  entities: {C: {brand: L}}
- name: a lost cell shows where only the rows end in a separator
  csv: "sku;name;brand;origin\nA;Jar;K;DE;\nB;Mug;FR;\nC;Pot;L;IT;\n"
  fails: PARSING_CSV
  issueCount: 1
  issues: [{code: lost-cell, row: 3}]
- name: such rows load with an empty last cell, a heading or no last separator
  csv: "sku;name;brand;origin\nKitchen;;;\nA;Jar;K;DE;\nB;Mug;K;;\nC;Pot;L;IT;\nD;Pan;L;IT"
  entities: {A: {}, B: {brand: K, origin: null}, C: {}, D: {origin: IT}}
- name: one stray separator says nothing about the other rows
  csv: "sku;name;brand\nA;Jar;K;\nB;Mug;\nC;Pot;L\n"
  entities: {A: {}, B: {brand: null}, C: {}}
- name: the header again, quoted and after a byte order mark
  csv: "\uFEFF\"sku\",\"name\",\"brand\"\r\n\"A\",\"Jar\",\"K\"\r\n\uFEFF\"sku\",\"name\",\"brand\"\r\n\"C\",\"Pot\",\"L\"\r\n"
  entities: {A: {}, C: {}}
- name: a quoted id after a byte order mark
  csv: "sku,name\nA,Jar\n\uFEFF\"C,1\",Pot\n"
  entities: {A: {}, "C,1": {name: Pot}}
- name: a pivot table's totals in several languages
  csv: "sku;name;price\nA;Jar;4\nB;Mug;5\nGesamtergebnis;;9\n총계;;9\n총합계;;9\nCelkový součet;;9\nVégösszeg;;9\nHovedtotal;;9\n總計;;9\nALT TOPLAM;;9\nΓενικό Άθροισμα;;9\n"
  entities: {A: {}, B: {}}
- name: subtotals that end in the word for total
  csv: "brand;sku;name;price\nKiln;A;Jar;4\nKiln;B;Mug;5\nKiln Ergebnis;;;9\nForge;C;Hoe;7\nForge Total;;;7\n"
  counts: {skipped: 0}
  entities: {A: {}, B: {}, C: {}}
- name: a product's name may end in Total
  config: {federatedMappings: {federatedId: name}}
  csv: "name,price\nBrush,4\nColgate Total,3\n"
  entities: {Brush: {}, Colgate Total: {price: 3}}
- name: spreadsheet errors in Turkish, Hungarian and Czech are no text
  config: {onRowError: skip}
  csv: "sku,name,brand\nA,Jar,#YOK\nB,Mug,#DEĞER!\nC,Pot,#HIÁNYZIK\nD,Pan,#NENÍ_K_DISPOZICI\nE,Hoe,#SALE!\n"
  entities: {E: {}}
- name: a product that costs what the one above does is no total
  csv: "sku,name,price\nSPR 001,Dress,39\nSUM 001,Summer dress,39\n"
  entities: {SPR 001: {}, SUM 001: {price: 39}}
- name: a footnote with a comma, and no line end
  csv: "sku,name,price\nA,Jar,4\nB,Mug,5\nAll prices net, subject to change"
  issues: [{code: total-row, mentions: ["All prices net, subject to change"]}]
  entities: {A: {}, B: {}}
- name: short rows whose ids have spaces are products
  csv: "sku,name,price\nA,Jar,4\nOak table 120,solid table\nOak table 140, Wide table\n"
  entities: {A: {}, Oak table 120: {}, Oak table 140: {}}
- name: so is a row like a sentence where ids are phrases
  csv: "sku,name,price\nSmall oak table, side table, 4\nBig oak table, dining table\n"
  entities: {Big oak table: {}, Small oak table: {}}
- name: a page footer is no product, but a product may have its name
  csv: "sku;name;price\nA;Jar;4\nPrinted 30.03.2026;Page 1 of 2;\nB;Page 1 of 2;\n;Seite 2 von 2;30.03.2026\n"
  entities: {A: {}, B: {}}
