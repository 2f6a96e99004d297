title: A clip can be dragged, resized and split
steps:
  - { do: goto, path: / }
  - { do: drag, target: .clip, by: [120, 0], proves: true }
  - { expect: moved, target: .clip, direction: right, atLeast: 110 }
  - { do: drag, target: .clip, at: [98%, 50%], by: [100, 0], proves: true }
  - { expect: box, target: .clip, of: width, equals: 300 }
  - { do: click, target: .clip, at: [100, 30], double: true, proves: true }
  - { expect: count, target: .clip, equals: 2 }
