# The article's second harness, whose one run took just under 4 hours and $125. It dropped sprints for a newer model
# and kept the evaluator. This puts both choices to the test.
title: A browser DAW, with and without sprints and QA
budget: 2200
repeats: 4
briefs:
  daw: A full-featured digital audio workstation that runs in the browser on the Web Audio API.
settings:
  model: claude-opus-4-6
  budget: 150
  rounds: 3
variants:
  continuous: { mode: continuous }
  sprints: { mode: sprints }
ablate: [evaluator]
