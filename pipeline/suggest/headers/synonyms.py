"""What suppliers call common product columns in English, German, French, Spanish, Italian and Dutch."""

# One meaning each. Case, accents, spaces and punctuation do not count.
SYNONYMS = (
    "federated id, sku, item number, item no, article number, product code, part number, artikelnummer, artikelnr, "
    "art nr, référence, réf, code article, referencia, código de artículo, codice articolo, artikelcode",
    "name, product name, item name, title, bezeichnung, artikelbezeichnung, artikelname, produktname, nom, "
    "désignation, libellé, nombre del producto, nome, nome prodotto, naam, productnaam",
    "description, long description, beschreibung, langtext, descriptif, descripción, descrizione, omschrijving, "
    "beschrijving",
    "brand, marke, marque, marca, merk",
    "manufacturer, hersteller, fabricant, fabricante, produttore, fabrikant",
    "supplier, vendor, lieferant, fournisseur, proveedor, fornitore, leverancier",
    "category, product group, kategorie, warengruppe, catégorie, categoría",
    "barcode, ean, ean13, gtin, upc, strichcode, code barres, código de barras, codice a barre, streepjescode",
    "price, unit price, preis, prix, precio, prezzo, prijs",
    "retail price, msrp, rrp, uvp, verkaufspreis, prix de vente, pvp, prezzo di vendita, adviesprijs, verkoopprijs",
    "cost, purchase price, einkaufspreis, ek, prix d'achat, coste, costo, inkoopprijs",
    "currency, währung, devise, moneda, valuta",
    "stock, units in stock, inventory, on hand, qty on hand, bestand, lagerbestand, existencias, giacenza, voorraad",
    "color, colour, farbe, couleur, colore, kleur",
    "material, materials, materialien, werkstoff, matière, matériau, materiale, materiali, materiaal",
    "size, größe, groesse, taille, talla, taglia, maat",
    "weight, wt, gewicht, poids, peso",
    "width, breite, largeur, ancho, anchura, larghezza, breedte",
    "height, höhe, hoehe, hauteur, alto, altura, altezza, hoogte",
    "length, länge, laenge, longueur, longitud, lunghezza, lengte",
    "depth, tiefe, profondeur, profundidad, profondità, diepte",
    "diameter, durchmesser, diamètre, diámetro",
    "volume, capacity, volumen, inhalt, contenance, capacidad, capacità, inhoud",
    "origin, country of origin, made in, herkunft, herkunftsland, ursprungsland, origine, pays d'origine, origen, "
    "país de origen, paese di origine, herkomst, land van herkomst",
    "active, aktiv, actif, activo, attivo, actief",
    "available, in stock, lieferbar, verfügbar, disponible, disponibile, leverbaar, beschikbaar",
    "launch date, release date, available from, lieferbar ab, verfügbar ab, erscheinungsdatum, date de lancement, "
    "fecha de lanzamiento, data di lancio, introductiedatum",
    "season, saison, temporada, stagione, seizoen",
    "image, image url, picture, photo, bild, imagen, immagine, foto, afbeelding",
    "link, url, product url, product page, website, lien, enlace",
)
