# The article's first comparison, where one run of each took 20 minutes and $9, and 6 hours and $200.
title: A retro game maker, solo against sprints
budget: 900
repeats: 3
briefs:
  game-maker: A maker for 2D retro games, with a level editor, a sprite editor, behaviours for entities, and a test mode in which the game can be played.
settings:
  model: claude-opus-4-5
variants:
  solo: { mode: solo, budget: 50 }
  sprints: { mode: sprints, budget: 200 }
