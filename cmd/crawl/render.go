package main

type renderFlags struct{}

func (*renderFlags) apply(*job) error { return nil }
