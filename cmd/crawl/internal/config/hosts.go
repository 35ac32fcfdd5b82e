package config

const hostTable = "host"
