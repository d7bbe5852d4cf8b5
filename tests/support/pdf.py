"""A PDF with one text on each page."""

import io

from pypdf import PdfWriter
from pypdf.generic import ContentStream, DictionaryObject, NameObject


def pdf(*texts):
    def names(**entries):
        return DictionaryObject({NameObject(f"/{key}"): value for key, value in entries.items()})

    writer, file = PdfWriter(), io.BytesIO()
    font = names(Subtype=NameObject("/Type1"), BaseFont=NameObject("/Helvetica"))
    for text in texts:
        sheet, content = writer.add_blank_page(300, 300), ContentStream(None, writer)
        sheet[NameObject("/Resources")] = names(Font=names(F=font))
        content.set_data(f"BT /F 12 Tf 10 100 Td ({text}) Tj ET".encode())
        sheet.replace_contents(content)
    writer.add_metadata({"/Title": "Report"})
    writer.write(file)
    return file.getvalue()
