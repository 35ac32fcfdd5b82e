package main

type mirrorCmd struct{}
