about: A one-page invoice for a small trade.
criteria:
  - text: Adding a line raises the subtotal by its price.
    steps:
      - &item { do: fill, target: label=Item, value: Hinge }
      - &price { do: fill, target: label=Price, value: "100" }
      - &add { do: click, target: text=Add line }
      - { expect: text, target: "#subtotal", equals: $100.00 }
  - text: Removing a line takes it off the list and out of the totals.
    bug:
      is: The totals still count a removed line.
      groups: [forms, obvious]
      replace: "1);\n      redraw();"
      with: "1);\n      drawLines();"
    steps:
      - *item
      - *price
      - *add
      - { do: click, target: text=Remove }
      - { expect: text, target: "#subtotal", equals: $0.00 }
  - text: The voucher comes off before tax is added.
    bug:
      is: The voucher comes off after tax.
      groups: [forms, plain]
      replace: (subtotal - voucher) * 1.2
      with: subtotal * 1.2 - voucher
    steps:
      - *item
      - *price
      - *add
      - { do: tick, target: "#voucher" }
      - { expect: text, target: "#total", equals: $108.00 }
  - text: Lines can be sorted by price, cheapest first.
    bug:
      is: Prices are sorted as text, so 100 comes before 25.
      groups: [forms, subtle]
      replace: first.price - second.price
      with: first.price.localeCompare(second.price)
    steps:
      - *item
      - *price
      - *add
      - *item
      - { do: fill, target: label=Price, value: "25" }
      - *add
      - { do: click, target: "#sort" }
      - { expect: text, target: li >> nth=0, contains: $25.00 }
  - text: An item's name is listed exactly as it was typed.
    bug:
      is: A name is read as HTML, so text in angle brackets vanishes.
      groups: [forms, subtle]
      replace: row.textContent =
      with: row.innerHTML =
    steps:
      - { do: fill, target: label=Item, value: Hinge <brass> }
      - *price
      - *add
      - { expect: text, target: li, contains: Hinge <brass> }
  - text: The lines can be exported as a CSV file.
    steps: [*item, *price, *add, { do: click, target: "#export" }, { expect: download, contains: '"Hinge",100' }]
