format: 1
name: mallet
kind: rigid
