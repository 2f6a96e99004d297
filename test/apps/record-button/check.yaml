title: A recording plays back what the microphone heard
steps:
  - { do: goto, path: / }
  - { do: microphone, hz: 660 }
  - { do: click, target: 'role=button[name="Record"]' }
  - { expect: present, target: 'role=button[name="Stop"]' }
  - { do: wait, ms: 1000 }
  - { do: click, target: 'role=button[name="Stop"]' }
  - { do: click, target: 'role=button[name="Play"]', proves: true }
  - { expect: sound, hz: 660 }
