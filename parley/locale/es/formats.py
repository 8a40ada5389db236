DAY_FORMAT = r"j \d\e F \d\e Y"
MOMENT_FORMAT = "D, j M Y, H:i T"
