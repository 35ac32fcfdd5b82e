package main

type metricsFlags struct{}

func (*metricsFlags) apply(*job) error { return nil }
