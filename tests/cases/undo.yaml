# Undo takes a load back without losing later work.
- name: a load that changed nothing undoes nothing
  before: ["sku,name\nA,Jar\n", "sku,name\nA,Jar\n"]
  undo: 2
  counts: {updated: 0, deleted: 0}
  entities: {A: {}}
- name: what a later load changed stays
  before: ["sku,name,price\nA,Jar,1\nB,Mug,2\n", "sku,price\nA,3\n"]
  undo: 1
  counts: {deleted: 1}
  issues: [{code: left-alone, mentions: ['"A"']}]
  entities: {A: {price: 3}}
- name: once the later load is undone, all goes
  before: ["sku,name,price\nA,Jar,1\n", "sku,price\nA,3\n", {undo: 2}]
  undo: 1
  issueCount: 0
  entities: {}
- name: a name and a cleared value come back beside later work
  before: ["sku,name,price\nA,Jar,1\n", "sku,name,price,brand\nA,Pot,,Kiln\n", "sku,stock\nA,3\n"]
  undo: 2
  issueCount: 0
  entities: {A: {name: Jar, price: 1, brand: null, stock: 3}}
- name: a type comes back unless a later value needs the subtype
  config: {federatedMappings: {typePath: null}}
  before:
    - "sku,name,typePath\nA,a,item:product\nB,b,item:product\n"
    - "sku,typePath,fabricWeight\nA,item:product:apparel,1\nB,item:product:apparel,1\n"
    - "sku,typePath,price\nA,item:product,5\n"
    - "sku,typePath,fabricWeight\nB,item:product:apparel,2\n"
  undo: 2
  entities: {A: {typePath: "item:product", price: 5, fabricWeight: null}, B: {typePath: "item:product:apparel", fabricWeight: 2}}
- name: a color's two forms never disagree
  config: {loadType: [COLOR], federatedMappings: {typePath: color}}
  before: ["sku,name,hex\nA,a,000000\n", "sku,name,hex\nA,b,ff0000\n", "sku,hex\nA,ffff00\n"]
  undo: 2
  export: [color]
  entities: {A: {name: a, hex: ffff00, red: 255, green: 255}}
- name: an item that was later put in an assortment stays
  setup: &season {assortments: [{identifier: eu}, {identifier: na}]}
  config: &members {loadType: [ITEM, ASSORTMENT]}
  before: ["sku,name,assortmentId\nA,a,eu\nB,b,eu\n", "sku,assortmentId\nA,na\n"]
  undo: 1
  assortments: {eu: {deletes: 2}}
  entities: {A: {}}
- name: a member whose item has gone is not restored
  setup: *season
  config: *members
  before: ["sku,name,assortmentId\nA,a,eu\n", "sku,name,assortmentId\nB,b,eu\n", {undo: 1}]
  undo: 2
  issues: [{code: left-alone, mentions: [restored]}]
  entities: {}
- name: a family that was later given an option stays
  config: &family {federatedMappings: {federatedId: null, itemFamilyFederatedId: style, itemOptionFederatedId: sku}}
  before: ["style,name,sku,optionName\nT,Tee,T1,Red\nC,Cap,C1,Red\n", "style,sku,optionName\nT,T2,Blue\n"]
  undo: 1
  entities: {T: {}, T2: {}}
- name: an option returns to its family, unless that is an option by then
  config: *family
  before:
    - "style,name,sku,optionName\nT,Tee,T1,Red\nC,Cap,C1,Red\n"
    - "style,name,sku\nN,New,T1\nM,More,C1\n"
    - "style,sku\nT,C\n"
  undo: 2
  entities: {C: {parent: T}, C1: {parent: M}, M: {}, T: {}, T1: {parent: T}}
- name: what is referred to stays, and so does what that refers to
  setup: {entityTypes: [{path: "item:product", properties: [{slug: part, type: reference, target: item}]}]}
  before: ["sku,name,part\nA,a,B\nB,b,\nC,c,D\nD,d,C\n", "sku,name,part\nE,e,A\n"]
  undo: 1
  entities: {A: {}, B: {}, E: {}}
