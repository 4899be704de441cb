format: 1
name: '007'
kind: rigid
min_score: 0.7
