title: Frames can be reordered through the API
steps:
  - { do: api, method: PUT, path: /frames/reorder, json: { ids: [2, 1] }, proves: true }
  - { expect: status, equals: 200 }
  - { do: api, path: /frames }
  - { expect: json, at: 0.name, equals: jump }
