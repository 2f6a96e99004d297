about: The day's booking sheet for one rehearsal room.
criteria:
  - text: A band can book the room for a span of time, and the booking is listed.
    steps:
      - &band { do: fill, target: label=Band, value: Gulls }
      - &from { do: fill, target: label=From, value: "10:00" }
      - &until { do: fill, target: label=Until, value: "11:00" }
      - &book { do: click, target: 'role=button[name="Book"]' }
      - { expect: text, target: li, contains: 10:00 to 11:00 Gulls }
  - text: A booking can be cancelled.
    bug:
      is: Cancel leaves the booking in the list.
      groups: [forms, obvious]
      replace: each !== booking
      with: each !== row
    steps: [*band, *from, *until, *book, { do: click, target: text=Cancel }, { expect: absent, target: li }]
  - text: A booking with no name is refused.
    bug:
      is: A name of only spaces is accepted.
      groups: [forms, plain]
      replace: band.trim() === ""
      with: band === ""
    steps:
      - { do: fill, target: label=Band, value: "  " }
      - *from
      - *until
      - *book
      - { expect: text, target: role=alert, contains: name }
  - text: Bookings are listed from earliest to latest.
    steps:
      - *band
      - *from
      - *until
      - *book
      - *band
      - &nine { do: fill, target: label=From, value: "09:00" }
      - { do: fill, target: label=Until, value: "10:00" }
      - *book
      - { expect: text, target: li >> nth=0, contains: "09:00" }
  - text: A booking must end after it starts.
    bug:
      is: A booking that ends at the minute it starts is accepted.
      groups: [forms, plain]
      replace: until <= from
      with: until < from
    steps:
      - *band
      - *from
      - { do: fill, target: label=Until, value: "10:00" }
      - *book
      - { expect: text, target: role=alert, contains: after the start }
  - text: The room cannot be booked twice for the same time.
    bug:
      is: A booking that begins before another and ends after it is accepted.
      groups: [forms, subtle]
      replace: from < other.until && until > other.from
      with: (from >= other.from && from < other.until) || (until > other.from && until <= other.until)
    steps:
      - *band
      - *from
      - *until
      - *book
      - *band
      - *nine
      - { do: fill, target: label=Until, value: "12:00" }
      - *book
      - { expect: text, target: role=alert, contains: has the room }
