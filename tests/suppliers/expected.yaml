# What a right guided load makes of each file. The files are invented, and these answers are model-labelled.
#
# rows     the products or variants that are stored
# id       the column of their ids; family: the column that groups them, or null
# values   some values of the product whose id is under `id`; a measurement is given with a unit
# columns  id, name, family, ignore, a usual property or new:KIND; a list where several answers are right
hallbrink-katalog.xml:
  rows: 16
  id: SUPPLIER_AID
  family: null
  values: {id: "041230", name: Fäustel 1250 g, brand: Hallbrink, price: 14.8, retailPrice: 28.95, weight: 1.41 kg}
  columns:
    mode: [ignore, "new:string", "new:single_select"]
    SUPPLIER_AID: id
    DESCRIPTION_SHORT: name
    DESCRIPTION_LONG: description
    EAN: gtin
    MANUFACTURER_AID: new:string
    MANUFACTURER_NAME: brand
    DELIVERY_TIME: new:number
    Werkstoff: ["new:single_select", "new:string"]
    Gesamtlänge: length
    Gewicht: weight
    ORDER_UNIT: [ignore, "new:string", "new:single_select"]
    QUANTITY_MIN: new:number
    PRICE_AMOUNT net_customer: [price, cost]
    PRICE_AMOUNT nrp: retailPrice
    PRICE_CURRENCY: [ignore, "new:string", "new:single_select"]
    MIME_TYPE: [ignore, "new:string", "new:single_select"]
    MIME_SOURCE: pictures
ilgin-urun-listesi.xls:
  rows: 16
  id: Stok Kodu
  family: null
  values: {id: ILG.330.07, brand: Ilgın Home, color: Bej, price: 1149, retailPrice: 2068.9, weight: 1850 g}
  columns:
    Stok Kodu: id
    Barkod: gtin
    Ürün Adı: name
    Marka: brand
    Kategori: category
    Renk: color
    Ebat: [size, [width, length], "new:string", "new:single_select"]
    Kumaş İçeriği: ["new:string", "new:single_select"]
    Ağırlık (gr): weight
    Bayi Fiyatı (KDV Hariç): price
    KDV Oranı: new:number
    Tavsiye Edilen Satış Fiyatı: retailPrice
    Stok Adedi: stock
    Güncelleme Tarihi: ["new:date", ignore]
prays-santekhresurs.csv:
  rows: 17
  id: Артикул
  family: null
  values: {id: СВ-10349, brand: Вентор, category: Краны шаровые, price: 468.4, stock: 31, weight: 0.23 kg}
  columns:
    №: ignore
    Артикул: id
    Номенклатура: name
    Производитель: brand
    Ед. изм.: [ignore, "new:string", "new:single_select"]
    Остаток: stock
    Цена опт., руб.: price
    РРЦ, руб.: retailPrice
    Вес, кг: weight
    Страна: ["new:single_select", "new:string"]
    Гарантия: ["new:single_select", "new:string", "new:measurement"]
    (heading rows): category
products_export_1.csv:
  rows: 20
  id: Variant SKU
  family: Handle
  values: {id: KW-SLA-90-RO, brand: Kleine Wulp, size: "90", color: Roest, price: 54.95, weight: 620 g}
  columns:
    Handle: family
    Title: name
    Body (HTML): description
    Vendor: brand
    Type: category
    Tags: ["new:multi_select", "new:list"]
    Published: ["new:boolean", ignore]
    Option1 Name: ignore
    Option1 Value: size
    Option2 Name: ignore
    Option2 Value: color
    Variant SKU: id
    Variant Grams: weight
    Variant Inventory Qty: stock
    Variant Price: price
    Variant Compare At Price: [retailPrice, "new:number"]
    Variant Barcode: gtin
    Image Src: pictures
    Image Position: [ignore, "new:number"]
    Cost per item: cost
svitlar-tovary.json:
  rows: 15
  id: варіанти.артикул
  family: код_моделі
  values: {id: SV3300-050, brand: Svitlar, color: чорний, price: 540, retailPrice: 756, weight: 720 g}
  columns:
    код_моделі: family
    назва: name
    бренд: brand
    категорія: category
    опис: description
    фото: pictures
    Напруга: new:measurement
    Гарантія: ["new:measurement", "new:single_select", "new:string"]
    варіанти.артикул: id
    варіанти.штрихкод: gtin
    варіанти.потужність: new:measurement
    варіанти.колір: color
    варіанти.вага: weight
    варіанти.ціна.гурт: price
    варіанти.ціна.ррц: retailPrice
    варіанти.залишок: stock
VAREFIL_NORDKROK.txt:
  rows: 18
  id: Column 1
  family: null
  values: {id: NK20410, name: Sluk Fjordblink 12 g sølv, price: 39.2, weight: 12 g}
  columns:
    Column 1: id
    Column 2: gtin
    Column 3: name
    Column 4: [brand, "new:single_select"]
    Column 5: [category, "new:single_select"]
    Column 6: price
    Column 7: weight
    Column 8: [stock, "new:number"]
    Column 9: pictures
tarif-orvene-2026.xlsx:
  rows: 15
  id: Réf.
  family: null
  values: {id: V204, name: Moelleux d'Automne, brand: Domaine Aubrelle, category: Blancs, price: 14.2, grossPrice: 17.04}
  columns:
    Réf.: id
    Désignation: name
    Producteur: brand
    Appellation: ["new:single_select", "new:string"]
    Millésime: ["new:number", "new:single_select", "new:string"]
    Cépages: ["new:multi_select", "new:list"]
    Contenance: new:measurement
    Degré: new:number
    Colisage: new:number
    Prix unitaire HT: price
    Prix TTC: grossPrice
    Gencod: gtin
    Bio: new:boolean
    Disponible le: new:date
    Sheet: category
listino-arredi.xlsx:
  rows: 15
  id: Codice
  family: null
  values: {id: BR.0052, name: Tavolo allungabile Brenta, width: 180 cm, weight: 58.5 kg, price: 1120, grossPrice: 1366.4}
  columns:
    Codice: id
    Descrizione articolo: name
    Collezione: ["new:single_select", "new:string"]
    Materiale: ["new:single_select", "new:string"]
    Colore: color
    Dimensioni Larghezza: width
    Dimensioni Profondità: depth
    Dimensioni Altezza: height
    Peso Netto: weight
    Peso Lordo: new:measurement
    Prezzo IVA esclusa: price
    Prezzo IVA inclusa: grossPrice
    Giacenza: stock
tarifa-valdesol.xlsx:
  rows: 18
  id: Referencia
  family: Modelo
  values:
    {id: M3120-43, brand: Valdesol, color: Marino, size: "43", price: 33.75, pictures: [https://fotos.example.com/m3120.jpg]}
  columns:
    Modelo: family
    Nombre: name
    Marca: brand
    Sección: [category, "new:single_select"]
    Material corte: ["new:single_select", "new:string"]
    Color: color
    Foto: pictures
    Referencia: id
    Talla: size
    EAN: gtin
    Precio tarifa: price
    PVP recomendado: retailPrice
    Existencias: stock
zoohurt.zip:
  rows: 17
  id: Indeks
  family: null
  values: {id: ZH/ŁAP/106, brand: Łapka, category: "Psy > Smycze, obroże i szelki", price: 24.8, grossPrice: 30.5, weight: 0.09 kg}
  columns:
    Indeks: id
    Kod kreskowy: gtin
    Nazwa towaru: name
    Producent: brand
    Kategoria: category
    Cena netto: price
    VAT: ["new:number", "new:single_select"]
    Cena brutto: grossPrice
    Stan magazynowy: stock
    Waga [kg]: weight
    Ilość w opak. zbiorczym: new:number
    Termin ważności: new:date
    Nowość: new:boolean
    Zdjęcie: pictures
