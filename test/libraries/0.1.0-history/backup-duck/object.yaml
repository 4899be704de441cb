format: 1
name: duck
kind: rigid
