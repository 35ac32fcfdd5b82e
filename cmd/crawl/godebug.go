// Browsers accept a certificate whose serial number is negative. Only a main package can ask for the same.
//go:debug x509negativeserial=1

package main
