"""One summary, drawn as terminal text, a page, figures and a workbook."""
