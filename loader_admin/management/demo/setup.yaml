# The demo's catalog. Its slugs are unusual ones, so that they do not clash with a real catalog's.
optionSets:
  - slug: finish
    name: Finish
    options:
      - {key: natural, label: Natural, code: F10}
      - {key: black, label: Black, code: F20}
      - {key: white, label: White, code: F30}
      - {key: moss, label: Moss Green, code: F40}
      - {key: clay, label: Clay, code: F50}
  - slug: made-of
    name: Made of
    options:
      - {key: oak, label: Oak}
      - {key: ash, label: Ash}
      - {key: steel, label: Steel}
      - {key: wool, label: Wool}
      - {key: linen, label: Linen}
      - {key: glass, label: Glass}
      - {key: stoneware, label: Stoneware}
entityTypes:
  - path: item:home
    label: Home goods
    properties:
      - {slug: collectionName, label: Collection, type: string}
      - {slug: listPrice, label: List Price, type: number, precision: 2, min: 0, recommended: true}
      - {slug: finish, label: Finish, type: single_select, optionSet: finish, recommended: true}
      - {slug: madeOf, label: Made Of, type: multi_select, optionSet: made-of}
      - {slug: overallWidth, label: Overall Width, type: measurement, unit: cm}
      - {slug: netWeight, label: Net Weight, type: measurement, unit: kg, min: 0, recommended: true}
      - {slug: availableFrom, label: Available From, type: date}
      - {slug: inStock, label: In Stock, type: boolean}
      - {slug: priceBand, label: Price Band, type: string}
      - {slug: salesText, label: Sales Text, type: text, recommended: true}
  - {path: "item:home:furniture", label: Furniture}
  - {path: "item:home:lighting", label: Lighting}
  - path: item:knitwear
    label: Knitwear
    properties:
      - {slug: yarnBlend, label: Yarn Blend, type: string, level: family}
      - {slug: knitShade, label: Knit Shade, type: reference, target: color}
      - {slug: ticketPrice, label: Ticket Price, type: number, precision: 2}
  - path: assortment-item
    properties:
      - {slug: forecastUnits, label: Forecast Units, type: number, precision: 0}
  - path: project-item
    properties:
      - {slug: deliveryWave, label: Delivery Wave, type: string}
projects:
  - {identifier: first-frost, name: First Frost}
assortments:
  - {identifier: first-frost-europe, name: Europe, project: first-frost}
  - {identifier: first-frost-north-america, name: North America, project: first-frost}
loaderConfigs:
  - name: Furniture price list
    loadType: [ITEM]
    federatedMappings: {federatedId: Article, name: Product, typePath: "item:home:furniture"}
    propertiesToRemove: [Article, Product, Buyer's Note]
    priority: 10
    conditionalColumns:
      - {toProperty: collectionName, default: "{name}.split(' ')[0]"}
      - toProperty: priceBand
        conditions:
          - {conditional: "{listPrice} >= 600", value: Premium}
          - {conditional: "{listPrice} >= 200", value: Core}
        default: Entry
  - name: Harbour Wholesale
    loadType: [ITEM]
    federatedMappings: {federatedId: Maker's Article, typePath: "item:home:furniture"}
    propertiesToRemove: [Maker's Article]
    propertyPriorities: {inStock: 20}
    whenMissing: {values: {inStock: false}}
  - name: Tannhof Wohnen
    loadType: [ITEM]
    adapter: Tannhof Wohnen
    federatedMappings: {federatedId: Artikelnummer, typePath: "item:home:furniture"}
    propertiesToRemove: [Artikelnummer]
    onRowError: skipCell
  - name: Juniper Wick Lighting
    loadType: [ITEM]
    adapter: Juniper Wick Lighting
    federatedMappings: {federatedId: Item No., typePath: "item:home:lighting"}
    propertiesToRemove: [Item No.]
    onRowError: skipCell
  - name: Knitwear shades
    loadType: [COLOR]
    federatedMappings: {federatedId: Code, typePath: color}
    propertiesToRemove: [Code]
  - name: Knitwear line plan
    loadType: [ITEM, PROJECT_ITEM, ASSORTMENT]
    federatedMappings:
      itemFamilyFederatedId: Style
      name: Style Name
      itemOptionFederatedId: SKU
      optionName: Colorway
      typePath: item:knitwear
    propertiesToRemove: [Style, Style Name, SKU, Colorway]
    assortmentSplit:
      fieldToSplitOn: Market
      values:
        - {value: Europe, assortmentIdentifier: first-frost-europe}
        - {value: North America, assortmentIdentifier: first-frost-north-america}
    guards: {maxChangePercent: {ticketPrice: 30}}
adapters:
  - name: Tannhof Wohnen
    typePath: item:home
    source: {decimalSeparator: ",", dateOrder: DMY, units: {Breite: mm}}
    columnMappings:
      Bezeichnung: name
      Serie: collectionName
      Nettopreis: listPrice
      Farbe: finish
      Werkstoff: madeOf
      Breite: overallWidth
      Gewicht: netWeight
      Lieferbar ab: availableFrom
      Auf Lager: inStock
      Beschreibung: salesText
    ignoredColumns: [Zolltarifnummer]
    valueMappings:
      finish: {Natur*: natural, Schwarz: black, Weiß: white, Moosgrün: moss}
      madeOf: {Eiche: oak, Esche: ash, Stahl: steel, Wolle: wool, Leinen: linen, Glas: glass}
    transformRules:
      - {op: math, field: listPrice, operation: percentage_add, value: 19}
      - {op: math, field: listPrice, operation: round, value: 2}
  - name: Juniper Wick Lighting
    typePath: item:home
    source: {headerRow: 3, dateOrder: MDY, units: {Width (in): in, Weight (lb): lb}}
    columnMappings:
      Item Description: name
      Line: collectionName
      MSRP: listPrice
      Color: finish
      Materials: madeOf
      Width (in): overallWidth
      Weight (lb): netWeight
      Ship Date: availableFrom
      Stocked: inStock
    ignoredColumns: [Case Pack]
    valueMappings:
      finish: {Matte Black: black, Terra Cotta: clay, Unfinished: natural}
      madeOf: {Ceramic: stoneware, White Oak: oak}

exports:
  - {name: Web shop, typePath: "item:home", format: shopify}
