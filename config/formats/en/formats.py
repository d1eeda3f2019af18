"""Day first and with the zone, wherever Django itself writes or reads a date."""

DATE_FORMAT = "j M Y"
DATETIME_FORMAT = "j M Y, H:i T"
# Django's own would read 02/04/2027 as the fourth of February, without asking.
DATE_INPUT_FORMATS = ["%Y-%m-%d", "%d %b %Y", "%d %B %Y", "%b %d, %Y", "%B %d, %Y"]
