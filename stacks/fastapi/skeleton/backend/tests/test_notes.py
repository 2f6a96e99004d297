def test_a_blank_note_is_refused_and_another_is_kept(client):
    assert client.post("/api/notes", json={"text": " "}).json()["fields"] == {"text": "Fill this in."}
    client.post("/api/notes", json={"text": "Rye"})
    assert client.get("/api/notes").json() == [{"id": 1, "text": "Rye"}]
