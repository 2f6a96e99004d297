import os
from uuid import uuid4

import pytest
from fastapi.testclient import TestClient

from backend.db import run_script


@pytest.fixture
def client(monkeypatch):
    """The app on an empty schema of its own."""
    if "DATABASE_URL" not in os.environ:
        pytest.fail("Set DATABASE_URL to a PostgreSQL database in which tests may create schemas.")
    schema = f"test_{uuid4().hex}"
    run_script(f"CREATE SCHEMA {schema}")
    monkeypatch.setenv("PGOPTIONS", f"-c search_path={schema}")
    from backend.main import app, migrate

    migrate()
    yield TestClient(app)
    run_script(f"DROP SCHEMA {schema} CASCADE")
