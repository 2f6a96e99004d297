services:
  api:
    start: node server.mjs
