// Package soaktest has only tests, which drive a server process on a real directory over
// loopback: one kills it again and again, and one watches what it uses during a long run.
// The test binary starts itself as the server. The tests need Linux, for /proc.
package soaktest
