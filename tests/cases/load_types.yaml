# Colors, custom entities, size ranges and references.
- name: a color that cannot be, or whose two forms disagree, is refused
  config: {loadType: [COLOR], federatedMappings: {typePath: color}, onRowError: skip}
  csv: "sku,name,hex,red,green,blue\nA,a,ffffff,255,0,0\nB,b,#0AF,,,\nC,c,,256,0,0\nD,d,,1,2,\nE,e,red,,,\nF,f,,,,\n"
  issues: [{severity: error, row: 2, mentions: [ffffff, ff0000]}]
  export: [color]
  entities: {B: {hex: 00aaff, green: 170}, F: {hex: null}}
- name: a hex column alone changes the stored channels
  config: {loadType: [COLOR], federatedMappings: {typePath: color}}
  before: ["sku,name,red,green,blue\nA,a,1,2,3\nB,b,1,2,3\n"]
  csv: "sku,hex\nA,000010\nB,\n"
  export: [color]
  entities: {A: {red: 0, green: 0, blue: 16}, B: {hex: null, red: null}}
- name: a size range keeps its order
  config: {loadType: [SIZE_RANGE_TEMPLATE], federatedMappings: {typePath: size-range-template}}
  csv: "sku,name,sizeRange\nA,Tops,\"S, M, L\"\nB,Shoes,\"7,5; 8\"\n"
  export: [size-range-template]
  entities: {A: {sizeRange: [S, M, L]}, B: {sizeRange: ["7,5", "8"]}}
- name: two kinds share an id, and a reference finds only its own kind
  setup:
    entityTypes:
      - {path: "custom-entity:maker"}
      - {path: "custom-entity:shop", properties: [{slug: maker, type: reference, target: "custom-entity:maker"}]}
  config: {loadType: [CUSTOM_ENTITY], federatedMappings: {typePath: null}}
  csv: "sku,name,typePath,maker\nA,Shop,custom-entity:shop,A\nB,Stall,custom-entity:shop,B\nA,Mill,custom-entity:maker,\n"
  counts: {created: 3}
  issues: [{code: unknown-reference, row: 3}]
  export: ["custom-entity:shop"]
  entities: {A: {name: Shop, maker: A}, B: {maker: null}}
- name: references reach later rows under the prefix, but not skipped ones
  setup: &parts
    entityTypes: [{path: "item:product", properties: [{slug: part, type: reference, target: "item:product"}]}]
  config: {idPrefix: x-, onRowError: skip}
  csv: "sku,name,part,price\nA,a,Z,\nB,b,Y,\nC,c,X,\nX,x,,ask\nY,,,\nZ,z,x-A,\n"
  issues: [{code: unknown-reference, row: 3}, {code: unknown-reference, row: 4}]
  entities: {x-A: {part: x-Z}, x-B: {part: null}, x-C: {part: null}, x-Z: {part: x-A}}
- name: an unknown reference leaves the stored one, and an empty cell clears it
  setup: *parts
  before: ["sku,name,part\nA,a,B\nB,b,A\n"]
  csv: "sku,part\nA,Q\nB,\n"
  entities: {A: {part: B}, B: {part: null}}
- name: a row that lacks a required reference takes those that need it along
  setup:
    entityTypes: [{path: "item:product", properties: [{slug: part, type: reference, target: item, required: true}]}]
  config: {onRowError: skip}
  csv: "sku,name,part\nA,a,B\nB,b,Q\nC,c,C\n"
  counts: {skipped: 2}
  entities: {C: {part: C}}
