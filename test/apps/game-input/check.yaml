title: The player walks while the right arrow is held
steps:
  - { do: goto, path: / }
  - { do: hold, key: ArrowRight, ms: 300, proves: true }
  - { expect: moved, target: "#game", color: blue, direction: right }
