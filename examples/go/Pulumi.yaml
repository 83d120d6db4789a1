name: holdfast-go
description: A credential and a port that survive edits which would otherwise replace them.
runtime: go
