title: The A4 key sounds 440 Hz and then stops
steps:
  - { do: goto, path: / }
  - { do: click, target: 'role=button[name="A4"]', proves: true }
  - { expect: sound, hz: 440, above: 0.05 }
  - { do: wait, ms: 400 }
  - { expect: silence }
