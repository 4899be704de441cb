format: 1
name: mug
kind: rigid
