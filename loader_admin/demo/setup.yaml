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
      - {slug: listPrice, label: List Price, type: number, precision: 2}
      - {slug: finish, label: Finish, type: single_select, optionSet: finish}
      - {slug: madeOf, label: Made Of, type: multi_select, optionSet: made-of}
      - {slug: overallWidth, label: Overall Width, type: measurement, unit: cm}
      - {slug: netWeight, label: Net Weight, type: measurement, unit: kg}
      - {slug: availableFrom, label: Available From, type: date}
      - {slug: inStock, label: In Stock, type: boolean}
      - {slug: priceBand, label: Price Band, type: string}
      - {slug: salesText, label: Sales Text, type: text}
  - {path: "item:home:furniture", label: Furniture}
  - {path: "item:home:lighting", label: Lighting}
loaderConfigs:
  - name: Furniture price list
    loadType: [ITEM]
    federatedMappings: {federatedId: Article, name: Product, typePath: "item:home:furniture"}
    propertiesToRemove: [Article, Product, Buyer's Note]
    conditionalColumns:
      - {toProperty: collectionName, default: "{name}.split(' ')[0]"}
      - toProperty: priceBand
        conditions:
          - {conditional: "{listPrice} >= 600", value: Premium}
          - {conditional: "{listPrice} >= 200", value: Core}
        default: Entry
