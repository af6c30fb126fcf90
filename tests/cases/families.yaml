# Families and their options.
- name: lists are joined and a row without an option id is the family alone
  setup: &styles
    entityTypes:
      - path: item:product:style
        properties:
          - {slug: maker, type: string, level: family}
          - {slug: tags, type: list, level: family}
      - {path: "item:product:style:kids"}
  config: &family
    federatedMappings: {federatedId: null, typePath: "item:product:style", itemFamilyFederatedId: style, itemOptionFederatedId: sku}
  csv: "style,name,tags,sku,optionName,price\nT,,a|b,T1,Red,1\nT,Tee,c|a,,,2\n"
  issues: [{severity: warning, row: 3, mentions: [price]}]
  entities: {T: {name: Tee, tags: [a, b, c], price: null}, T1: {parent: T, price: 1, tags: null}}
- name: a conflict skips the rows that disagree, and leaves no orphan
  setup: *styles
  config: {<<: *family, onRowError: skip}
  csv: "style,name,maker,sku,optionName\nT,Tee,Loom,T1,Red\nT,Tee,Mill,T2,Blue\nT,,,T3,Green\nC,Cap,,C1,Red\n"
  counts: {created: 2, skipped: 3}
  issues: [{code: family-conflict, mentions: [maker, "2", "3"]}]
  entities: {C: {}, C1: {}}
- name: a losing row gives its family's values, and all ids take the prefix
  setup: *styles
  config: {<<: *family, duplicates: last, idPrefix: x-}
  csv: "style,name,maker,sku,optionName\nT,Tee,Loom,T1,Red\nT,,,T1,Rose\n"
  entities: {x-T: {name: Tee, maker: Loom}, x-T1: {name: Rose, parent: x-T}}
- name: a skipped row gives its family its values
  setup: *styles
  config: {<<: *family, onRowError: skip}
  csv: "style,name,maker,sku,optionName\nT,Tee,Loom,T1,\nT,Tee,,T2,Blue\n"
  entities: {T: {maker: Loom}, T2: {}}
- name: an option moves to another family, and a family's empty cells clear
  setup: *styles
  config: *family
  before: ["style,name,maker,sku,optionName\nT,Tee,Loom,T1,Red\nC,Cap,Mill,,\n"]
  csv: "style,maker,sku\nC,,T1\n"
  counts: {updated: 2}
  entities: {C: {name: Cap, maker: null}, T: {maker: Loom}, T1: {name: Red, parent: C}}
- name: nothing is both a family and an option
  setup: *styles
  config: {<<: *family, onRowError: skip}
  before: ["style,name,sku,optionName\nT,Tee,T1,Red\nU,Top,U1,Red\nV,Vest,,\n"]
  csv: "style,name,sku,optionName\nC,Cap,T,Tee\nU1,Red,X,Small\nS,Sock,S,Sock\nW,Wear,V,Vest\n"
  counts: {skipped: 3}
  issues: [{row: 2, code: type-clash}, {row: 3, code: type-clash}, {row: 4, code: duplicate-id}]
  entities: {T: {parent: null}, T1: {}, U: {}, U1: {}, V: {parent: W}, W: {}}
- name: a flat row updates an option, and its family keeps the family's values
  setup: *styles
  config: &by_headers {federatedMappings: {federatedId: null, typePath: "item:product:style"}}
  before: ["itemFamilyFederatedId,name,maker,itemOptionFederatedId,optionName\nT,Tee,Loom,T1,Red\nT,,,T2,Blue\n"]
  csv: "federatedId,name,maker,price\nT1,Rose,Mill,5\nT2,,,6\nA,Jar,Kiln,7\n"
  entities:
    A: {maker: Kiln}
    T: {name: Tee, maker: Mill, typePath: "item:product:style"}
    T1: {name: Rose, parent: T, price: 5, maker: null}
    T2: {name: Blue, parent: T}
- name: a family has its own row's type, or else its options' most specific
  setup: *styles
  config: {federatedMappings: {federatedId: null, typePath: null}, onRowError: skip}
  csv: |
    itemFamilyFederatedId,name,itemOptionFederatedId,optionName,typePath
    T,Tee,T1,Red,item:product:style
    T,Tee,T2,Red,item:product:style:kids
    C,Cap,C1,Red,item:product:style
    C,Cap,C2,Red,item:product:apparel
    C,Cap,,,item:product
    X,Box,X1,Red,item:product:style
    X,Box,X2,Red,item:product:apparel
  issues: [{code: family-conflict, row: 7}]
  entities: {C: {typePath: "item:product"}, C1: {}, C2: {}, T: {typePath: "item:product:style:kids"}, T1: {typePath: "item:product:style"}, T2: {}}
- name: a required value is asked of the level that stores it
  setup:
    entityTypes:
      - path: item:product:style
        properties: [{slug: maker, type: string, level: family, required: true}, {slug: size, type: string, required: true}]
  config: {<<: *family, onRowError: skip}
  csv: "style,name,maker,sku,optionName,size\nT,Tee,,T1,Red,S\nT,,Loom,T2,Blue,M\nT,,,T3,Pink,\nC,Cap,,C1,Red,S\nB,Bag,Mill,,,\n"
  issues: [{row: 4, mentions: [size]}, {row: 5, mentions: [maker]}]
  entities: {B: {}, T: {}, T1: {}, T2: {}}
