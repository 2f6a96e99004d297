about: A 16 by 16 pixel-art editor.
criteria:
  - text: The pencil draws in the chosen colour along a drag.
    steps:
      - &red { do: select, target: label=Colour, value: red }
      - &line { do: drag, target: canvas, at: [10, 10], toAt: [110, 10] }
      - { expect: pixel, target: canvas, at: [50, 10], color: red }
  - text: Dragging with the rectangle tool paints a filled rectangle.
    bug:
      is: Only the cells where the drag starts and ends are painted.
      groups: [canvas, obvious]
      replace: for (const y of between(top, bottom)) for (const x of between(left, right)) cells[y][x]
      with: cells[top][left] = cells[bottom][right]
    steps:
      - { do: select, target: label=Tool, value: Rectangle }
      - { do: drag, target: canvas, at: [30, 30], toAt: [130, 130] }
      - { expect: pixel, target: canvas, at: [70, 110], color: black }
  - text: The bucket fills an enclosed area and nothing outside it.
    bug:
      is: The fill leaks through a diagonal line.
      groups: [canvas, subtle]
      replace: flood(x, y + step, old);
      with: for (const aside of [-1, 0, 1]) flood(x + aside, y + step, old);
    steps:
      - { do: click, target: canvas, at: [30, 10] }
      - { do: click, target: canvas, at: [10, 30] }
      - *red
      - { do: select, target: label=Tool, value: Bucket }
      - { do: click, target: canvas, at: [10, 10] }
      - { expect: pixel, target: canvas, at: [10, 10], color: red }
      - { expect: pixel, target: canvas, at: [150, 150], color: white }
  - text: Undo takes back the strokes one by one, latest first.
    bug:
      is: Undo jumps to the oldest state, so it takes back every stroke at once.
      groups: [canvas, plain]
      replace: earlier.pop()
      with: earlier.shift()
    steps:
      - *line
      - { do: click, target: canvas, at: [150, 150] }
      - { do: click, target: text=Undo }
      - { expect: pixel, target: canvas, at: [150, 150], color: white }
      - { expect: pixel, target: canvas, at: [50, 10], color: black }
  - text: Clear empties the picture.
    steps: [*line, { do: click, target: text=Clear }, { expect: pixel, target: canvas, at: [50, 10], color: white }]
  - text: The picture is still there when the page is opened again.
    bug:
      is: The picture is saved under one name and read from another.
      groups: [stored data, obvious]
      replace: getItem("picture")
      with: getItem("pictures")
    steps:
      - *line
      - &drawn { expect: pixel, target: canvas, at: [50, 10], color: black }
      - { do: reload }
      - *drawn
