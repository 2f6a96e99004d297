# The article's first harness: planner, sprints with contracts, and one compacted conversation. 6 hours and $200.
mode: sprints
model: claude-opus-4-5
budget: 200
parts: { deepen: false }
