# Projects and assortments. A row that fails never causes a deletion.
- name: a row skipped at Compare keeps its member
  setup: &season
    entityTypes:
      - {path: assortment-item, properties: [{slug: forecast, type: number}]}
      - {path: project-item, properties: [{slug: target, type: number}]}
    projects: [{identifier: fall}, {identifier: spring}]
    assortments: [{identifier: eu, project: fall}, {identifier: na, project: fall}, {identifier: loose}]
  config: &skipping {loadType: [ITEM, ASSORTMENT], onRowError: skip}
  before: &first ["sku,name,assortmentId,forecast\nA,Jar,eu,1\nB,Mug,eu,2\nC,Pot,eu,3\nA,Jar,na,7\n"]
  csv: "sku,name,assortmentId,forecast\nA,Jar,eu,1\nB,Mug,eu,8\nB,Cup,na,9\n"
  counts: {skipped: 2}
  export: &eu [item, --assortment, eu]
  entities: {A: {}, B: {forecast: 2}}
- name: a skipped row without an id withholds all deletions
  setup: *season
  config: *skipping
  before: *first
  csv: "sku,name,assortmentId\nA,Jar,eu\n,Mug,na\n"
  issues: [{code: deletes-withheld}]
  export: *eu
  entities: &all {A: {}, B: {}, C: {}}
- name: a skipped row without an assortment withholds all deletions
  setup: *season
  config: *skipping
  before: *first
  csv: "sku,name,assortmentId,price\nA,Jar,eu,1\nB,Mug,,ask\n"
  export: *eu
  entities: *all
- name: a row whose cells have shifted withholds all deletions
  setup: *season
  config: *skipping
  before: *first
  csv: "name,sku,assortmentId\nJar,A,eu\nMug, large,B,eu\nJar,A,na\n"
  counts: {skipped: 1}
  export: *eu
  entities: *all
- name: a refused cell keeps its value, and a row without an assortment its memberships
  setup: *season
  config: {<<: *skipping, onRowError: skipCell}
  before: *first
  csv: "sku,name,assortmentId,forecast\nA,Jar,eu,lots\nB,Cup,asia,5\n"
  issues: [{severity: warning, row: 3, mentions: [asia]}]
  export: *eu
  entities: {A: {forecast: 1}, B: {name: Cup, forecast: 2}}
- name: drop flags in any spelling, but never for the member of a skipped row
  setup: *season
  config: {<<: *skipping, partialAssortmentUpdate: true, assortmentItemDropField: drop it}
  before: ["sku,name,assortmentId\nA,a,eu\nB,b,eu\nC,c,eu\nD,d,eu\nE,e,eu\nF,f,eu\nG,g,eu\nH,h,eu\n"]
  csv: "sku,assortmentId,Drop It,price\nA,eu,Yes,\nB,eu,1,\nC,eu, true ,\nD,eu,no,\nE,eu,,\nF,eu,maybe,\nG,eu,true,\nG,eu,,ask\nA,na,true,\n"
  assortments: {eu: {deletes: 3, unchanged: 2}}
  export: *eu
  entities: {D: {}, E: {}, F: {}, G: {}, H: {}}
- name: split values are keys or labels, and a list names several assortments
  setup: *season
  config:
    loadType: [ITEM, ASSORTMENT]
    assortmentSplit:
      fieldToSplitOn: Materials
      values: [{value: "Oak, oiled", assortmentId: eu}, {value: steel, assortmentId: na}]
  csv: "sku,name,materials\nA,Jar,oiled|Steel\nB,Mug,\"OAK, OILED\"\nC,Pot,oak\n"
  counts: {created: 3}
  assortments: {eu: {adds: 2}, na: {adds: 1}}
- name: a split names its column by label, and its values may be numbers
  setup: *season
  config:
    loadType: [ITEM, ASSORTMENT]
    assortmentSplit: {fieldToSplitOn: Units in Stock, values: [{value: 1, assortmentId: eu}]}
  csv: "sku,name,stock\nA,Jar,1\nB,Mug,2\n"
  export: *eu
  entities: {A: {}}
- name: a split reads its column as its property does, and a removed column still steers
  setup: *season
  config:
    loadType: [ITEM, ASSORTMENT]
    propertiesToRemove: [drop]
    assortmentItemDropField: drop
    assortmentSplit: {fieldToSplitOn: active, values: [{value: true, assortmentId: eu}]}
  csv: "sku,name,active,drop\nA,Jar,yes,\nB,Mug,no,\nC,Pot,TRUE,yes\n"
  export: *eu
  entities: {A: {}}
- name: options are the members, under their prefix
  setup: *season
  config:
    loadType: [ITEM, ASSORTMENT]
    idPrefix: x-
    emptyCells: keep
    federatedMappings: {federatedId: null, itemFamilyFederatedId: style, itemOptionFederatedId: sku}
  before: ["style,name,sku,optionName,assortmentId,forecast\nT,Tee,T1,Red,eu,1\nT,,T2,Blue,eu,2\nC,Cap,,,eu,3\n"]
  csv: "style,sku,assortmentId,forecast\nT,T1,eu,\nT,T1,na,4\nC,,eu,5\n"
  export: *eu
  entities: {x-C: {forecast: 5}, x-T1: {forecast: 1}}
- name: the first of an item's rows wins, and each keeps its membership
  setup: *season
  config: {<<: *skipping, duplicates: first}
  csv: "sku,name,assortmentId,forecast\nA,Jar,na,1\nA,Pot,eu,2\nA,Pot,eu,3\n"
  export: *eu
  entities: {A: {name: Jar, forecast: 2}}
- name: project items go into the assortments' project
  setup: *season
  config: &with_projects {loadType: [ITEM, PROJECT_ITEM, ASSORTMENT]}
  before: ["sku,name,assortmentId,target,forecast\nB,Mug,eu,2,1\n"]
  csv: "sku,name,assortmentId,target,forecast\nA,Jar,eu,5,1\nA,Jar,na,5,2\n"
  assortments: {eu: {adds: 1, deletes: 1}}
  export: [item, --project, fall]
  entities: {A: {target: 5, forecast: null}, B: {target: 2}}
- name: project items need a project
  setup: *season
  config: *with_projects
  csv: "sku,name,assortmentId,target\nA,Jar,loose,5\n"
  fails: VALIDATING_DATA
  issues: [{mentions: [loose, workspaceIdentifier]}]
- name: project items without assortments are never deleted
  setup: *season
  config: {loadType: [ITEM, PROJECT_ITEM], workspaceIdentifier: spring}
  before: ["sku,name,target\nA,Jar,1\nB,Mug,2\n"]
  csv: "sku,target\nA,\n"
  export: [item, --project, spring]
  entities: {A: {target: null}, B: {target: 2}}
- name: a mended part keeps the members that it lacks, and its column draws no warning
  setup: *season
  config: {<<: *skipping, propertiesToRemove: [sku]}
  before: *first
  csv: "What to mend,sku,name,assortmentId,forecast\nThe forecast is no number,C,Pot,eu,9\n"
  issueCount: 0
  assortments: {eu: {updates: 1, deletes: 0}}
  export: *eu
  entities: {A: {}, B: {}, C: {forecast: 9}}
