format: 1
name: mug
kind: rigid
width: 0.1907
