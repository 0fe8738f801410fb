// Command hello is what hellobarge would be without a database.
package main

import "fmt"

func main() {
	fmt.Println("hello", 0)
	_, _ = fmt.Scanln() // lets the benchmark read the size of the process
}
