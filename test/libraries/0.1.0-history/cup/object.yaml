format: 1
name: cup
kind: rigid
min_score: 0.6
width: 0.12
