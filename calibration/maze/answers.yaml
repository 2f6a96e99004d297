about: A small maze game, played by keyboard.
criteria:
  - text: The arrow keys move the player.
    steps:
      - { do: press, key: ArrowRight }
      - &stepped { expect: pixel, target: canvas, at: [100, 60], color: blue }
  - text: W, A, S and D move the player too.
    bug:
      is: The letter keys do nothing.
      groups: [canvas, obvious]
      replace: event.key.toLowerCase()
      with: event.code
    steps: [{ do: press, key: d }, *stepped]
  - text: The player cannot walk into a wall.
    bug:
      is: The walls inside the maze can be entered from below.
      groups: [canvas, subtle]
      replace: if (tile === "#") return;
      with: if (tile === "#" && (down >= 0 || game.y === 1)) return;
    steps:
      - { do: press, key: ArrowDown, times: 2 }
      - { do: press, key: ArrowRight }
      - { do: press, key: ArrowUp }
      - { do: press, key: ArrowLeft }
      - { expect: pixel, target: canvas, at: [60, 140], color: blue }
  - text: A coin that is picked up leaves the board, and counts once.
    bug:
      is: A coin stays, and counts each time the player steps on it.
      groups: [canvas, plain]
      replace: game.tiles[game.y][game.x] = ".";
      with: game.tile = ".";
    steps:
      - &along { do: press, key: ArrowRight, times: 3 }
      - { expect: text, target: "#coins", equals: "1" }
      - { expect: pixel, target: canvas, at: [140, 60], color: white }
  - text: Reaching the exit wins the game.
    steps:
      - { do: press, key: ArrowDown, times: 2 }
      - { do: press, key: ArrowRight, times: 4 }
      - { expect: text, target: strong, equals: You are out! }
  - text: Start again puts the player and both counters back as they began.
    bug:
      is: The count of moves carries over.
      groups: [canvas, plain]
      replace: "moves: 0"
      with: "moves: game.moves ?? 0"
    steps:
      - *along
      - { do: click, target: button }
      - { expect: text, target: "#moves", equals: "0" }
      - { expect: text, target: "#coins", equals: "0" }
      - { expect: pixel, target: canvas, at: [60, 60], color: blue }
