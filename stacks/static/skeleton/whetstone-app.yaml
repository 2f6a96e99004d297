services:
  web:
    start: node serve.mjs
