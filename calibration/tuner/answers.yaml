about: A violin tuner, with a reference tone for each string and a microphone that says how far off a string is.
criteria:
  - text: Choosing a string starts a tone, and Stop tone ends it.
    steps:
      - &a { do: click, target: 'role=button[name="A"]' }
      - { expect: sound }
      - &stop { do: click, target: "#stop" }
      - { expect: silence }
  - text: At concert pitch 440, each string's tone has that string's pitch on a violin.
    bug:
      is: The G string's tone is an octave too high.
      groups: [sound, subtle]
      replace: "{ frequency: hertzOf(string, pitch.value) }"
      with: "{ frequency: hertzOf(string, pitch.value), detune: string === strings[0] ? 1200 : 0 }"
    steps: [{ do: click, target: 'role=button[name="G"]' }, { expect: sound, hz: 196 }]
  - text: The tones follow the chosen concert pitch.
    bug:
      is: The tones stay at 440.
      groups: [sound, plain]
      replace: hertzOf(string, pitch.value)
      with: hertzOf(string, pitch[0].value)
    steps: [{ do: select, target: select, value: "415" }, *a, { expect: sound, hz: 415 }]
  - text: Listening shows the frequency that the microphone hears.
    steps:
      - &high { do: microphone, hz: 452 }
      - &listen { do: click, target: "#listen" }
      - { expect: text, target: "#heard", above: 448, below: 456 }
  - text: Listening says whether the nearest string is sharp, flat or in tune.
    bug:
      is: Sharp and flat are the wrong way round.
      groups: [sound, plain]
      replace: cents > 0
      with: cents < 0
    steps: [*high, *listen, { expect: text, target: "#advice", equals: A is sharp }]
