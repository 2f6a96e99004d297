title: The rectangle tool fills the whole dragged area
steps:
  - { do: goto, path: / }
  - { do: drag, target: "#level", at: [30, 30], toAt: [150, 110], proves: true }
  - { expect: pixel, target: "#level", at: [90, 70], color: black }
  - { expect: unchanged, target: "#level", region: [180, 0, 140, 240] }
