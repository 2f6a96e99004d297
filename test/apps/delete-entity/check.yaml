title: Delete removes the entity that was clicked
steps:
  - { do: goto, path: / }
  - { do: click, target: "#level", at: [55, 55] }
  - { do: press, key: Delete, proves: true }
  - { expect: pixel, target: "#level", at: [55, 55], color: white }
  - { expect: pixel, target: "#level", at: [215, 135], color: red }
