# The article's baseline: one agent and the raw brief. Its run took 20 minutes and $9.
mode: solo
model: claude-opus-4-5
budget: 20
