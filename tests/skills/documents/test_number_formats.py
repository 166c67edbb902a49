import pytest

from skills.documents.number_formats import format_number
from skills.language.locale import load_locale

ACCOUNTING = r'_-* #,##0.00\ "€"_-;\-* #,##0.00\ "€"_-;_-* "-"??\ "€"_-;_-@_-'
SATURDAY = 47908  # 1 March 2031


@pytest.mark.parametrize(
    ("number", "code", "shown"),
    [
        (1234.5, "General", "1234,5"),
        (4012345678901, "General", "4012345678901"),
        (-3, 'General" kg"', "-3 kg"),
        (2.5, "@", "2,5"),
        (2.675, "0.00", "2,68"),
        (2.5, "0", "3"),
        (-0.001, "0.00", "0,00"),
        (0.5, "#.##", ",5"),
        (3, "0.##", "3"),
        (1234567.891, "#,##0.00", "1.234.567,89"),
        (1234567, '#,##0," T€"', "1.235 T€"),
        (1234.5, ACCOUNTING, "1.234,50 €"),
        (-5, ACCOUNTING, "- 5,00 €"),
        (0, ACCOUNTING, "- €"),
        (-5, r"#,##0.00\ [$€-407];[Red]\-#,##0.00\ [$€-407]", "-5,00 €"),
        (89, r"[$CHF-807]\ #,##0.00", "CHF 89,00"),
        (89, r'"ab "0\,\-\ "€"', "ab 89,- €"),
        (89, "0.00 €", "89,00 €"),
        (89, "0.00 EUR", "89,00 EUR"),
        (45, '0 "Min."', "45 Min."),
        (0, '0.00;-0.00;"frei"', "frei"),
        (1, '[=1]0" Tag";0" Tage"', "1 Tag"),
        (2, '[=1]0" Tag";0" Tage"', "2 Tage"),
        (7, ";;;", ""),
        (0.19, "0%", "19%"),
        (1067, "00000", "01067"),
        (1234567, r"0000\ 0000", "0123 4567"),
        (1.5, "# ?/?", "1 1/2"),
        (SATURDAY, r"dd/mm/yy;@", "01.03.31"),
        (SATURDAY, r"ddd\,\ d/\ mmmm", "Sa, 1. März"),
        (SATURDAY, r"[$-F800]dddd\,\ mmmm\ dd\,\ yyyy", "Samstag, 1. März 2031"),
        (SATURDAY + 0.75, "m/d/yy h:mm", "01.03.2031 18:00"),
        (0.75, "h:mm AM/PM", "6:00 PM"),
        (1 / 3, r'h:mm\ "Uhr"', "8:00 Uhr"),
        (1.0625, "[h]:mm", "25:30"),
        (90 / 86_400, "mm:ss", "01:30"),
    ],
)
def test_a_number_is_shown_as_its_format_says(number, code, shown):
    assert " ".join(format_number(number, code, load_locale("de")).split()) == shown
