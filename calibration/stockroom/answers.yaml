about: A shop's stock, which its tills keep through a JSON API.
criteria:
  - text: The front page lists items with their quantities.
    steps: [{ expect: text, target: li >> nth=0, equals: "Nails: 40" }]
  - text: POST /api/items with a name and a quantity adds an item, which GET /api/items/ID then returns.
    steps:
      - { do: api, method: POST, path: /api/items, json: { name: Glue, quantity: 3 } }
      - { expect: status, equals: 201 }
      - { do: api, path: /api/items/6 }
      - { expect: json, at: name, equals: Glue }
  - text: The API never lets a quantity go below zero.
    bug:
      is: POST refuses a negative quantity, and PATCH accepts one.
      groups: [API, subtle]
      file: server.mjs
      replace: if (!isValid(changed))
      with: "if (!isValid({ ...changed, quantity: Math.abs(changed.quantity) }))"
    steps:
      - { do: api, method: PATCH, path: /api/items/1, json: { quantity: -1 } }
      - { expect: status, equals: 422 }
  - text: GET /api/items?page=N gives three items a page, with none skipped or repeated.
    bug:
      is: Each page holds four items, and the last comes again on the next.
      groups: [API, plain]
      file: server.mjs
      replace: first + PAGE_SIZE
      with: first + PAGE_SIZE + 1
    steps: [{ do: api, path: "/api/items?page=1" }, { expect: json, at: length, equals: 3 }]
  - text: GET /api/items/low lists the items of which fewer than five are left.
    bug:
      is: The route for one item shadows it, so it answers 404.
      groups: [API, obvious]
      file: server.mjs
      replace: if (id === "low")
      with: if (item && id === "low")
    steps: [{ do: api, path: /api/items/low }, { expect: status, equals: 200 }, { expect: json, at: length, equals: 2 }]
  - text: DELETE /api/items/ID removes that item, and no other.
    bug:
      is: It takes the id for a position, so after one delete it removes the wrong item.
      groups: [API, subtle]
      file: server.mjs
      replace: stock.items.indexOf(item)
      with: item.id - 1
    steps:
      - { do: api, method: DELETE, path: /api/items/1 }
      - { do: api, method: DELETE, path: /api/items/2 }
      - { do: api, path: /api/items/2 }
      - { expect: status, equals: 404 }
  - text: PATCH /api/items/ID changes the fields that it is given, and keeps the others.
    bug:
      is: Changing only the name sets the quantity to zero.
      groups: [API, plain]
      file: server.mjs
      replace: body.quantity ?? item.quantity
      with: body.quantity ?? 0
    steps:
      - { do: api, method: PATCH, path: /api/items/1, json: { name: Tacks } }
      - { expect: json, at: quantity, equals: 40 }
