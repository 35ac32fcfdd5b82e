package main

import "errors"

type sharedFlags struct{}

func (*sharedFlags) openShared(*env, string) (store, error) { return nil, errors.ErrUnsupported }
