package main

type archiveFlags struct{}

func (*archiveFlags) apply(*job) error { return nil }
