# Sheets and headers as suppliers lay them out.
- name: a cover sheet comes first
  xlsx: {Welcome: [[Price list 2027], [Valid from, January]], Prices: [[sku, name, price], [A, Jar, 4]]}
  entities: {A: {price: 4}}
- name: one sheet for each category
  config: {source: {sheet: "*"}, federatedMappings: {segment: Sheet}}
  xlsx: {Kitchen: [[sku, name, price], [A, Jar, 4]], Garden: [[Garden tools], [Name, SKU], [Hoe, B]], Terms: [[Payment, 30 days]]}
  entities: {A: {segment: Kitchen, price: 4}, B: {segment: Garden, name: Hoe}}
- name: a column that a sheet lacks clears nothing
  config: {source: {sheet: [Garden, kitchen]}}
  before: ["sku,name,price\nB,Hoe,7\n"]
  xlsx: {Kitchen: [[sku, name, price], [A, Jar, 4]], Garden: [[sku, name], [B, Hoe]], Old: [[sku, name], [C, Cup]]}
  entities: {A: {price: 4}, B: {price: 7}}
- name: a listed sheet that is gone fails the load
  config: {source: {sheet: [Kitchen, Garden]}}
  xlsx: {Kitchen: [[sku, name], [A, Jar]]}
  fails: PARSING_CSV
  issues: [{code: missing-sheet, mentions: [Garden]}]
- name: an error names its sheet and the row that the sheet shows
  config: {source: {sheet: "*"}, onRowError: skip}
  xlsx: {Kitchen: [[sku, name, price], [A, Jar, 4]], Garden: [[Tools], [sku, name, price], [B, Hoe, ask], [C, Rake, 5]]}
  entities: {A: {}, C: {}}
  issues: [{severity: error, row: 3, sheet: Garden, mentions: ['Row 3 of "Garden"']}]
- name: an id on two sheets names both
  config: {source: {sheet: "*"}}
  xlsx: {Kitchen: [[sku, name], [A, Jar]], Garden: [[sku, name], [B, Rake], [A, Hoe]]}
  fails: VALIDATING_DATA
  issues: [{code: duplicate-id, row: 2, mentions: ['rows 2 of "Kitchen" and 3 of "Garden"']}]
- name: each sheet has its own total
  config: {source: {sheet: "*"}}
  xlsx:
    Kitchen: [[sku, name, price], [A, Jar, 4], [B, Mug, 5]]
    Garden: [[sku, name, price], [C, Hoe, 7], [D, Rake, 8], [Total, Garden tools, 15]]
  entities: {A: {}, B: {}, C: {}, D: {}}
  issues: [{code: total-row, mentions: ['4 of "Garden"']}]
- name: a sheet with another name for its id is not passed over in silence
  config: {source: {sheet: "*"}}
  xlsx: {Kitchen: [[sku, name, price], [A, Jar, 4]], Garden: [[item, name, price], [B, Hoe, 7]]}
  entities: {A: {}}
  issues: [{code: doubtful-sheet, mentions: [Garden]}]
- name: each sheet has its own units
  config: {source: {sheet: "*"}}
  xlsx:
    Kitchen: [[sku, name, weight], [null, null, "[g]"], [A, Jar, 750]]
    Garden: [[sku, name, weight], [null, null, kg], [B, Hoe, 2]]
  entities: {A: {weight: {value: 0.75}}, B: {weight: {value: 2}}}
- name: a sheet does not borrow another's unit
  config: {source: {sheet: "*"}}
  xlsx: {Kitchen: [[sku, name, weight], [null, null, "[g]"], [A, Jar, 750]], Garden: [[sku, name, weight], [B, Hoe, 2]]}
  fails: PARSING_CSV
  issues: [{mentions: [Garden, weight, units]}]
- name: sheets without a header
  config: {source: {sheet: "*", headerRow: 0}, federatedMappings: {federatedId: Column 1, name: Column 2}}
  xlsx: {Terms: [[Payment, 30 days]], Kitchen: [[A, Jar, 4], [B, Mug, 5]], Garden: [[C, Hoe, 7]]}
  entities: {A: {name: Jar}, B: {}, C: {name: Hoe}}
- name: a header of two rows
  config: {federatedMappings: {price: Price Net}}
  xlsx:
    - [{value: sku, merge: [1, 0]}, {value: name, merge: [1, 0]}, {value: Price, merge: [0, 1]}]
    - [null, null, Net, Gross]
    - [A, Jar, 4, 4.76]
  entities: {A: {price: 4}}
- name: the same header saved as CSV
  config: {federatedMappings: {price: Price Gross}}
  csv: "sku,name,Price,,stock\n,,Net,Gross,\nA,Jar,4,4.76,3\n"
  entities: {A: {price: 4.76, stock: 3}}
- name: groups above a full row of names
  config: {federatedMappings: {price: Price Net, weight: Weight (g) Net}}
  csv: ",,Price,,Weight (g),,\nsku,name,Net,Gross,Net,Gross,stock\nA,Jar,4,4.76,750,800,3\n"
  entities: {A: {price: 4, weight: {value: 0.75}, stock: 3}}
- name: a loader that maps the lower names alone goes on reading them
  config: {federatedMappings: {price: Net}}
  csv: "Article,,Price,\nsku,name,Net,Gross\nA,Jar,4,4.76\n"
  entities: {A: {price: 4, name: Jar}}
- name: headerRow may name either row
  config: {source: {headerRow: 3}, federatedMappings: {price: Price Net}}
  csv: "Prices\nsku,name,Price,\n,,Net,Gross\nA,Jar,4,4.76\n"
  entities: {A: {price: 4}}
- name: a first product without its id is no second header row
  config: {onRowError: skip}
  csv: "sku,name,price\n,Jar,4\nB,Mug,5\n"
  entities: {B: {}}
  issues: [{severity: error, row: 2}]
- name: a row of units under the header
  csv: "sku;name;weight;width\n;;[g];[cm]\nA;Jar;750;12\n"
  entities: {A: {weight: {value: 0.75}, width: {value: 120}}}
  issues: [{code: unit-row, mentions: [Row 2, weight, cm]}]
- name: bare units with a caption, through an adapter
  adapter: {}
  csv: "sku,name,stock,weight,width\nUnit,,pcs,g,(cm)\nA,Jar,3,750,12\nB,Mug,1,2 kg,8\n"
  entities: {A: {stock: 3, weight: {value: 0.75}, width: {value: 120}}, B: {weight: {value: 2}}}
- name: a currency in the row of units counts like one in the header
  setup: {entityTypes: [{path: "item:product", properties: [{slug: price, label: Price, type: number, currency: EUR}]}]}
  csv: "sku,name,price\n,,USD\nA,Jar,4\n"
  fails: TRANSFORMING_DATA
- name: a product of size M is no row of units
  csv: "sku,name,segment,price\nA,Tee,M,\nB,Tee,L,4\n"
  entities: {A: {segment: M}, B: {}}
- name: a title, two header rows and units, again on each page
  config: {federatedMappings: {weight: Weight Net}}
  csv: |
    Price list,,,
    sku,name,Weight,
    ,,Net,Gross
    ,,g,g
    A,Jar,750,800
    sku,name,Weight,
    ,,Net,Gross
    ,,g,g
    B,Mug,300,320
  entities: {A: {weight: {value: 0.75}}, B: {weight: {value: 0.3}}}
- name: other units further down fail the load
  csv: "sku,name,weight\n,,[g]\nA,Jar,750\n,,[kg]\nB,Hoe,2\n"
  fails: PARSING_CSV
  issues: [{row: 4, mentions: [units]}]
- name: no header
  config: {source: {headerRow: 0}, federatedMappings: {federatedId: Column 1, name: Column 2, price: Column 3}}
  csv: "A;Jar;4\nB;Mug;5\n"
  entities: {A: {price: 4}, B: {name: Mug}}
- name: a file without a header is offered the setting
  csv: "A;Jar;4\nB;Mug;5\n"
  fails: PARSING_CSV
  issues: [{code: no-header, mentions: [headerRow]}]
- name: headings become a column
  config: {source: {headings: segment}}
  csv: "sku,name,price\nA-0,Tag,1\nKitchen,,\nA-1,Jar,4\nA-2,,\nA-3,Mug,5\nTotal,,9\n,T-SHIRTS,\nPage 1 of 2\nC-1,Tee,7\n"
  entities: {A-0: {segment: null}, A-1: {segment: Kitchen}, A-3: {segment: Kitchen}, C-1: {segment: T-SHIRTS}}
- name: each heading stands above the header again
  config: {source: {headings: segment}}
  csv: "Kitchen,,\nsku,name,price\nA,Jar,4\n\nGarden,,\nsku,name,price\nC,Hoe,7\n"
  entities: {A: {segment: Kitchen}, C: {segment: Garden}}
- name: a title is no heading, nor is it on the next page
  config: {source: {headings: segment}}
  csv: "Acme prices,,\nsku,name,price\nA,Jar,4\nGarden,,\nB,Hoe,7\nAcme prices,,\nsku,name,price\nC,Rake,7\n"
  entities: {A: {segment: null}, B: {segment: Garden}, C: {segment: Garden}}
- name: cells are filled down when asked
  config: {source: {fillDown: [name, brand]}}
  csv: "sku,name,brand,price\nT-S,Tee,Loom,9\nT-M,,,10\nT-L,,Own,\nT-XL,,,\nC-1,Cap,,4\nC-2,,,5\n"
  some: {T-M: {name: Tee, brand: Loom, price: 10}, T-L: {brand: Own}, T-XL: {brand: Loom}, C-1: {brand: null}, C-2: {name: Cap, brand: null}}
- name: a parent may stand alone in its row
  config: {source: {fillDown: [name]}}
  csv: "name,sku,price\nTee,,\n,T-S,9\nCap,,\n,C-1,4\n"
  entities: {T-S: {name: Tee}, C-1: {name: Cap}}
- name: a parent with a stray delimiter hands nothing down
  config: {source: {fillDown: [name, brand]}, onRowError: skip}
  csv: "sku,name,brand,price\nT-S,Tee, red,Loom,9\nT-M,,,10\nC-1,Cap,Top,4\nC-2,,,4\n"
  entities: {C-1: {}, C-2: {brand: Top}}
  issues: [{severity: error, row: 3, mentions: [row 2]}]
- name: a column to fill down must be there
  config: {source: {fillDown: [name, brands]}}
  csv: "sku,name,brand\nA,Tee,Loom\n"
  fails: PARSING_CSV
  issues: [{code: missing-fill-column, mentions: [brands, Did you mean]}]
- name: nothing is carried past a heading or to the next sheet
  config: {source: {sheet: "*", headings: segment, fillDown: [brand]}, federatedMappings: {origin: Sheet}}
  xlsx:
    Men: [[sku, name, brand], [Tops], [T-1, Tee, Loom], [T-2, Tee], [Hats], [H-1, Cap], [H-2, Hat, Top]]
    Women: [[sku, name, brand], [W-1, Skirt]]
  entities:
    T-1: {}
    T-2: {brand: Loom, segment: Tops, origin: Men}
    H-1: {brand: null, segment: Hats}
    H-2: {}
    W-1: {brand: null, segment: null, origin: Women}
- name: a link gives its address
  xlsx: [[sku, name, link], [A, {value: Jar, link: "https://example.com/jar"}, {value: Photo, link: "https://example.com/a.jpg"}], [B, Mug, "https://example.com/b"]]
  entities: {A: {name: Jar, link: "https://example.com/a.jpg"}, B: {link: "https://example.com/b"}}
- name: one cell gives both a name and an address
  adapter: {}
  config: {federatedMappings: {link: name}}
  xlsx: [[sku, name], [A, {value: "glass  jar", link: "https://example.com/Jar?a=1&b=2#top"}]]
  entities: {A: {name: Glass Jar, link: "https://example.com/Jar?a=1&b=2#top"}}
- name: rules work on a link's address
  adapter: {columnMappings: {Photo: link}, transformRules: [{op: find_replace, field: link, find: small, replace: large}]}
  xlsx: [[sku, name, Photo], [A, Jar, {value: Open, link: "https://example.com/small.jpg"}]]
  entities: {A: {link: "https://example.com/large.jpg"}}
- name: a rule's own value takes a link's place
  config: {conditionalColumns: [{toProperty: link, default: "https://example.com/none"}]}
  xlsx: [[sku, name, link], [A, Jar, {value: Photo, link: "https://example.com/a.jpg"}]]
  entities: {A: {link: "https://example.com/none"}}
- name: HYPERLINK formulas
  xlsx:
    - [sku, name, link]
    - [A, {value: Jar, formula: '=HYPERLINK("https://example.com/jar","Jar")'}, {value: Photo, formula: '=HYPERLINK("https://example.com/a.jpg","Photo")'}]
    - [B, {value: 0, formula: '=HYPERLINK("https://example.com/mug","Mug")'}, {value: Photo, formula: '=HYPERLINK("https://example.com/"&A3&".jpg","Photo")'}]
  entities: {A: {name: Jar, link: "https://example.com/a.jpg"}, B: {name: Mug, link: "https://example.com/B.jpg"}}
- name: an HTML table saved as a spreadsheet
  xml: "<html><body><table><tr><th>sku</th><th>name</th><th>price</th></tr><tr><td>007</td><td>Salt &amp; Pepper<td>4.50</tr></table></body></html>"
  entities: {"007": {name: Salt & Pepper, price: 4.5}}
- name: Excel 2003 XML with a gap
  xml: |
    <?xml version="1.0"?>
    <Workbook xmlns="urn:schemas-microsoft-com:office:spreadsheet" xmlns:ss="urn:schemas-microsoft-com:office:spreadsheet">
    <Worksheet ss:Name="Prices"><Table>
    <Row><Cell><Data ss:Type="String">sku</Data></Cell><Cell><Data ss:Type="String">name</Data></Cell><Cell><Data ss:Type="String">stock</Data></Cell><Cell><Data ss:Type="String">price</Data></Cell></Row>
    <Row><Cell><Data ss:Type="String">A</Data></Cell><Cell><Data ss:Type="String">Jar</Data></Cell><Cell ss:Index="4"><Data ss:Type="Number">4.5</Data></Cell></Row>
    </Table></Worksheet></Workbook>
  entities: {A: {price: 4.5, stock: null}}
