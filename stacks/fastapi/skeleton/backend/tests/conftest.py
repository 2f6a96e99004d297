import pytest
from fastapi.testclient import TestClient


@pytest.fixture
def client(monkeypatch, tmp_path):
    """The app on an empty database of its own."""
    monkeypatch.setenv("DATA_DIR", str(tmp_path))
    from backend.main import app, migrate

    migrate()
    yield TestClient(app)
