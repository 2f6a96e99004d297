# Which parts does a model still need? Name the model with --model, and put in briefs like your own.
title: The harness, one part at a time
budget: 2600
repeats: 3
briefs:
  shifts: A shift planner for a bakery, where staff swap shifts and the owner sees who is over their hours.
  sprites: A pixel-art editor with layers, animation frames and export to a sprite sheet.
  drums: A drum machine with a step sequencer, swing, and patterns that chain into a song.
settings:
  budget: 35
  rounds: 3
ablate: true
grader:
  budget: 12
