"""Writes the suppliers' files: the text files as they are, and the workbooks and the zip from the rows here."""

import shutil
import zipfile
from pathlib import Path

import xlsxwriter

HERE = Path(__file__).parent
AS_THEY_ARE = [
    "hallbrink-katalog.xml",
    "ilgin-urun-listesi.xls",
    "prays-santekhresurs.csv",
    "products_export_1.csv",
    "svitlar-tovary.json",
    "VAREFIL_NORDKROK.txt",
]
WINES = {
    "Rouges": """Les Galets Roux|Mas Orvène|Côtes du Rhône|2023|Grenache, Syrah|75 cl|14|6.4
        Vieilles Vignes|Mas Orvène|Côtes du Rhône|2021|Grenache, Syrah, Mourvèdre|75 cl|14.5|9.8
        Vieilles Vignes magnum|Mas Orvène|Côtes du Rhône|2021|Grenache, Syrah, Mourvèdre|150 cl|14.5|21.5
        Cuvée du Passeur|Château Belmaure|Bordeaux|2022|Merlot, Cabernet franc|75 cl|13.5|7.25
        Grande Réserve|Château Belmaure|Bordeaux|2019|Merlot|75 cl|14|13.9
        Les Tuffeaux|Domaine Aubrelle|Chinon|2023|Cabernet franc|75 cl|12.5|8.1""",
    "Blancs": """Clos des Mésanges|Domaine Aubrelle|Vouvray|2023|Chenin|75 cl|12.5|8.9
        Moelleux d'Automne|Domaine Aubrelle|Vouvray|2020|Chenin|50 cl|11.5|14.2
        Fleur de Garrigue|Mas Orvène|Côtes du Rhône|2024|Viognier, Roussanne|75 cl|13|7.1
        Blanc du Passeur|Château Belmaure|Bordeaux|2024|Sauvignon, Sémillon|75 cl|12|5.95
        Blanc du Passeur demi|Château Belmaure|Bordeaux|2024|Sauvignon, Sémillon|37,5 cl|12|3.6""",
    "Rosés": """Heure Claire|Mas Orvène|Côtes du Rhône|2025|Grenache, Cinsault|75 cl|12.5|5.7
        Heure Claire magnum|Mas Orvène|Côtes du Rhône|2025|Grenache, Cinsault|150 cl|12.5|12.8
        Rosé de Saignée|Domaine Aubrelle|Chinon|2025|Cabernet franc|75 cl|12|6.3
        Clairet|Château Belmaure|Bordeaux|2025|Merlot|75 cl|13|5.4""",
}
FURNITURE = """Tavolo fisso|Brenta|Rovere|Naturale|160|90|75|42|640
    Tavolo allungabile|Brenta|Rovere|Naturale|180|90|75|58.5|1120
    Tavolo rotondo|Brenta|Noce|Noce scuro|120|120|75|34|790
    Sedia impagliata|Brenta|Faggio|Naturale|45|50|86|4.6|78
    Sedia imbottita|Lido|Faggio|Grigio|48|54|82|5.8|112.5
    Sgabello alto|Lido|Metallo|Nero|40|40|76|4.1|69
    Madia tre ante|Asolo|Noce|Noce scuro|180|48|78|64|1340
    Madia due ante|Asolo|Noce|Noce scuro|122|48|78|46|980
    Libreria a giorno|Asolo|Rovere|Bianco|90|32|198|38.5|455
    Tavolino basso|Lido|Metallo|Nero|100|55|38|12.4|189
    Consolle|Lido|Metallo|Bianco|110|35|80|14|236
    Comodino|Asolo|Rovere|Naturale|46|38|52|11.2|174
    Cassettiera|Asolo|Rovere|Naturale|110|48|84|49|720
    Panca|Brenta|Faggio|Naturale|140|36|45|13.5|215
    Scrittoio|Lido|Rovere|Bianco|120|60|76|21|398"""
SHOES = """2410|Alpargata Marina|Mujer|Lona|Crudo|14.5|36 37 38 39
    2415|Sandalia Altea|Mujer|Piel|Cuero|24.9|37 38 39
    3120|Mocasín Soria|Hombre|Serraje|Marino|33.75|41 42 43 44
    3188|Botín Gredos|Hombre|Piel|Negro|46|41 42 43
    5032|Deportiva Peque|Niño|Lona|Rojo|12.2|28 30 32 34"""


def cells(text: str) -> list[list[str]]:
    return [line.strip().split("|") for line in text.splitlines()]


def gtin(digits: int) -> str:
    total = sum(int(digit) * (3 if place % 2 else 1) for place, digit in enumerate(str(digits)))
    return f"{digits}{-total % 10}"


def wines(book: xlsxwriter.Workbook) -> None:
    cover = ["Caves Orvène & Associés", "Tarif professionnel 2026", "", "Franco de port dès 450 € HT"]
    book.add_worksheet("Accueil").write_column("B2", [*cover, "Commandes : commandes@example.com"])
    header = "Réf.|Désignation|Producteur|Appellation|Millésime|Cépages|Contenance|Degré|Colisage|Prix unitaire HT"
    euros = book.add_format({"num_format": '#,##0.00 "€"'})
    for group, (name, text) in enumerate(WINES.items(), 1):
        sheet = book.add_worksheet(name)
        sheet.write("A1", f"Tarif 2026 – {name}")
        sheet.write_row("A3", [*header.split("|"), "Prix TTC", "Gencod", "Bio", "Disponible le"])
        for row, (*words, year, grapes, volume, degree, price) in enumerate(cells(text), 3):
            code = group * 100 + row
            case = 3 if volume == "150 cl" else 6
            sheet.write_row(row, 0, [f"V{code}", *words, int(year), grapes, volume, float(degree), case])
            sheet.write_row(row, 9, [float(price), round(float(price) * 1.2, 2)], euros)
            day = f"{row * 2} {('févr.', 'mars', 'avr.')[row % 3]} 2026"
            sheet.write_row(row, 11, [gtin(376099410000 + code), "Oui" if "Mas" in words[1] else "Non", day])


def furniture(book: xlsxwriter.Workbook) -> None:
    sheet = book.add_worksheet("Listino 2026")
    for column, name in enumerate(["Codice", "Descrizione articolo", "Collezione", "Materiale", "Colore"]):
        sheet.merge_range(0, column, 1, column, name)
    for cell, name in {"F1:H1": "Dimensioni", "I1:J1": "Peso", "K1:L1": "Prezzo", "M1:M2": "Giacenza"}.items():
        sheet.merge_range(cell, name)
    sheet.write_row("F2", ["Larghezza", "Profondità", "Altezza", "Netto", "Lordo", "IVA esclusa", "IVA inclusa"])
    sheet.write_row("F3", ["cm", "cm", "cm", "kg", "kg", "€", "€", "pz"])
    for row, (name, line, material, color, *numbers) in enumerate(cells(FURNITURE), 3):
        *sizes, weight, price = map(float, numbers)
        words = [f"{line[:2].upper()}.{row * 13:04}", f"{name} {line}", line, material, color]
        amounts = [weight, round(weight * 1.12, 1), price, round(price * 1.22, 2), row * 11 % 28]
        sheet.write_row(row, 0, [*words, *sizes, *amounts])


def shoes(book: xlsxwriter.Workbook) -> None:
    sheet = book.add_worksheet("Hoja1")
    header = "Modelo|Nombre|Marca|Sección|Material corte|Color|Foto|Referencia|Talla|EAN|Precio tarifa|PVP recomendado"
    sheet.write_row("A1", [*header.split("|"), "Existencias"])
    row = 1
    for model, name, section, material, color, price, sizes in cells(SHOES):
        sheet.write_row(row, 0, [f"M{model}", name, "Trotín" if section == "Niño" else "Valdesol", section])
        sheet.write_row(row, 4, [material, color])
        sheet.write_url(row, 6, f"https://fotos.example.com/m{model}.jpg", string="Ver foto")
        for size in sizes.split():
            prices = [float(price), int(float(price) * 2.3) + 0.95]
            sheet.write_row(row, 7, [f"M{model}-{size}", int(size), gtin(843699120000 + row), *prices, row * 17 % 45])
            row += 1


WORKBOOKS = {"tarif-orvene-2026.xlsx": wines, "listino-arredi.xlsx": furniture, "tarifa-valdesol.xlsx": shoes}


def write_all(folder: Path) -> list[Path]:
    """Write the ten files into a folder, and return their paths."""
    for name in AS_THEY_ARE:
        shutil.copy(HERE / name, folder)
    for name, fill in WORKBOOKS.items():
        with xlsxwriter.Workbook(folder / name) as book:
            fill(book)
    with zipfile.ZipFile(folder / "zoohurt.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.write(HERE / "zoohurt-oferta.csv", "eksport/oferta.csv")
        archive.writestr("eksport/czytaj.txt", "Oferta ważna do końca miesiąca.\r\nZamówienia: hurt@example.com\r\n")
        archive.writestr("eksport/logo.png", b"\x89PNG\r\n\x1a\n")
    return [folder / name for name in [*AS_THEY_ARE, *WORKBOOKS, "zoohurt.zip"]]
