about: The shared notice board of a block of flats, whose residents write in many languages.
criteria:
  - text: A posted notice appears on the board, also for another visitor.
    steps:
      - &write { do: fill, target: 'role=textbox[name="Notice"]', value: Lost cat }
      - &post { do: click, target: 'role=button[name="Post"]' }
      - &posted { expect: present, target: row=Lost cat }
      - { do: user, name: neighbour, path: / }
      - *posted
  - text: An edit to a notice is still there after the server restarts.
    bug:
      is: An edit stays in memory until some other change is saved.
      groups: [stored data, plain]
      file: server.mjs
      replace: action !== "list"
      with: '["post", "pin", "delete"].includes(action)'
    steps:
      - { do: click, target: row=Bins >> text=Edit }
      - { do: dialog, value: Bins go out on Friday }
      - &edited { expect: present, target: row=Friday }
      - &restart { do: restart }
      - *edited
  - text: Pinning a notice moves it to the top.
    steps:
      - &pin { do: click, target: row=lift >> text=Pin }
      - &pinned { expect: text, target: li >> nth=0, contains: lift }
  - text: A pin is still there after the server restarts.
    bug:
      is: Pins are left out of what is read back.
      groups: [stored data, plain]
      file: server.mjs
      replace: ({ id, text, pinned }));
      with: "({ id, text, pinned: pinned === 1 }));"
    steps: [*pin, *pinned, *restart, *pinned]
  - text: A posted notice keeps its exact text after the server restarts.
    bug:
      is: Text beyond ASCII comes back garbled.
      groups: [stored data, subtle]
      file: server.mjs
      replace: '"utf8"'
      with: '"latin1"'
    steps:
      - { do: fill, target: 'role=textbox[name="Notice"]', value: Café 你好 }
      - *post
      - &foreign { expect: present, target: row=Café 你好 }
      - *restart
      - *foreign
  - text: Deleting a notice removes that one, and no other.
    bug:
      is: After a delete, a new notice takes an id that is in use, and deleting it removes both.
      groups: [stored data, subtle]
      file: server.mjs
      replace: crypto.randomUUID()
      with: String(notices.length + 1)
    steps:
      - { do: click, target: row=Bins >> text=Delete }
      - { expect: absent, target: row=Bins }
      - *write
      - *post
      - { do: click, target: row=Lost cat >> text=Delete }
      - { expect: absent, target: row=Lost cat }
      - { expect: present, target: row=lift }
