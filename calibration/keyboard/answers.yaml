about: A keyboard of seven white keys, tuned to A4 = 440 Hz.
criteria:
  - text: Pressing a key makes a sound, which ends by itself.
    steps:
      - &a { do: click, target: 'role=button[name="A"]' }
      - { expect: sound }
      - { expect: silence }
  - text: In octave 4, every key plays the note that it is named for.
    bug:
      is: The F key plays F sharp.
      groups: [sound, subtle]
      replace: "F: -4"
      with: "F: -3"
    steps: [{ do: click, target: 'role=button[name="F"]' }, { expect: sound, hz: 349 }]
  - text: Choosing another octave moves the notes up or down by an octave.
    bug:
      is: Each octave moves the notes by one semitone.
      groups: [sound, plain]
      replace: SEMITONES_FROM_A[note] / 12 + (octave.value - 4)
      with: (SEMITONES_FROM_A[note] + (octave.value - 4)) / 12
    steps: [{ do: select, target: label=Octave, value: "5" }, *a, { expect: sound, hz: 880 }]
  - text: The volume slider makes notes louder and softer.
    bug:
      is: The slider changes nothing.
      groups: [sound, plain]
      replace: volume.value / 200
      with: volume.defaultValue / 200
    steps: [{ do: fill, target: label=Volume, value: "10" }, *a, { expect: sound, below: 0.1 }]
  - text: Mute silences the keyboard.
    bug:
      is: Notes sound with Mute ticked.
      groups: [sound, obvious]
      replace: mute.onchange
      with: mute.onselect
    steps:
      - { do: tick, target: label=Mute }
      - *a
      - { expect: text, target: output, equals: A4 }
      - { expect: sound, not: true }
  - text: The last note played is shown with its octave.
    steps: [*a, { expect: text, target: output, equals: A4 }]
