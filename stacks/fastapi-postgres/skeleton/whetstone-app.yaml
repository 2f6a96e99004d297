services:
  web:
    install: |
      [ -d .venv ] || python3 -m venv .venv
      .venv/bin/pip install -q -r backend/requirements.txt
      cd frontend && npm install && npm run build
    seed: .venv/bin/python -m backend.seed
    start: .venv/bin/python -m uvicorn backend.main:app --host $HOST --port $PORT
    ready: /api/health
postgres: true
tests:
  - .venv/bin/python -m pytest backend --junitxml "$TEST_REPORTS/backend.xml"
  - npm test --prefix frontend
