DAY_FORMAT = "Y年n月j日"
MOMENT_FORMAT = "Y年n月j日 D H:i T"
