# The article's second harness: no sprints, QA at the end, three rounds. Just under 4 hours and $125.
mode: continuous
model: claude-opus-4-6
budget: 150
rounds: 3
parts: { deepen: false }
