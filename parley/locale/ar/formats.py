DAY_FORMAT = "j F Y"
MOMENT_FORMAT = "l j F Y، H:i T"
DECIMAL_SEPARATOR = "."  # as most who write Arabic with these digits have it
