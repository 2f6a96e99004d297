services:
  web:
    start: node server.mjs
