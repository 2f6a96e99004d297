services:
  web:
    dir: backend
    install: |
      npm install
      cd ../frontend && npm install && npm run build
    seed: node seed.js
    start: node server.js
    ready: /api/health
database: app.db
tests:
  - npm test --prefix backend
  - npm test --prefix frontend
