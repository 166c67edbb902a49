"""Small iCalendar files."""


def event(summary, start, *lines, uid=None):
    start = f";VALUE=DATE:{start}" if len(start) == 8 else start if ":" in start else f":{start}"
    fields = (f"UID:{uid or summary + start}", f"SUMMARY:{summary}", f"DTSTART{start}", *lines)
    return "\r\n".join(("BEGIN:VEVENT", *fields, "END:VEVENT"))


def calendar(*parts):
    return "\r\n".join(("BEGIN:VCALENDAR", "VERSION:2.0", *parts, "END:VCALENDAR", "")).encode()
