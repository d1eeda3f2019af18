"""Day first and with the zone, wherever Django itself writes a date."""

DATE_FORMAT = "j M Y"
DATETIME_FORMAT = "j M Y, H:i T"
