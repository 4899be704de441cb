format: 1
name: mug
min_score: 0.2
kind: rigid
