"""A lesson with one question of each kind."""

BODY = """
<quiz points=2>
Which loop prints 0 and 1?
- [x] ```python
  for i in range(2):
      print(i)
  ```
- [ ] ```python
  for i in range(1, 3):
      print(i)
  ```
</quiz>

<quiz separator=" or ">
Blue is a [[colour or color]].
</quiz>

<quiz number>
A stone falls at [[9.81 ± 0.05]] m/s².
</quiz>

<quiz matching partial points=3>
Match each quantity with its unit.

- Force -> newton
- Energy -> joule
- Power -> watt
- -> pascal

ZEBRA
</quiz>

<quiz ordering>
Put the steps in order.

1. Knead
2. Prove
3. Bake
</quiz>
"""
UNITS = {"Force": "newton", "Energy": "joule", "Power": "watt"}
STEPS = {"Knead": "1", "Prove": "2", "Bake": "3"}


def filled_in(soup, chosen=UNITS | STEPS):
    """The fields that answer every question on a page, rightly unless `chosen` says otherwise."""
    loop = next(label for label in soup.select(".choice label") if "range(2)" in label.text)
    fields = {"q0": loop.input["value"], "q1": "Color", "q2": "9,8", "q3": [], "q4": []}
    for select in soup.select(".question select"):
        wanted = chosen[soup.find(id=select["aria-labelledby"]).text]
        fields[select["name"]].append(select.find("option", string=wanted)["value"])
    return fields
