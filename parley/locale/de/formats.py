DAY_FORMAT = "j. F Y"
MOMENT_FORMAT = "D, j. M Y, H:i T"
